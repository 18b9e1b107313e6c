// Finding a run's deck and its reference values.
#pragma once

#include <filesystem>
#include <optional>

#include "common/run/app.h"

namespace tercet {

// The root rank reads the deck for all. Collective.
std::optional<DeckText> read_deck(const App& app, const RunContext& run);

// The reference output of the shipped deck that poses the same problem, if one does. Tells the
// console and the report if those are missing.
std::optional<std::filesystem::path> shipped_reference(const App& app, const Case& problem,
                                                       Console& console, Report& report);

}  // namespace tercet
