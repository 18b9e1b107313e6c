// A run's checkpoints and field files. Every call is collective.
#pragma once

#include <memory>
#include <optional>

#include "common/io/field_series.h"
#include "common/run/app.h"
#include "common/run/stop_signals.h"

namespace tercet {

// Opens the checkpoint that --restart names, which must be whole and of this app. Null without one.
std::unique_ptr<ArrayReader> open_restart(const std::string& app, const Options& options,
                                          const Communicator& world);

class Recorder {
 public:
  // Throws if the files that the options ask for could not be written, or `run.restart` does not
  // fit.
  Recorder(const RunContext& run, std::string app, std::string deck_text, bool has_state,
           bool is_ensemble);

  // Writes the simulation's own output, and the fields and the checkpoint if they are due. Call it
  // before the first step and after each. After a stop signal, it writes a checkpoint and throws.
  void record(Simulation& simulation);

  // Whether record() would write fields or a checkpoint after this step, which is not the last.
  [[nodiscard]] bool is_due(Index step);

  // Writes the last fields, which carry the results.
  void record_end(Simulation& simulation, const Report& report);

  // The name of a stop signal that any rank has received since the first call, or nothing.
  std::string_view stop_signal();

  // `fill` adds the state to what every checkpoint holds.
  void write_checkpoint(const std::function<void(ArrayWriter&)>& fill) const;

  // Ends the run. `progress` is such as "step 7".
  [[noreturn]] void stop(std::string_view signal, const std::string& progress) const;

 private:
  const RunContext& run_;
  std::string app_;
  std::string deck_text_;
  std::filesystem::path checkpoint_;
  bool has_state_;
  bool lacks_checkpoint_ = false;
  std::unique_ptr<FieldSeries> fields_;
  std::optional<StopSignals> signals_;
};

}  // namespace tercet
