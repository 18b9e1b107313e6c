#include "common/io/csv.h"

#include <fmt/format.h>

#include <cmath>

#include "common/base/arithmetic.h"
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

std::string lines_of(std::span<const double> values, std::size_t columns) {
  std::string lines;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (!std::isnan(values[k])) fmt::format_to(std::back_inserter(lines), "{}", values[k]);
    lines += (k + 1) % columns == 0 ? '\n' : ',';
  }
  return lines;
}

// The bytes of an earlier history that come before a step.
std::size_t length_before(const std::filesystem::path& path, std::string_view header, Index step,
                          std::string_view suffix) {
  const auto plain = [&](std::string_view line) {
    std::string text(line);
    while (!suffix.empty() && text.find(suffix) != text.npos)
      text.erase(text.find(suffix), suffix.size());
    return text;
  };
  return length_of_lines(path, [&](std::string_view line) {
    if (header.empty()) {
      return parse_number(line.substr(0, line.find(','))).value_or(INFINITY) <
             static_cast<double>(step);
    }
    if (plain(line) == plain(take_line(header))) return true;
    throw InputError(
        fmt::format("{}:1: this history has other columns than the run that is to continue it: "
                    "move it, or give another --output-dir",
                    path.string()));
  });
}

}  // namespace

CsvFile::CsvFile(const Communicator& world, const std::filesystem::path& path,
                 std::span<const std::string> columns, Index first_step, std::string_view suffix)
    : world_(world), columns_(columns.size()) {
  world.together([&] {
    if (!world.is_root()) return;
    require_writable(path);
    const std::string header = line_of(columns);
    const std::size_t kept = first_step > 0 ? length_before(path, header, first_step, suffix) : 0;
    file_.emplace(path, kept);
    if (kept == 0) file_->write(header);
    file_->flush();
  });
}

void CsvFile::write(std::span<const double> values) {
  world_.together([&] {
    if (!file_) return;
    file_->write(lines_of(values, columns_));
    file_->flush();
  });
}

void CsvFile::write_in_rank_order(std::span<const double> values) {
  std::string lines = lines_of(values, columns_);
  const std::vector<Index> lengths =
      world_.gather(std::vector<Index>{std::ssize(lines)}, Communicator::To::root);
  Transfers transfers(world_);
  const auto message_for = [&](int rank, Index length) {
    lines.resize(static_cast<std::size_t>(round_up(length, sizeof(double))));  // in whole words
    return std::array{Transfers::Message(rank, std::span(lines))};
  };
  if (file_) {
    file_->write(lines);
    for (int rank = 1; rank < world_.size(); ++rank) {
      const Index length = lengths[static_cast<std::size_t>(rank)];
      if (length == 0) continue;
      transfers.start(message_for(rank, length), {});
      transfers.finish();
      file_->write({lines.data(), static_cast<std::size_t>(length)});
    }
  } else if (!lines.empty()) {
    transfers.start({}, message_for(0, std::ssize(lines)));
    transfers.finish();
  }
  write({});  // reports a failure to all ranks
}

void CsvFile::write_text(std::span<const std::string> cells) {
  world_.together([&] {
    if (!file_) return;
    file_->write(line_of(cells));
    file_->flush();
  });
}

}  // namespace tercet
