#include "apps/vms/deck/waveform.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/reduce/checksum.h"

namespace tercet::vms {
namespace {

struct Row {
  int line;
  double time;
  double value;
  bool is_integers;
};

std::vector<std::string_view> words_of(std::string_view line) {
  constexpr std::string_view separators = " \t,;\"";
  constexpr std::array failed_cells{"#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"};
  const std::string_view comment = line.substr(std::min(line.find('#'), line.size()));
  if (std::ranges::none_of(failed_cells, [&](auto cell) { return comment.starts_with(cell); })) {
    line.remove_suffix(comment.size());
  }
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = line.find_first_not_of(separators, at)) < line.size();) {
    words.push_back(line.substr(at, line.find_first_of(separators, at) - at));
    at += words.back().size();
  }
  return words;
}

// Outside ASCII, all counts as a letter but the spaces, signs and wide digits that a row of numbers
// may begin with. These are their first bytes in UTF-8 and in Latin-1.
bool starts_with_letter(std::string_view word) {
  if (static_cast<unsigned char>(word[0]) < 0x80) return word[0] >= 'a' && word[0] <= 'z';
  constexpr std::array not_letters{"\xC2\xA0", "\xC2\xB1", "\xE2", "\xE3\x80",
                                   "\xEF",     "\xA0",     "\x96"};
  return std::ranges::none_of(not_letters, [&](auto bytes) { return word.starts_with(bytes); });
}

bool is_title(const std::vector<std::string_view>& words) {
  const std::string first = lower_case(words.front());
  return (starts_with_letter(first) || first[0] == '(' || first[0] == '[') && first != "nan" &&
         first != "inf";
}

// svFSI's first line counts the rows and the Fourier modes.
bool has_header(const std::vector<Row>& rows) {
  return !rows.empty() && rows[0].is_integers &&
         rows[0].time == static_cast<double>(rows.size() - 1);
}

std::vector<Row> rows_of(std::string_view text, const std::string& name) {
  std::vector<Row> rows;
  int numbered_title = 0;  // the last title that ends in a number, like a row with a damaged time
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const std::vector<std::string_view> words = words_of(line);
    const auto refuse = [&](const std::string& cause) {
      throw InputError(fmt::format("{}:{}: {}", name, number, cause));
    };
    if (line.find('\0') != std::string_view::npos) refuse("save the file as UTF-8, not UTF-16");
    if (words.empty() || words.front().starts_with('%')) continue;
    if (rows.empty() && is_title(words)) {
      numbered_title = parse_number(words.back()) ? number : 0;
      continue;
    }
    if (words.size() != 2) {
      refuse(
          fmt::format("expected a time and a flow rate, with decimal points, not {}", quote(line)));
    }
    for (const std::string_view word : words) {
      if (!parse_number(word)) refuse(quote(word) + " is not a finite number");
    }
    const auto is_integer = [](std::string_view word) {
      return word.find_first_not_of("0123456789") == std::string_view::npos;
    };
    rows.push_back({number, parse_number(words[0]).value_or(0), parse_number(words[1]).value_or(0),
                    std::ranges::all_of(words, is_integer)});
  }
  if (numbered_title > 0 && !rows.empty() && rows[0].time != 0 && !has_header(rows)) {
    throw InputError(fmt::format("{}:{}: the time is not a number. If this is a title, put # first",
                                 name, numbered_title));
  }
  return rows;
}

}  // namespace

Waveform::Waveform(std::string_view text, const std::string& name, double sign) {
  refuse_utf16(text, name);
  std::vector<Row> rows = rows_of(without_bom(text), name);
  if (has_header(rows)) rows.erase(rows.begin());
  if (rows.size() < 2) throw InputError(name + ": a waveform needs at least two rows");
  for (const Row& row : rows) {
    if (!times_.empty() && row.time <= times_.back()) {
      const bool miscounted = times_.size() == 1 && rows[0].is_integers;
      throw InputError(fmt::format(
          "{}:{}: times must increase, but {} follows {}{}", name, row.line, row.time,
          times_.back(),
          miscounted ? fmt::format(". If the line before is a header, it should count {} rows",
                                   rows.size() - 1)
                     : ""));
    }
    times_.push_back(row.time);
    values_.push_back(sign * row.value);
  }
  if (!std::isfinite(period() * peak())) throw InputError(name + ": the values are too large");
}

// A line of length h, mean m and rise r about the time t adds
// h exp(-i w t) (m sinc(a) - i r (sinc(a) - cos(a))/(2 a)) to the integral of f exp(-i w t), where
// a = w h/2.
void Waveform::smooth(Index modes) {
  smoothed_ = {.period = period(), .amplitudes = {}};
  if (modes > 0) smoothed_.amplitudes.emplace_back(mean());
  for (std::size_t mode = 1; mode <= static_cast<std::size_t>(modes); ++mode) {
    const double omega = smoothed_.frequency(mode);
    std::complex<double> integral;
    for (std::size_t k = 1; k < times_.size(); ++k) {
      const double length = times_[k] - times_[k - 1], angle = std::max(0.5 * omega * length, 1e-8);
      const double sinc = std::sin(angle) / angle;
      const std::complex<double> shape(
          std::midpoint(values_[k - 1], values_[k]) * sinc,
          (values_[k - 1] - values_[k]) * (sinc - std::cos(angle)) / (2 * angle));
      integral +=
          length * shape * std::polar(1.0, -omega * std::midpoint(times_[k - 1], times_[k]));
    }
    smoothed_.amplitudes.push_back(2 / period() * integral);
  }
}

double Waveform::largest_change() const {
  double largest = 0;
  for (std::size_t k = 1; k + 1 < times_.size(); ++k)
    largest = std::max(largest, std::abs((*this)(times_[k]) - values_[k]));
  return largest;
}

double Waveform::operator()(double time) const {
  if (!smoothed_.amplitudes.empty()) return smoothed_(time);
  const double phase = std::fmod(time - times_.front(), period());
  time = times_.front() + (phase < 0 ? phase + period() : phase);
  const auto after = static_cast<std::size_t>(
      std::upper_bound(times_.begin() + 1, times_.end() - 1, time) - times_.begin());
  const double fraction = (time - times_[after - 1]) / (times_[after] - times_[after - 1]);
  return std::lerp(values_[after - 1], values_[after], std::clamp(fraction, 0.0, 1.0));
}

std::string Waveform::checksum() const {
  Checksum sum;
  for (std::size_t row = 0; row < times_.size(); ++row) {
    sum.add(0, static_cast<Index>(row), times_[row]);
    sum.add(1, static_cast<Index>(row), values_[row]);
  }
  return sum.of_this_rank();
}

double Waveform::peak() const {
  const auto [least, most] = std::ranges::minmax(values_);
  return std::max(-least, most);
}

double Waveform::mean() const {
  double integral = 0;
  for (std::size_t k = 1; k < times_.size(); ++k) {
    integral += (0.5 * values_[k - 1] + 0.5 * values_[k]) * (times_[k] - times_[k - 1]);
  }
  return integral / period();
}

}  // namespace tercet::vms
