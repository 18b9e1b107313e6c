#include "apps/vms/deck/flow_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet::vms {
namespace {

using Cells = std::vector<std::string_view>;

struct Line {
  int number;
  std::string_view text;
  Cells cells;
};

// A line is cut by the first of ; , and tab that it holds, or else by spaces. Decimal commas thus
// leave a cell that is no number.
Cells cells_of(std::string_view line) {
  constexpr std::string_view padding = " \t\"";
  constexpr std::array failed_cells{"#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"};
  const std::string_view comment = line.substr(std::min(line.find('#'), line.size()));
  if (std::ranges::none_of(failed_cells, [&](auto cell) { return comment.starts_with(cell); }))
    line.remove_suffix(comment.size());
  const std::string_view marks =
      line.find(';') != line.npos                                             ? ";"
      : line.find(',') != line.npos                                           ? ","
      : line.find_first_of("([") != line.npos && line.find('\t') != line.npos ? "\t"
                                                                              : padding;
  Cells cells;
  for (std::size_t at = 0, end = 0; end != line.npos; at = end + 1) {
    end = line.find_first_of(marks, at);
    std::string_view cell = line.substr(at, end - at);
    cell.remove_prefix(std::min(cell.find_first_not_of(padding), cell.size()));
    cell.remove_suffix(cell.size() - (cell.find_last_not_of(padding) + 1));
    if (!cell.empty() || marks != padding) cells.push_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// Outside ASCII, all counts as a letter but the spaces, signs and wide digits that a row of numbers
// may begin with. These are their first bytes in UTF-8 and in Latin-1.
bool starts_with_letter(std::string_view word) {
  if (static_cast<unsigned char>(word[0]) < 0x80) return word[0] >= 'a' && word[0] <= 'z';
  constexpr std::array not_letters{"\xC2\xA0", "\xC2\xB1", "\xE2", "\xE3\x80",
                                   "\xEF",     "\xA0",     "\x96"};
  return std::ranges::none_of(not_letters, [&](auto bytes) { return word.starts_with(bytes); });
}

bool is_title(const Cells& cells) {
  const std::string first = lower_case(*std::ranges::find_if_not(cells, &std::string_view::empty));
  return (starts_with_letter(first) || first[0] == '(' || first[0] == '[') && first != "nan" &&
         first != "inf";
}

bool is_two_counts(const Cells& cells) {
  return cells.size() == 2 && std::ranges::all_of(cells, [](std::string_view cell) {
           return !cell.empty() && cell.find_first_not_of("0123456789") == cell.npos;
         });
}

// The first column whose title holds the word, or is the symbol, as in "Q (ml/s)".
std::size_t column_of(const Cells& titles, std::string_view word, char symbol,
                      std::size_t otherwise) {
  const auto found = std::ranges::find_if(titles, [&](std::string_view title) {
    const std::string name = lower_case(title.substr(0, title.find_first_of("([/")));
    return name.find(word) != name.npos ||
           name.substr(0, name.find_first_of(" _")) == std::string{symbol};
  });
  return found == titles.end() ? otherwise : static_cast<std::size_t>(found - titles.begin());
}

}  // namespace

std::vector<FlowRow> read_flow_rows(std::string_view text, const std::string& name) {
  refuse_utf16(text, name);
  const auto refuse = [&](const Line& line, const std::string& cause) {
    throw InputError(fmt::format("{}:{}: {}", name, line.number, cause));
  };
  std::vector<Line> titles, lines;
  text = without_bom(text);
  for (int number = 1; !text.empty(); ++number) {
    Line line{number, take_line(text), {}};
    if (line.text.find('\0') != line.text.npos) refuse(line, "save the file as UTF-8, not UTF-16");
    line.cells = cells_of(line.text);
    if (line.cells.empty() || line.cells.front().starts_with('%')) continue;
    (lines.empty() && is_title(line.cells) ? titles : lines).push_back(std::move(line));
  }
  // svFSI's first line counts the rows and the Fourier modes.
  const bool may_count = !lines.empty() && is_two_counts(lines[0].cells);
  const bool has_header =
      may_count && parse_number(lines[0].cells[0]) == static_cast<double>(lines.size() - 1);
  if (has_header) lines.erase(lines.begin());
  if (lines.size() < 2) throw InputError(name + ": a waveform needs at least two rows");

  std::array<std::size_t, 2> columns{0, 1};
  for (const Line& title : titles) {
    const std::array named{column_of(title.cells, "time", 't', columns[0]),
                           column_of(title.cells, "flow", 'q', columns[1])};
    const std::size_t width = lines[0].cells.size();
    if (title.cells.size() >= width && width > std::max({std::size_t{2}, named[0], named[1]}) &&
        named[0] != named[1])
      columns = named;
  }
  std::vector<FlowRow> rows;
  for (const Line& line : lines) {
    const auto number_in = [&](std::size_t column) {
      const std::string_view cell = column < line.cells.size() ? line.cells[column] : "";
      if (cell.empty() || cell.find_first_of(" \t,") != cell.npos)
        refuse(line,
               "expected a time and a flow rate, with decimal points, not " + quote(line.text));
      if (!parse_number(cell)) refuse(line, quote(cell) + " is not a finite number");
      return parse_number(cell).value_or(0);
    };
    rows.push_back({number_in(columns[0]), number_in(columns[1])});
    if (line.cells.size() >
        std::max(lines[0].cells.size(), titles.empty() ? 0 : titles.back().cells.size()))
      refuse(line, "this row has more cells than the first: write numbers with decimal points");
    if (rows.size() == 1 || rows.back().time > rows.end()[-2].time) continue;
    refuse(line,
           fmt::format(
               "times must increase, but {} follows {}{}", rows.back().time, rows.end()[-2].time,
               rows.size() == 2 && may_count && !has_header
                   ? fmt::format(". If the line before is a header, it should count {} rows",
                                 lines.size() - 1)
                   : ""));
  }
  // A title that ends in a number may be a row with a damaged time.
  if (!titles.empty() && !has_header && rows[0].time != 0) {
    const std::string_view last = titles.back().cells.back();
    if (parse_number(last))
      refuse(titles.back(), "the time is not a number. If this is a title, put # first");
  }
  return rows;
}

}  // namespace tercet::vms
