// What a command asks of a deck: one run, an ensemble or a burn-in. Every call is collective.
#pragma once

#include "common/driver/meter.h"
#include "common/driver/restart.h"

namespace tercet {

class Job {
 public:
  virtual ~Job() = default;

  // The most samples that will step together, or 0 if there are none. Not collective.
  [[nodiscard]] virtual int batch_width() const { return 0; }

  // The files that it may write, but for a checkpoint and the report. Not collective.
  [[nodiscard]] virtual std::vector<Output> outputs(const Options& /*options*/) const { return {}; }

  // Set-up on the host, which --check runs too.
  virtual void prepare() = 0;

  // `setup` has run since the deck was read.
  virtual void run(Device& device, const Stopwatch& setup, Report& report) = 0;

  // After the report. Throws SharedError if that passes only a part of the job.
  virtual void finish(bool answer_stands) = 0;
};

// Reads the deck again. Not collective.
using CaseMaker = std::function<std::unique_ptr<Case>()>;

// The arguments must outlive the jobs, which add their physics, or their samples, to the
// provenance.
std::unique_ptr<Job> make_single_run(const RunContext& run, Case& problem, Provenance& provenance);
std::unique_ptr<Job> make_burn_in(const RunContext& run, CaseMaker make_case);
std::unique_ptr<Job> make_ensemble(const RunContext& run, const std::optional<DeckText>& deck,
                                   const Case& base,
                                   const std::vector<std::vector<Override>>& settings,
                                   Provenance& provenance);

// What a job does between steps.
struct Pauses {
  std::function<bool(Index step)> is_due;  // whether it needs a pause after a silent step too
  std::function<bool()> pause;             // writes the output; false ends the run early
  std::function<void(Position)> show_progress = [](Position /*now*/) {};
};

// Steps to the end. False if a pause ended it early.
bool advance(Stepping& stepping, Meter& meter, const Pauses& pauses);

// Throws SharedError if a finding so far says that the answer would be wrong.
void refuse_if_wrong(const RunContext& run);

// A run with its own folder. Its console says nothing, and passes on its findings.
struct Subrun {
  Subrun(const RunContext& whole, const Communicator& world, const std::filesystem::path& folder,
         std::optional<std::size_t> sample)
      : console(whole.console, sample),
        run{whole.options, world, console, whole.threads, nullptr, whole.has_reference} {
    run.options.output_dir = folder;
    run.options.own_paths.clear();
  }

  Console console;
  RunContext run;
};

}  // namespace tercet
