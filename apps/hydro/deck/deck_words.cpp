#include "apps/hydro/deck/deck_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet::hydro {
namespace {

bool is_separator(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code <= ' ' || code > '~' || byte == '=' || byte == ',';
}

// Bytes outside ASCII separate words, which would silently drop a typeset minus sign.
std::size_t typeset_minus_length(std::string_view text) {
  for (const std::string_view dash : {"‐", "‑", "‒", "–", "—", "−", "－"}) {
    if (text.starts_with(dash)) return dash.size();
  }
  return 0;
}

// Adds the words of one line, and returns whether a backslash continues it.
bool add_words(std::vector<Word>& words, std::string_view line, int number, bool continued) {
  line = line.substr(0, line.find_first_of("!;#"));
  std::size_t previous_end = 0;
  bool first = true;
  for (std::size_t at = 0; at < line.size();) {
    const std::size_t start = at;
    std::string text;
    while (at < line.size()) {
      const std::size_t dash = typeset_minus_length(line.substr(at));
      if (dash == 0 && is_separator(line[at])) break;
      text += dash > 0 ? '-' : line[at];
      at += std::max<std::size_t>(dash, 1);
    }
    if (text == "\\") return true;
    if (text.empty()) {
      ++at;
      continue;
    }
    const bool after_comma = !first && start == previous_end + 1 && line[previous_end] == ',';
    // A comma that opens a number, as in "=,5", is a decimal comma. Keeping it spoils the number.
    if (!after_comma && start > 0 && line[start - 1] == ',' && text[0] >= '0' && text[0] <= '9') {
      text.insert(0, ",");
    }
    words.push_back({lower_case(text), number, first && !continued, after_comma});
    previous_end = at;
    first = false;
  }
  return false;
}

std::vector<Word> between_markers(const std::vector<Word>& words) {
  const auto opens = [](const Word& word) {
    return word.starts_line && word.text.ends_with("*clover");
  };
  bool inside = std::ranges::none_of(words, opens);
  std::vector<Word> kept;
  for (const Word& word : words) {
    if (opens(word) || word.text == "*endclover") {
      inside = opens(word);
    } else if (inside) {
      kept.push_back(word);
    }
  }
  return kept;
}

}  // namespace

std::vector<Word> split_words(std::string_view text, const std::string& name) {
  refuse_utf16(text, name);
  std::vector<Word> words;
  bool continued = false;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (line.find('\0') != std::string_view::npos) {
      throw InputError(fmt::format(
          "{}:{}: the file holds a zero byte: save the deck as plain text in UTF-8, not UTF-16",
          name, number));
    }
    continued = add_words(words, line, number, continued);
  }
  return between_markers(words);
}

}  // namespace tercet::hydro
