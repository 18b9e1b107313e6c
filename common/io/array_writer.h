// Writing an array file: named arrays in global order with attributes and a checksum, in HDF5.
// Checkpoints and field files are both of this kind. Every call is collective.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "common/io/draft.h"
#include "common/io/file_checksum.h"

namespace tercet {

class ArrayWriter {
 public:
  // Writes a draft, has `fill` add to it, syncs it, reads it back, and only then puts it in place
  // of any file at `path`. Returns its checksum.
  static std::string write_file(const Communicator& world, const std::filesystem::path& path,
                                const std::string& format,
                                const std::function<void(ArrayWriter&)>& fill);

  // This rank's items of `width` values each.
  void write(const std::string& name, const ArrayLayout& layout, std::span<const double> values,
             Index width = 1, Stored type = Stored::float64);

  // The same with values that are fetched piece by piece, so that the host holds no copy of them.
  void write_from(const std::string& name, const ArrayLayout& layout,
                  const ArrayLayout::Source& source, Index width = 1,
                  Stored type = Stored::float64);

  // These two take what all ranks hold alike.
  void write(const std::string& name, std::span<const double> values);
  void set(const std::string& name, const Attribute& value);

 private:
  ArrayWriter(const Communicator& world, const Draft* draft, Hdf5File& file)
      : world_(world), draft_(draft), file_(file) {}

  void reserve(Index bytes);

  const Communicator& world_;
  const Draft* draft_;  // on the root rank
  Hdf5File& file_;
  FileChecksum checksum_;
  Index reserved_ = 0;
};

}  // namespace tercet
