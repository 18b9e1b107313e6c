// Reading and writing CloverLeaf decks.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "apps/hydro/deck/config.h"
#include "common/run/app.h"

namespace tercet::hydro {

// Each of these throws InputError with the file, the line and the cause.

// The deck's settings, each valid by itself.
Config parse_deck(std::string_view text, const std::string& name);

// A key is a keyword, or state.N.ATTRIBUTE.
void apply_overrides(Config& config, std::span<const Override> overrides);

// Checks that the settings make sense together.
void validate(const Config& config);

Physics physics_of(const Config& config);

// A deck that gives exactly these settings.
std::string format_deck(const Config& config);

}  // namespace tercet::hydro
