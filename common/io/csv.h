// Tables of numbers in CSV files, which the root rank writes. Every call is collective.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "common/base/communicator.h"
#include "common/base/files.h"

namespace tercet {

class CsvFile {
 public:
  // Replaces the file. No column's name may begin with a user's text, which a spreadsheet could
  // take for a formula.
  CsvFile(const Communicator& world, const std::filesystem::path& path,
          std::span<const std::string> columns);

  // Adds whole rows. Numbers round-trip, and a NaN leaves its cell empty.
  void write(std::span<const double> values);

 private:
  const Communicator& world_;
  std::size_t columns_;
  std::optional<OutputFile> file_;
};

}  // namespace tercet
