#include "tests/support/text.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace tercet::testing {

std::string replaced(std::string text, const std::string& old_text, const std::string& new_text) {
  EXPECT_THAT(text, ::testing::HasSubstr(old_text));
  for (std::size_t at = 0; (at = text.find(old_text, at)) != std::string::npos;
       at += new_text.size()) {
    text.replace(at, old_text.size(), new_text);
  }
  return text;
}

int between(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

std::string with_random_damage(std::string bytes) {
  const std::vector<std::string> words{
      "", "0", "-1", "\n", " ", "99999999999", "1e308", "nan", "$", "\xff\xff\xff\x7f"};
  for (int edits = between(1, 3); edits > 0; --edits) {
    const auto at = static_cast<std::size_t>(between(0, static_cast<int>(bytes.size())));
    bytes.replace(at, static_cast<std::size_t>(between(0, 4)), *rc::gen::elementOf(words));
  }
  return bytes;
}

}  // namespace tercet::testing
