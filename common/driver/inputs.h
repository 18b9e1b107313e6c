// Finding a run's deck and its reference values.
#pragma once

#include "common/run/app.h"

namespace tercet {

// The root rank reads the deck for all. Collective.
std::optional<DeckText> read_deck(const App& app, const RunContext& run);

// The one that --reference names, or else that of a shipped deck with the same problem. Tells the
// console and the report if those are missing. `is_as_written` is false if the command line has
// changed the samples. On the root rank.
std::optional<std::filesystem::path> find_reference(const App& app, const RunContext& run,
                                                    const Case& problem, bool is_as_written,
                                                    Report& report);

// Nothing if a shipped reference cannot judge a run in single precision. A given one is refused.
std::optional<Reference> read_reference(const std::filesystem::path& path, const Options& options,
                                        const Case::Facts& facts, Report& report);

// Gives the report the run's traits, and the checksum that the root's reference can hold it to.
void fit_reference(const RunContext& run, const Device& device, std::optional<Reference>& reference,
                   Report& report);

}  // namespace tercet
