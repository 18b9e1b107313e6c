// A deck, ready to be run again and again by a rank alone or by a pair.
#pragma once

#include "common/driver/burn_in/roll_call.h"
#include "common/driver/job.h"

namespace tercet {

// What all the rounds of a rank share.
struct Bench {
  const RunContext& job;
  CaseMaker make_case;
  std::filesystem::path folder;  // for the rounds' own files
  Device* device = nullptr;
  RollCall* roll = nullptr;
};

// Every call is collective among `world`.
class Rounds {
 public:
  // The arguments must outlive it. Only with `tells` do its findings reach the job's console.
  Rounds(const Bench& bench, const Communicator& world, bool tells = false);

  // The report has the steps, seconds and results. Nothing comes of a round that is cut short,
  // after `most_steps` or, if it `may_stop`, by a stop signal.
  std::optional<Report> run(Crew crew, bool may_stop, Index most_steps = -1) const;

 private:
  const Bench& bench_;
  Console silence_{false, true};
  Subrun own_;
  std::unique_ptr<Case> problem_;
};

}  // namespace tercet
