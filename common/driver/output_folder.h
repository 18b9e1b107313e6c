// The root rank's hold on the output folder, by which no run loses or joins the work of another.
#pragma once

#include "common/driver/restart.h"
#include "common/io/earlier_files.h"

namespace tercet {

inline constexpr const char* checkpoint_name = "checkpoint.h5";

class OutputFolder {
 public:
  // Sets earlier files aside, or copies of those that a restart continues. The caller has locked
  // `run.options.output_dir`.
  OutputFolder(const RunContext& run, const Provenance& provenance,
               const std::vector<Output>& outputs);
  // Puts them back, unless the run has begun.
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  void begin();

  // Call it before each checkpoint. Only the one that this run continues may be replaced.
  void keep_other_checkpoint();

  // All output is written. The files that it replaces go only if its answer stands.
  void finish(bool answer_stands);

 private:
  void mark(std::string_view state) const;

  const RunContext& run_;
  std::string lineage_;
  std::filesystem::path folder_;
  EarlierFiles earlier_;
  bool has_begun_ = false;
  bool owns_checkpoint_ = false;
};

// Renames the report that --json would replace to NAME.previous, so that its verdict cannot pass
// for that of a run that fails. Anything but a report stays, and so does an input. Returns the file
// that the new report will make needless, if any.
std::filesystem::path set_earlier_report_aside(const Options& options);

}  // namespace tercet
