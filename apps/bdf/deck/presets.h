// The built-in cases. Each is a deck, which supplies whatever the user's deck leaves out.
#pragma once

#include <array>
#include <string_view>

namespace tercet::bdf {

constexpr auto case_names =
    std::to_array<std::string_view>({"tgv", "walsh", "ethier", "kelvin", "forced", "custom"});

// In the order of case_names.
extern const std::array<std::string_view, case_names.size()> case_decks;

// The mesh of mode bps5, unless the deck shapes its own.
extern const std::string_view kershaw_deck;

}  // namespace tercet::bdf
