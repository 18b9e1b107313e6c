#include "common/io/array_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/io/file_checksum.h"

namespace tercet {

// Each rank opens the file by itself, so that damage cannot leave one waiting inside MPI-IO.
ArrayReader::ArrayReader(const Communicator& world, std::filesystem::path path,
                         const std::string& format)
    : world_(world), path_(std::move(path)) {
  world.together([&] { open(format); });
  check_sum();
  stand_ins_ = migrate(attributes_);
}

void ArrayReader::open(const std::string& format) {
  require_readable(path_);
  try {
    file_ = std::make_unique<Hdf5File>(path_, Hdf5File::Access::read);
    attributes_ = file_->attributes();
    const auto* found = find<std::string>("format");
    if (found == nullptr || *found != format) {
      refuse(fmt::format("it is not a {}{}", format,
                         found != nullptr ? ": its format is " + quote(*found) : ""));
    }
    if (const Index version = get<Index>("format_version"); version > current_version(format)) {
      refuse(fmt::format("it has format version {}, and this release reads only up to {}", version,
                         current_version(format)));
    }
    arrays_ = file_->arrays();
  } catch (const Hdf5Error& error) {
    refuse(fmt::format("it is damaged, or not a {} ({})", format, error.what()));
  }
}

void ArrayReader::check_sum() const {
  FileChecksum checksum;
  for (const auto& [name, value] : attributes_) {
    if (world_.is_root() && name != "checksum") checksum.add(name, value);
  }
  world_.together([&] {
    std::vector<double> values;
    for (const auto& [name, shape] : arrays_) {
      for (const Slab slab : slabs_of(shape, world_.rank(), world_.size())) {
        const Index size = size_of(shape) / shape.front() * (slab.end - slab.first);
        if (size == 0) continue;
        values.resize(static_cast<std::size_t>(size));
        read_slab(name, slab, values);
        checksum.add(name, shape, slab, values);
      }
    }
  });
  if (checksum.over_all_ranks(world_) != get<std::string>("checksum")) {
    refuse_as_damaged("its contents do not match its checksum");
  }
}

void ArrayReader::read(const std::string& name, const ArrayLayout& layout, std::span<double> values,
                       Index width) const {
  if (shape_of(name) != layout.shape(width)) {
    refuse(fmt::format("it is for another mesh: its array {} is {}, and this run's is {}", name,
                       fmt::join(shape_of(name), " x "), fmt::join(layout.shape(width), " x ")));
  }
  layout.from_slabs(world_, width, values, [&](Slab slab, std::span<double> slab_values) {
    read_slab(name, slab, slab_values);
  });
}

std::vector<double> ArrayReader::read(const std::string& name) const {
  if (!has_array(name) && stand_ins_.contains(name)) return stand_ins_.at(name);
  const Index size = size_of(shape_of(name));
  std::vector<double> values(static_cast<std::size_t>(size));
  read(name, ArrayLayout(shape_of(name), {{0, 0, size}}), values);
  return values;
}

void ArrayReader::require_mesh(const std::string& name, const ArrayLayout& layout,
                               std::span<const double> values, Index width,
                               double tolerance) const {
  std::vector<double> stored(values.begin(), values.end());
  read(name, layout, stored, width);
  const bool same = std::ranges::equal(
      stored, values, [=](double a, double b) { return std::abs(a - b) <= tolerance; });
  if (world_.any(!same)) {
    refuse(fmt::format("it is for another mesh: its array {} differs from this run's", name));
  }
}

const ArrayShape& ArrayReader::shape_of(const std::string& name) const {
  if (!has_array(name)) refuse(fmt::format("it has no array {}, which this deck needs", name));
  return arrays_.at(name);
}

void ArrayReader::read_slab(const std::string& name, Slab slab, std::span<double> values) const {
  try {
    file_->read(name, slab, values);
  } catch (const Hdf5Error& error) {
    refuse_as_damaged(error.what());
  }
}

void ArrayReader::refuse(const std::string& cause) const {
  throw SharedError(ExitStatus::bad_input, fmt::format("{}: {}", path_.string(), cause));
}

void ArrayReader::refuse_as_damaged(const std::string& cause) const {
  refuse(fmt::format("it is damaged ({})", cause));
}

}  // namespace tercet
