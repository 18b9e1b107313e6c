#include "common/io/csv.h"

#include <fmt/format.h>

#include <cmath>

#include "common/base/text.h"

namespace tercet {
namespace {

std::string line_of(std::span<const std::string> cells) {
  std::string line;
  for (const std::string& cell : cells) {
    const std::string_view quote = cell.find_first_of(",\"\r\n") == std::string::npos ? "" : "\"";
    line += quote;
    if (cell.find_first_of("=+-@\t\r") == 0 && !parse_number(cell)) line += '\'';
    for (const char letter : cell) line.append(letter == '"' ? 2 : 1, letter);
    line += quote;
    line += &cell == &cells.back() ? '\n' : ',';
  }
  return line;
}

// The bytes of an earlier history that come before a step.
std::size_t length_before(const std::filesystem::path& path, std::string_view header, Index step) {
  return length_of_lines(path, [&](std::string_view line) {
    if (header.empty()) {
      return parse_number(line.substr(0, line.find(','))).value_or(INFINITY) <
             static_cast<double>(step);
    }
    if (line == take_line(header)) return true;
    throw InputError(
        fmt::format("{}:1: this history has other columns than the run that is to continue it: "
                    "move it, or give another --output-dir",
                    path.string()));
  });
}

}  // namespace

CsvFile::CsvFile(const Communicator& world, const std::filesystem::path& path,
                 std::span<const std::string> columns, Index first_step)
    : world_(world), columns_(columns.size()) {
  world.together([&] {
    if (!world.is_root()) return;
    require_writable(path);
    const std::string header = line_of(columns);
    const std::size_t kept = first_step > 0 ? length_before(path, header, first_step) : 0;
    file_.emplace(path, kept);
    if (kept == 0) file_->write(header);
    file_->flush();
  });
}

void CsvFile::write(std::span<const double> values) {
  world_.together([&] {
    if (!file_) return;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (!std::isnan(values[k])) file_->write(fmt::format("{}", values[k]));
      file_->write((k + 1) % columns_ == 0 ? "\n" : ",");
    }
    file_->flush();
  });
}

void CsvFile::write_text(std::span<const std::string> cells) {
  world_.together([&] {
    if (!file_) return;
    file_->write(line_of(cells));
    file_->flush();
  });
}

}  // namespace tercet
