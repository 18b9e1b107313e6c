// The deck's keywords: what each sets, and the values that it takes.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "apps/hydro/deck/config.h"

namespace tercet::hydro {

template <class Target>
struct Keyword {
  std::string_view name;
  // Throws InputError with a cause that reads on from the keyword: "must be positive".
  std::function<void(Target&, const std::string& value)> set;
  // The value as a deck would give it. Empty if the keyword need not be written.
  std::function<std::string(const Target&)> get;
  bool is_switch = false;  // may stand alone in a deck, meaning true
};

std::span<const Keyword<Config>> deck_keywords();
std::span<const Keyword<StateConfig>> state_keywords();

// Nothing if the word is no value of a switch.
std::optional<bool> parse_switch(std::string_view value);

// Throws InputError like a keyword.
int parse_state_number(const std::string& value);

}  // namespace tercet::hydro
