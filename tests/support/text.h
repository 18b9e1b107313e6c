// Making and spoiling the text of input files.
#pragma once

#include <string>

namespace tercet::testing {

// Replaces every occurrence. The test fails if there is none.
std::string replaced(std::string text, const std::string& old_text, const std::string& new_text);

// These draw on RapidCheck, so they must be called inside a property.
int between(int low, int high);
std::string with_random_damage(std::string bytes);

}  // namespace tercet::testing
