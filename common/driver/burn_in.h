// --burn-in: each rank runs the deck alone, again and again, and the ranks compare what they got.
#pragma once

#include "common/driver/stop_signals.h"
#include "common/run/app.h"

namespace tercet {

class BurnInRun {
 public:
  // Collective, as are the others.
  explicit BurnInRun(const RunContext& run);
  ~BurnInRun();
  BurnInRun(const BurnInRun&) = delete;
  BurnInRun& operator=(const BurnInRun&) = delete;

  void prepare(Case& problem);

  // Gives the report the results of a usual round, the findings, and a check of them. It must have
  // its ranks.
  void run(const Case& problem, Device& device, Report& report);

  // Throws SharedError if a signal ended the rounds early.
  void require_whole() const;

 private:
  // Adds the round's steps, seconds and results to the report. False if a signal cut it short.
  bool run_round(const Case& problem, Device& device, Console& console, bool may_stop,
                 Report& round) const;

  void tell(const Report& report, const BurnIn& findings) const;

  const RunContext& job_;
  Communicator alone_{Communicator::Alone()};
  std::unique_ptr<StopSignals> signals_;
  Options options_;  // whose output goes to a folder of this rank's own, which is removed
};

}  // namespace tercet
