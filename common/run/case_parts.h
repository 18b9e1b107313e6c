// The optional parts of a Case. An app fills them in so that the shared checks cover it.
#pragma once

#include "common/io/outputs.h"
#include "common/run/simulation.h"

namespace tercet {

class Case;
class SampleSet;

struct DeckText {
  std::string name;  // for messages
  std::string text;
};

// A value as text, by its key in a deck.
using Physics = std::map<std::string, std::string>;

// What one rank needs beyond Case::memory_bytes(), in bytes of the host's memory.
struct MemoryExtras {
  double reading = 0;            // the peak while a mesh is read, before any array exists
  double whole_mesh = 0;         // which an ensemble keeps
  double field_mesh = 0;         // what Simulation::field_mesh() returns
  double fields = 0;             // the values of all of Simulation::fields()
  double field_buffer = 0;       // the peak while one of those is fetched
  double checkpoint_buffer = 0;  // the same while the state is saved
  double restart_buffer = 0;     // the same while it is loaded
  double own_output = 0;         // the same while the app writes its own files
  double largest_array = 0;      // not extra: the largest on the device
  double batch_sample = 0;       // on the device: the arrays of each further sample in a batch
};

// So that a job which cannot fit is refused before it starts.
class SizedCase {
 public:
  virtual ~SizedCase() = default;

  [[nodiscard]] virtual MemoryExtras memory_extras(int /*rank*/, int /*ranks*/) const { return {}; }

  // Throws InputError if the problem is beyond a limit of the app's on this many ranks. It must be
  // quick.
  virtual void require_size(int /*ranks*/) const {}

  // For --check: throws or finds what start() would on this device, without the memory of a run.
  // Collective.
  virtual void try_device(const RunContext& /*run*/, Device& /*device*/) const {}
};

// So that no file is lost, and no restart changes the flow unasked.
class RecordedCase {
 public:
  virtual ~RecordedCase() = default;

  // The app's own files, wherever these options put them.
  [[nodiscard]] virtual std::vector<Output> outputs(const Options& /*options*/) const { return {}; }

  // All that shapes the flow, but not the mesh or when the run ends. A restart compares it with
  // its checkpoint's. Called after prepare().
  [[nodiscard]] virtual Physics physics() const { return {}; }
};

// For ensembles. These are called on the case that the deck itself gives.
class SampledCase {
 public:
  virtual ~SampledCase() = default;

  // The deck with other overrides, sharing this case's set-up. Null if it could not share the mesh.
  [[nodiscard]] virtual std::unique_ptr<Case> sample(const std::optional<DeckText>& deck,
                                                     const std::vector<Override>& overrides) const;

  // An empty set of samples, which this case must outlive. By default it runs one at a time.
  [[nodiscard]] virtual std::unique_ptr<SampleSet> sample_set() const;
};

}  // namespace tercet
