// What a checkpoint says of the run that wrote it, and whether this run may continue from it.
// Every call is collective.
#pragma once

#include <memory>

#include "common/run/app.h"

namespace tercet {

inline constexpr const char* checkpoint_format = "tercet checkpoint";

// Opens the checkpoint that --restart names, which must be whole and of this app. Null without one.
std::unique_ptr<ArrayReader> open_restart(const std::string& app, const Options& options,
                                          const Communicator& world);

// The inputs of a run, as every checkpoint holds them.
struct Provenance {
  std::string app;
  DeckText deck;
  std::vector<Override> overrides;
  Physics physics;               // of a single run
  std::vector<InputFile> files;  // of all samples
  bool is_ensemble = false;

  void save(ArrayWriter& checkpoint) const;
};

// Refuses a checkpoint of the other kind of run, or of an ensemble with other inputs. For a single
// run, it warns of each difference in the physics.
void check_restart(const App& app, const RunContext& run, const Provenance& now);

}  // namespace tercet
