// What a checkpoint says of the run that wrote it, and whether this run may continue from it.
// Every call is collective.
#pragma once

#include <memory>

#include "common/run/app.h"

namespace tercet {

// Opens the checkpoint that --restart names, which must be whole and of this app, as one of the
// current format. Null without one.
std::unique_ptr<ArrayReader> open_restart(const std::string& app, const Options& options,
                                          const Communicator& world);

// The inputs of a run, as every checkpoint holds them.
struct Provenance {
  std::string app;
  DeckText deck;
  std::vector<Override> overrides;
  std::vector<InputFile> files;               // of all samples
  Physics physics;                            // of a single run
  std::string samples;                        // of an ensemble, one to a line
  std::vector<std::filesystem::path> inputs;  // those files, the deck and the reference
  // A hash of how the flow began, and of each change of physics or precision since: for this run,
  // and for the one that it continues. Runs of one lineage have the same past.
  std::string lineage, parent_lineage;

  // Sets the lineages. Refuses a checkpoint of the other kind of run, or of an ensemble with other
  // inputs. Physics that differs unasked is a finding.
  void trace(const App& app, const RunContext& run);

  // `of_steps` are the findings since the set-up, which a restart could not make again.
  void save(ArrayWriter& checkpoint, const Communicator& world,
            std::span<const Finding> of_steps) const;
};

// What made the answer wrong before a checkpoint still does.
void recall_findings(const ArrayReader& checkpoint, Console& console);

}  // namespace tercet
