// The checksum of an array file. docs/files.md defines it, and it may never change.
#pragma once

#include <span>
#include <string>

#include "common/io/hdf5_file.h"
#include "common/reduce/checksum.h"

namespace tercet {

// Exactly one rank must add each attribute and each slab.
class FileChecksum {
 public:
  void add(const std::string& name, const Attribute& value);
  void add(const std::string& name, const ArrayShape& shape, Slab slab,
           std::span<const double> values);

  // Collective.
  [[nodiscard]] std::string over_all_ranks(const Communicator& world) const {
    return sum_.over_all_ranks(world);
  }

 private:
  Checksum sum_;
};

}  // namespace tercet
