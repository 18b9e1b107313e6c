// What an app gives the shared driver: a deck reader, and a simulation to step.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/communicator.h"
#include "common/base/files.h"
#include "common/io/array_reader.h"
#include "common/io/array_writer.h"
#include "common/io/fields.h"
#include "common/run/console.h"
#include "common/run/options.h"
#include "common/run/outputs.h"
#include "common/run/report.h"

namespace tercet {

struct RunContext {
  const Options& options;
  const Communicator& world;
  Console& console;
  int threads;
  const ArrayReader* restart = nullptr;  // the checkpoint to continue from
};

struct DeckText {
  std::string name;  // for messages
  std::string text;
};

// For an app whose every setting has a default.
inline DeckText text_or_empty(const std::optional<DeckText>& deck) {
  return deck.value_or(DeckText{"built-in deck", ""});
}

// A run in progress. Every rank makes every call.
class Simulation {
 public:
  virtual ~Simulation() = default;

  [[nodiscard]] virtual Position position() const = 0;
  [[nodiscard]] virtual bool finished() const = 0;

  // The timed work.
  virtual void step() = 0;

  // True if the next step is not the last, and write_output() will have nothing to do after it. The
  // driver may then call step_and_run_ahead() in place of both. That may queue the start of the
  // step after, so that the device never waits for the host, and nothing but another step may
  // follow it.
  [[nodiscard]] virtual bool is_next_step_silent() const { return false; }
  virtual void step_and_run_ahead() { step(); }

  // Writes whatever is due. Called before the first step and after each.
  virtual void write_output() = 0;

  // Adds all that a restart needs but the step and the time, and flushes the output so far. A case
  // without a state need not override this, field_mesh() or fields().
  virtual void save(ArrayWriter& /*checkpoint*/) {}

  // For field files. The sources are used at once, before the next step.
  [[nodiscard]] virtual FieldMesh field_mesh() { return {}; }
  [[nodiscard]] virtual std::vector<FieldSource> fields() { return {}; }

  // Whether the deck itself asks for fields after this step. See Facts::wants_fields.
  [[nodiscard]] virtual bool is_frame_due(Index /*step*/) const { return false; }

  // Adds the results, the checksum and the deck's own checks to the report, and ends the output.
  virtual void conclude(Report& report) = 0;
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
  double checkpoint_buffer = 0;  // the same while the state is saved or loaded
  double own_output = 0;         // the same while the app writes its own files
  double largest_array = 0;      // not extra: the largest on the device
};

class SampleSet;

// A valid deck.
class Case {
 public:
  struct Facts {
    std::string description;  // "960 x 960 cells"
    Index work = 0;
    std::string work_unit;
    std::string size_origin;  // the file and line that set the size
    std::vector<std::string> result_names;
    std::vector<std::string> warnings;
    std::vector<InputFile> input_files;
    std::vector<const KernelModule*> modules;  // the kernels that the run will use
    bool wants_profile = false;
    bool wants_fields = false;
    bool ends_when_settled = false;  // so that samples may rightly end at different times
    bool has_state = true;           // false for a benchmark that has no fields
    EnsembleRequest ensemble;        // the deck's own
    int batch_width = 1;             // how many samples can step together
    std::vector<const KernelModule*> batch_modules;  // the further kernels that they use
  };

  virtual ~Case() = default;

  [[nodiscard]] virtual Facts facts() const = 0;

  // The device memory that one of `ranks` ranks needs, found without allocating.
  [[nodiscard]] virtual double memory_bytes(int rank, int ranks) const = 0;
  [[nodiscard]] virtual MemoryExtras memory_extras(int /*rank*/, int /*ranks*/) const { return {}; }

  // Throws InputError if the problem is beyond a limit of the app's on this many ranks. It must be
  // quick.
  virtual void require_size(int /*ranks*/) const {}

  // The app's own files, wherever these options put them.
  [[nodiscard]] virtual std::vector<Output> outputs(const Options& /*options*/) const { return {}; }

  // All that shapes the flow, but not the mesh or when the run ends. A restart lists what differs
  // from its checkpoint. Called after prepare().
  [[nodiscard]] virtual Physics physics() const { return {}; }

  // Whether another deck must give the same results. Not collective.
  [[nodiscard]] virtual bool same_problem(const DeckText& other) const = 0;

  // Set-up on the host that may still refuse the input, so --check runs it too. It comes after the
  // check of memory. All ranks call it, and then start().
  virtual void prepare(const RunContext& /*run*/) {}

  // For --check: throws what start() or a step would for lack of lanes or local memory, without
  // the memory of a run. Collective.
  virtual void try_device(const RunContext& /*run*/, Device& /*device*/) const {}

  // For --check: says what start() would of the run's length, if only the device can find that.
  // Collective.
  virtual void preview(const RunContext& /*run*/, Device& /*device*/) const {}

  // Starts from `run.restart` if there is one, and reads it before touching any output.
  [[nodiscard]] virtual std::unique_ptr<Simulation> start(const RunContext& run,
                                                          Device& device) const = 0;

  // The rest is for ensembles, and is called on the case that the deck itself gives.

  // The deck with other overrides, sharing this case's set-up. Null if it could not share the mesh.
  [[nodiscard]] virtual std::unique_ptr<Case> sample(
      const std::optional<DeckText>& /*deck*/, const std::vector<Override>& /*overrides*/) const {
    return nullptr;
  }

  // An empty set of samples, which this case must outlive. By default it makes them with sample(),
  // and runs one at a time.
  [[nodiscard]] virtual std::unique_ptr<SampleSet> sample_set() const;

  // The memory of a full batch, over that of one run.
  [[nodiscard]] virtual double batch_memory_factor() const { return 1; }
};

struct App {
  Usage usage;
  std::string default_deck;    // the file to read if none is named
  std::string deck_extension;  // of the shipped decks

  // Throws InputError. There is no deck if none was named and the default one is absent.
  std::unique_ptr<Case> (*read_case)(const std::optional<DeckText>& deck,
                                     const std::vector<Override>& overrides);
};

// An app's whole main().
int run_app(const App& app, int argc, const char* const* argv);

}  // namespace tercet
