#include "common/io/array_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "common/io/array_reader.h"

namespace tercet {
namespace {

// More than HDF5 takes for its record of one array or attribute.
constexpr Index record_bytes = 2048;

}  // namespace

// After a failed write, HDF5 may hang or crash when it is asked to close. So disk space is claimed
// before each write, and a full disk ends the run in order. Any other failure aborts it.
std::string ArrayWriter::write_file(const Communicator& world, const std::filesystem::path& path,
                                    const std::string& format,
                                    const std::function<void(ArrayWriter&)>& fill) {
  std::optional<Draft> draft;  // the root rank's
  std::filesystem::path place;
  std::string checksum;
  try {
    world.together([&] {
      if (!world.is_root()) return;
      draft.emplace(path).reserve(record_bytes);
      place = draft->place();
      create_hdf5_file(place);
    });
    place = world.broadcast(place);
    Hdf5File file(
        place, world.size() > 1 ? Hdf5File::Access::write_together : Hdf5File::Access::write_alone);
    ArrayWriter writer(world, draft ? &*draft : nullptr, file);
    try {
      writer.set("format", format);
      writer.set("format_version", current_version(format));
      fill(writer);
      checksum = writer.checksum_.over_all_ranks(world);
      writer.set("checksum", checksum);
    } catch (const SharedError&) {
      file.close();
      throw;
    }
    file.close();
  } catch (const Hdf5Error& error) {
    throw FatalError(fmt::format("cannot write {}: {}", path.string(), error.what()));
  }

  world.together([&] { sync_file(place); });
  try {
    const ArrayReader written(world, place, format);
  } catch (const SharedError& error) {
    throw SharedError(ExitStatus::run_failed,
                      fmt::format("cannot write {}, since it does not read back (is the disk "
                                  "full?): {}",
                                  path.string(), error.what()));
  }
  world.together([&] {
    if (draft) draft->publish();
  });
  return checksum;
}

void ArrayWriter::write(const std::string& name, const ArrayLayout& layout,
                        std::span<const double> values, Index width, Stored type) {
  const auto copy = [&](Index first, std::span<double> part) {
    std::copy_n(values.begin() + first, part.size(), part.begin());
  };
  write_from(name, layout, copy, width, type);
}

void ArrayWriter::write_from(const std::string& name, const ArrayLayout& layout,
                             const ArrayLayout::Source& source, Index width, Stored type) {
  const ArrayShape shape = layout.shape(width);
  reserve(size_of(shape) * (type == Stored::int32 || type == Stored::float32 ? 4 : 8));
  file_.add_array(name, shape, type);
  layout.to_slabs(world_, width, source, [&](Slab slab, std::span<double> slab_values) {
    checksum_.add(name, shape, slab, slab_values);
    file_.write(slab, slab_values);
  });
}

void ArrayWriter::write(const std::string& name, std::span<const double> values) {
  const Index size = std::ssize(values);
  write(name, ArrayLayout({size}, {{0, 0, world_.is_root() ? size : 0}}), values);
}

void ArrayWriter::set(const std::string& name, const Attribute& value) {
  const auto* text = std::get_if<std::string>(&value);
  reserve(text != nullptr ? std::ssize(*text) : 0);
  file_.add_attribute(name, value);
  if (world_.is_root()) checksum_.add(name, value);
}

void ArrayWriter::reserve(Index bytes) {
  reserved_ += bytes + record_bytes;
  world_.together([&] {
    if (draft_ != nullptr) draft_->reserve(reserved_);
  });
}

}  // namespace tercet
