// A run's folder, checkpoints and field files. Every call is collective.
#pragma once

#include "common/driver/job.h"
#include "common/driver/output_folder.h"
#include "common/io/field_series.h"
#include "common/io/folder_lock.h"

namespace tercet {

class Recorder {
 public:
  // Takes the output folder. Throws if a report or checkpoint could not be written. The arguments
  // must outlive the recorder.
  Recorder(const RunContext& run, const Provenance& provenance, const Job& job, bool has_state);

  // All files of an app with a state, from those of its single run and any sample. Not collective.
  static std::vector<Output> outputs(const Options& options, std::vector<Output> of_single_run,
                                     const std::optional<std::vector<Output>>& of_sample);

  // The run in the folder that it got.
  [[nodiscard]] const RunContext& context() const { return run_; }

  // The last moment to refuse the run, and so leave the folder as it was.
  void begin();

  // Writes the simulation's own output, and the fields and the checkpoint if they are due. Call it
  // before the first step and after each. After a stop signal, it writes a checkpoint and throws.
  void record(Simulation& simulation);

  // Whether record() would write fields or a checkpoint after this step, which is not the last.
  [[nodiscard]] bool is_due(Index step);

  // Writes the last fields, which carry the results.
  void record_end(Simulation& simulation, const Report& report);

  void finish(bool answer_stands) {
    in_folder([=](OutputFolder& folder) { folder.finish(answer_stands); });
  }

  // `fill` adds the state to what every checkpoint holds.
  void write_checkpoint(const std::function<void(ArrayWriter&)>& fill);

  // Ends the run. `progress` is such as "step 7".
  [[noreturn]] void stop(std::string_view signal, const std::string& progress) const;

 private:
  void in_folder(const std::function<void(OutputFolder&)>& action);

  RunContext run_;
  Options& options_ = run_.options;
  const Provenance& provenance_;
  std::optional<FolderLock> lock_;  // these two on the root rank
  std::optional<OutputFolder> folder_;
  std::size_t findings_of_setup_ = 0;
  bool is_first_ = true;
  std::unique_ptr<FieldSeries> fields_;
};

}  // namespace tercet
