// What an app gives the shared driver: a deck reader, whose Case starts a Simulation.
#pragma once

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/run/case_parts.h"

namespace tercet {

// For an app whose every setting has a default.
inline DeckText text_or_empty(const std::optional<DeckText>& deck) {
  return deck.value_or(DeckText{"built-in deck", ""});
}

// A valid deck.
class Case : public SizedCase, public RecordedCase, public SampledCase {
 public:
  struct Facts {
    std::string description;  // "960 x 960 cells"
    Index work = 0;
    std::string work_unit;
    std::string size_origin;  // the file and line that set the size
    std::vector<std::string> result_names;
    std::vector<Finding> findings;
    std::vector<InputFile> input_files;
    std::vector<const KernelModule*> modules;  // the kernels that the run will use
    bool wants_profile = false;
    bool wants_fields = false;
    std::optional<Index> checkpoint_every;   // for where the command line does not say
    std::map<Backend, std::string> devices;  // the same for --device
    bool ends_when_settled = false;          // so that samples may rightly end at different times
    bool has_state = true;                   // false for a benchmark that has no fields
    EnsembleRequest ensemble;                // the deck's own
    int batch_width = 1;                     // how many samples can step together
    std::vector<const KernelModule*> batch_modules;  // the further kernels that they use
  };

  // For --precision single, before any other call, on a deck's case and on each of its samples.
  virtual void use_single_precision() {
    throw InputError("--precision single: this problem is computed only in double");
  }

  [[nodiscard]] virtual Facts facts() const = 0;

  // The device memory that one of `ranks` ranks needs, found without allocating.
  [[nodiscard]] virtual double memory_bytes(int rank, int ranks) const = 0;

  // Whether another deck must give the same results. Not collective.
  [[nodiscard]] virtual bool same_problem(const DeckText& /*other*/) const { return false; }

  // Set-up on the host that may still refuse the input, so --check runs it too. It comes after the
  // check of memory. All ranks call it, and then start().
  virtual void prepare(const RunContext& /*run*/) {}

  // Starts from `run.restart` if there is one, and reads it before touching any output.
  [[nodiscard]] virtual std::unique_ptr<Simulation> start(const RunContext& run,
                                                          Device& device) const = 0;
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
