// The record of a finished run, as JSON and as text.
#pragma once

#include <string>
#include <vector>

#include "common/base/communicator.h"
#include "common/deck/sampling.h"
#include "common/device/device.h"
#include "common/run/burn_in_findings.h"
#include "common/run/console.h"
#include "common/run/rank_map.h"
#include "common/run/verification.h"

namespace tercet {

// One sample of an ensemble.
struct SampleReport {
  std::vector<Override> values;
  Index steps = 0;
  double time = 0;
  double dt = 0;
  std::string checksum;
  std::vector<Quantity> results;
  std::vector<Check> checks;
  std::string failure;  // why it has no results, if it has none
  Precision precision = Precision::in_double;
};

struct Report {
  std::string app;
  std::string deck;
  DeviceInfo device;
  Precision precision = Precision::in_double;
  bool mixed_precision = false;  // it continues from work in the other precision
  int ranks = 1;
  int threads = 1;
  Index first_step = 0;
  Index steps = 0;
  Index steps_taken = 0;  // in this run, by all samples
  double time = 0;
  Index work = 0;
  std::string work_unit;  // "cell"
  double step_seconds = 0;
  double setup_seconds = 0;
  std::optional<double> cpu_joules, gpu_joules;  // of all ranks, while stepping
  std::string checksum;
  std::string published_checksum;  // on the root, if its reference has one
  bool may_miss_checksum = false;  // since that needs other traits
  Traits traits;
  std::vector<Quantity> results;
  std::vector<Quantity> rates;  // measured speeds, which no reference holds
  std::string summary;          // if not empty, printed in place of the results and rates
  std::vector<Check> checks;
  std::vector<Finding> findings;
  std::string why_unchecked = "there is no reference for this problem";
  Index unchecked_samples = 0;  // that finished, and that no check covers
  KernelTimers kernels;         // the root rank's; empty unless the run was profiled
  Traffic traffic;
  std::vector<RankRecord> per_rank;  // on the root
  std::optional<BurnIn> burn_in;
  Route route = Route::staged;
  std::vector<SampleReport> samples;
  std::map<std::string_view, std::vector<Quantity>> statistics;  // of the results, by their kind
};

// common/CMakeLists.txt writes the values. The flags are those of the kernels.
struct BuildFacts {
  const char *compiler, *flags, *commit;
};
extern const BuildFacts build_facts;

inline std::string_view precision_name(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

// "passed", "failed" or "unchecked". An ensemble passes only if all its samples were checked.
std::string_view verdict_of(const Report& report);

// Those of the findings that fail a run, such as "drift,lost-sample".
std::string failing_codes(std::span<const Finding> findings);

std::string to_json(const Report& report);

// The results, then the speed beside the verdict.
std::string to_text(const Report& report);

std::string kernel_table(const Report& report);

}  // namespace tercet
