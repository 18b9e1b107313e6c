// A run's checkpoints and field files. Every call is collective.
#pragma once

#include <memory>
#include <optional>

#include "common/driver/restart.h"
#include "common/driver/stop_signals.h"
#include "common/io/field_series.h"

namespace tercet {

class Recorder {
 public:
  // Throws if the checkpoint that the options ask for could not be written. The arguments must
  // outlive the recorder.
  Recorder(const RunContext& run, const Provenance& provenance, bool has_state);

  static constexpr const char* checkpoint_name = "checkpoint.h5";

  // The fields and tables that any app with a state may write. Not collective.
  static std::vector<Output> outputs(const Options& options, bool is_ensemble);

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
  const Provenance& provenance_;
  std::filesystem::path checkpoint_;
  bool has_state_;
  bool lacks_checkpoint_ = false;
  std::unique_ptr<FieldSeries> fields_;
  std::optional<StopSignals> signals_;
};

}  // namespace tercet
