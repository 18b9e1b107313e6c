// The few calls of the HDF5 library that array files need.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>

#include "common/io/layout.h"

namespace tercet {

using Attribute = std::variant<std::string, Index, double>;
using Attributes = std::map<std::string, Attribute>;

// How a file stores numbers. In memory they are always doubles.
enum class Stored { float64, float32, int32, int64 };

// Holds only the cause. The caller knows what the failure means.
class Hdf5Error : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// False in a build without HDF5, where every other call throws.
bool hdf5_is_built_in();

// Makes a file with nothing in it, from one rank.
void create_hdf5_file(const std::filesystem::path& path);

class Hdf5File {
 public:
  // With write_together, every rank makes every call but write().
  enum class Access { read, write_alone, write_together };

  // Opens a file that exists.
  Hdf5File(const std::filesystem::path& path, Access access);
  // Abandons a file that is being written, since closing it could wait for the other ranks.
  ~Hdf5File();
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;

  void add_attribute(const std::string& name, const Attribute& value);
  void add_array(const std::string& name, const ArrayShape& shape, Stored type);
  // Into the array that was added last.
  void write(Slab slab, std::span<const double> values);
  void close();

  [[nodiscard]] Attributes attributes() const;
  [[nodiscard]] std::map<std::string, ArrayShape> arrays() const;
  void read(const std::string& name, Slab slab, std::span<double> values) const;

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace tercet
