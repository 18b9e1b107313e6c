#include "common/mesh/msh/msh_cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {
namespace {

constexpr const char* truncated = "the file ends early: it is truncated";

bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

}  // namespace

void MshCursor::begin_binary() {
  binary_ = true;
  const Index marker = int32();
  swapped_ = marker == 1 << 24;
  if (marker != 1 && !swapped_) {
    fail("the binary file is damaged, perhaps by a change of its line endings");
  }
}

bool MshCursor::at_end() {
  while (at_ < bytes_.size() && is_space(bytes_[at_])) ++at_;
  return at_ == bytes_.size();
}

std::string_view MshCursor::word() {
  if (at_end()) fail(truncated);
  const std::size_t start = at_;
  while (at_ < bytes_.size() && !is_space(bytes_[at_])) ++at_;
  return bytes_.substr(start, at_ - start);
}

std::string_view MshCursor::rest_of_line() {
  const std::size_t end = bytes_.find('\n', at_);
  if (end == std::string_view::npos) fail(truncated);
  const std::string_view line = bytes_.substr(at_, end - at_);
  at_ = end + 1;
  return line;
}

void MshCursor::expect(std::string_view wanted) {
  const std::string_view found = word();
  if (found == wanted) return;
  if (at_ == bytes_.size() && wanted.starts_with(found)) fail(truncated);
  fail(fmt::format("expected {}: the section holds more than its header counts", wanted));
}

void MshCursor::skip_past(std::string_view wanted) {
  const std::size_t found = bytes_.find(wanted, at_);
  if (found == std::string_view::npos) fail(fmt::format("{} before {}", truncated, quote(wanted)));
  at_ = found + wanted.size();
}

template <class T>
T MshCursor::from_text() {
  const std::string_view text = word();
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  if (at_ == bytes_.size()) fail(truncated);
  if (text.starts_with("$End")) fail("the section holds less than its header counts");
  fail(fmt::format("expected a{} number, not {}", std::is_integral_v<T> ? " whole" : "",
                   quote(text)));
}

template <class T>
T MshCursor::from_bytes() {
  std::array<char, sizeof(T)> raw{};
  if (bytes_.copy(raw.data(), raw.size(), at_) != raw.size()) fail(truncated);
  at_ += raw.size();
  if (swapped_) std::ranges::reverse(raw);
  return std::bit_cast<T>(raw);
}

Index MshCursor::text_integer() { return from_text<Index>(); }
double MshCursor::text_real() { return from_text<double>(); }
Index MshCursor::int32() { return binary_ ? from_bytes<std::int32_t>() : from_text<Index>(); }
Index MshCursor::size() { return binary_ ? from_bytes<Index>() : from_text<Index>(); }
double MshCursor::real() { return binary_ ? from_bytes<double>() : from_text<double>(); }

Index MshCursor::plausible(Index count, Index numbers_each, std::string_view items) const {
  const Index least_bytes = numbers_each * (binary_ ? 4 : 2);
  if (count < 0 || count > static_cast<Index>(bytes_.size() - at_) / least_bytes) {
    fail(
        fmt::format("a header counts {} {}, which the rest of the file cannot hold: the count is "
                    "wrong or the file is truncated",
                    count, items));
  }
  return count;
}

void MshCursor::fail(const std::string& cause) const {
  if (binary_) throw InputError(fmt::format("{}: at byte {}: {}", name_, at_, cause));
  const auto line = 1 + std::ranges::count(bytes_.substr(0, at_), '\n');
  throw InputError(fmt::format("{}:{}: {}", name_, line, cause));
}

}  // namespace tercet
