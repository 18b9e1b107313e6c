// Tables of numbers in CSV files, which the root rank writes. Every call is collective.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "common/base/communicator.h"
#include "common/base/files.h"
#include "common/base/types.h"

namespace tercet {

class CsvFile {
 public:
  // Replaces the file. A history, whose first column is the step, keeps its rows before
  // `first_step`, and throws if those have other columns, beyond a suffix that a name may gain or
  // lose.
  CsvFile(const Communicator& world, const std::filesystem::path& path,
          std::span<const std::string> columns, Index first_step = 0, std::string_view suffix = {});

  // Adds whole rows. Numbers round-trip, and a NaN leaves its cell empty.
  void write(std::span<const double> values);

  // Adds each rank's rows after those of the lower ranks. Each formats its own, and the root holds
  // one rank's text at a time.
  void write_in_rank_order(std::span<const double> values);

  // Adds one row. A cell that a spreadsheet would take for a formula gets an apostrophe before it.
  void write_text(std::span<const std::string> cells);

 private:
  const Communicator& world_;
  std::size_t columns_;
  std::optional<OutputFile> file_;
};

// A history has a row at the start, every so many steps unless that is 0, and at each end.
constexpr bool is_history_step(Index step, Index every, bool is_an_end) {
  return step == 0 || is_an_end || (every > 0 && step % every == 0);
}

}  // namespace tercet
