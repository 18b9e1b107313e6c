#include "common/io/csv.h"

#include <fmt/core.h>

#include <cmath>

namespace tercet {
namespace {

std::string header_of(std::span<const std::string> columns) {
  std::string line;
  for (const std::string& name : columns) {
    const std::string_view quote = name.find_first_of(",\"\r\n") == std::string::npos ? "" : "\"";
    line += quote;
    for (const char letter : name) line.append(letter == '"' ? 2 : 1, letter);
    line += quote;
    line += &name == &columns.back() ? '\n' : ',';
  }
  return line;
}

}  // namespace

CsvFile::CsvFile(const Communicator& world, const std::filesystem::path& path,
                 std::span<const std::string> columns)
    : world_(world), columns_(columns.size()) {
  world.together([&] {
    if (!world.is_root()) return;
    require_writable(path);
    file_.emplace(path);
    file_->write(header_of(columns));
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

}  // namespace tercet
