#include "common/driver/announcements.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/driver/resources.h"
#include "common/run/outputs.h"

namespace tercet {
namespace {

void verify(const std::optional<Reference>& reference, Report& report) {
  if (reference) {
    std::vector<Quantity> values = report.results;
    values.push_back({"steps", static_cast<double>(report.steps)});
    values.push_back({"time", report.time});
    std::ranges::copy(reference->compare(values, report.checksum),
                      std::back_inserter(report.checks));
    report.unchecked_samples = 0;  // the means cover them all
  }
  const auto finished = std::ranges::count(report.samples, "", &SampleReport::failure);
  if (finished < std::ssize(report.samples) && !report.checks.empty()) {
    report.checks.push_back({"finished_samples", static_cast<double>(finished),
                             static_cast<double>(report.samples.size()), 0, "the list of samples"});
  }
}

// On the root rank: verifies the run, and tells the user.
Verdict publish(const RunContext& run, const std::optional<Reference>& reference, Report& report) {
  verify(reference, report);
  if (!report.kernels.empty()) run.console.say(kernel_table(report));
  if (const std::string line = straggler_of(report.per_rank); !line.empty() && !report.burn_in)
    run.console.say(line);
  run.console.say(to_text(report));
  for (const Check& check : report.checks) {
    if (!check.passed()) run.console.fail("verification failed: " + check.describe());
  }
  write_report(run.options, to_json(report));
  return verdict_of(report);
}

}  // namespace

void introduce(const RunContext& run, const Report& report, const Case::Facts& facts, double memory,
               const CoreShare& cores) {
  Console& console = run.console;
  for (const std::string& warning : facts.warnings) console.warn(warning);
  if (report.device.backend == Backend::cpu && !run.options.team_sizes.empty()) {
    console.warn("--team-size has no effect on the cpu backend");
  }
  if (!report.device.is_gpu) check_cores(run, cores);
  for (const std::string& warning : placement_warnings(report.per_rank)) console.warn(warning);
  console.say(fmt::format("{}: {}", program_version(report.app), report.deck));
  console.say(fmt::format("{}, in {} of memory", facts.description, format_bytes(memory)));
  console.say(fmt::format("{} backend on {}: {}, {} each", backend_name(report.device.backend),
                          report.device.name, count_of(report.ranks, "rank"),
                          count_of(report.threads, "thread")));
  if (report.ranks > 1) console.say(rank_map(report.per_rank));
  if (report.device.is_gpu && report.ranks > 1 && !run.options.burn_in) {
    console.say(report.route == Route::staged ? "halos pass through host memory"
                                              : "halos go straight from the GPU to MPI; if MPI "
                                                "fails at that, use --staging-buffer true");
  }
}

ExitStatus conclude_job(const RunContext& run, const std::optional<Reference>& reference,
                        Report& report) {
  bool failed = false;
  run.world.together([&] {
    if (run.world.is_root()) failed = publish(run, reference, report) == Verdict::failed;
  });
  return run.world.max(failed ? 1 : 0) > 0 ? ExitStatus::verification_failed : ExitStatus::done;
}

}  // namespace tercet
