// Reading an array file on any number of ranks. Every call is collective, and whatever is wrong
// with the file is a SharedError for bad input.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "common/io/migration.h"

namespace tercet {

class ArrayReader {
 public:
  // Checks the format, its version, and the checksum of everything in the file. An old file then
  // reads as one of the current version.
  ArrayReader(const Communicator& world, std::filesystem::path path, const std::string& format);

  // Value is std::string, Index or double.
  template <class Value>
  [[nodiscard]] const Value& get(const std::string& name) const {
    const Value* value = find<Value>(name);
    if (value == nullptr) refuse("it has no attribute " + name);
    return *value;
  }

  [[nodiscard]] bool has(const std::string& name) const { return attributes_.contains(name); }
  [[nodiscard]] bool has_array(const std::string& name) const { return arrays_.contains(name); }

  // Fills the items that the layout names, and leaves the other values alone.
  void read(const std::string& name, const ArrayLayout& layout, std::span<double> values,
            Index width = 1) const;

  // The whole of a small array, for every rank.
  [[nodiscard]] std::vector<double> read(const std::string& name) const;

  // Refuses the file unless it holds these values of the mesh, each within the tolerance.
  void require_mesh(const std::string& name, const ArrayLayout& layout,
                    std::span<const double> values, Index width, double tolerance) const;

  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  template <class Value>
  [[nodiscard]] const Value* find(const std::string& name) const {
    const auto found = attributes_.find(name);
    return found == attributes_.end() ? nullptr : std::get_if<Value>(&found->second);
  }

  void open(const std::string& format);
  void check_sum() const;
  [[nodiscard]] const ArrayShape& shape_of(const std::string& name) const;
  void read_slab(const std::string& name, Slab slab, std::span<double> values) const;
  [[noreturn]] void refuse_as_damaged(const std::string& cause) const;

  const Communicator& world_;
  std::filesystem::path path_;
  std::unique_ptr<Hdf5File> file_;
  Attributes attributes_;
  std::map<std::string, ArrayShape> arrays_;
  SmallArrays stand_ins_;
};

}  // namespace tercet
