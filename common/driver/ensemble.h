// A run of many samples of one deck. Every call is collective.
#pragma once

#include "common/driver/meter.h"
#include "common/driver/recorder.h"
#include "common/run/samples.h"
#include "common/run/statistics.h"

namespace tercet {

class Ensemble {
 public:
  // Checks each sample's deck. The arguments must outlive the ensemble.
  Ensemble(const RunContext& run, const std::optional<DeckText>& deck, const Case& base,
           const std::vector<std::vector<Override>>& settings);

  // The most samples that will step together.
  [[nodiscard]] int width() const { return static_cast<int>(batch_size(cases_.size())); }

  // Those of all samples, each once. Neither is collective.
  [[nodiscard]] std::vector<InputFile> input_files() const;
  [[nodiscard]] std::vector<Output> sample_outputs(const Options& options) const;

  // Each sample's Case::prepare().
  void prepare();

  // Runs the samples that `run.restart` does not hold, and fills in the report.
  void run(Device& device, Meter& meter, Recorder& recorder, Report& report);

 private:
  [[nodiscard]] std::size_t batch_size(std::size_t left) const;
  void run_batch(std::size_t count, Device& device, Meter& meter, Recorder& recorder,
                 Report& report);
  void save(Recorder& recorder) const;
  void load(const ArrayReader& checkpoint);
  void write_table() const;
  void remove_stale_output() const;

  const RunContext& run_;
  const Case& base_;
  std::vector<std::string> result_names_;
  std::unique_ptr<SampleSet> set_;
  std::vector<Case*> cases_;  // which the set owns
  std::vector<SampleReport> samples_;
  std::size_t done_ = 0;
  double done_before_ = 0;  // the fraction that a restart began from
  std::optional<FieldMoments> moments_;
  Stopwatch clock_;
};

}  // namespace tercet
