#include "common/deck/toml_limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.h"

namespace tercet {
namespace {

// Where the string that opens at `at` has its last quote.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const bool is_long = text.substr(at).starts_with(triple);
  for (at += is_long ? 3 : 1; at < text.size(); ++at) {
    if (is_long && text.substr(at).starts_with(triple))
      return text.find_first_not_of(quote, at) - 1;
    if (!is_long && (text[at] == quote || text[at] == '\n')) break;
    if (quote == '"' && text[at] == '\\') ++at;
  }
  return at;
}

}  // namespace

void require_toml_limits(std::string_view text, const std::function<std::string(long)>& place_of) {
  constexpr int most_keys = 10'000, most_parts = 64, deepest = 32;
  int keys = 0, parts = 1, depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto require = [&](int count, int limit, std::string_view what) {
      if (count <= limit) return;
      const auto line = 1 + std::ranges::count(text.substr(0, at), '\n');
      throw InputError(
          fmt::format("{}: this is beyond the limit of {} {}", place_of(line), limit, what));
    };
    const char letter = text[at];
    if (letter == '"' || letter == '\'') at = end_of_string(text, at);
    if (letter == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (letter == '.') require(++parts, most_parts, "parts in a dotted key");
    if (letter == '[' || letter == '{') require(++depth, deepest, "nested lists and tables");
    if (letter == ']' || letter == '}') --depth;
    if (letter == '=' || (letter == '[' && depth == 1))
      require(++keys, most_keys, "keys, lists and tables in a deck");
    if (letter == '=' || letter == ',' || letter == '\n') parts = 1;
  }
}

}  // namespace tercet
