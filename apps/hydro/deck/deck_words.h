// The words of a CloverLeaf deck.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tercet::hydro {

struct Word {
  std::string text;          // in lower case
  int line = 0;              // counted from 1
  bool starts_line = false;  // not so on a line that the one before continues with a backslash
  bool after_comma = false;  // directly after a comma that directly follows a word
};

// The words between *clover and *endclover, or all of them if there are no markers, without
// comments. Throws InputError, whose message begins with `name`.
std::vector<Word> split_words(std::string_view text, const std::string& name);

}  // namespace tercet::hydro
