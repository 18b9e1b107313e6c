#include "common/driver/announcements.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.h"

namespace tercet {
namespace {

// On the root rank: verifies the run, and tells the user.
void publish(const RunContext& run, const std::optional<Reference>& reference, Report& report) {
  if (reference && !report.results.empty()) {  // an ensemble that lost a sample has none
    std::vector<Quantity> values = report.results;
    values.insert(values.end(),
                  {{"steps", static_cast<double>(report.steps)}, {"time", report.time}});
    for (const Check& check : reference->compare(values, report.checksum))
      report.checks.push_back(check);
    report.unchecked_samples = 0;  // the means cover them all
  }
  report.findings = run.console.findings();
  for (Finding& finding : report.findings) {  // a lost sample has no answer that could be wrong
    if (finding.sample && !report.samples[*finding.sample].failure.empty())
      finding.severity = Severity::warning;
  }
  if (!report.kernels.empty()) run.console.say(kernel_table(report));
  if (const std::string line = straggler_of(report.per_rank); !line.empty() && !report.burn_in)
    run.console.say(line);
  run.console.say(to_text(report));
  for (const Check& check : report.checks) {
    if (!check.passed()) run.console.fail("verification failed: " + check.describe());
  }
  if (const std::string codes = failing_codes(report.findings);
      !codes.empty() && std::ranges::all_of(report.checks, &Check::passed))
    run.console.fail("the answer does not stand; to accept it, give --allow " + codes);
  if (run.options.report) write_file(*run.options.report, to_json(report));
}

}  // namespace

void introduce(const RunContext& run, const Report& report, const Case::Facts& facts, double memory,
               const CoreShare& cores) {
  Console& console = run.console;
  if (report.device.is_host && !run.options.team_sizes.empty())
    console.note(warning("team-size", fmt::format("--team-size has no effect on the {} backend",
                                                  backend_name(report.device.backend))));
  if (!report.device.is_gpu && run.threads > std::max(cores.count, 1)) {
    console.note(warning(
        "too-many-threads",
        fmt::format("{0} threads per rank outnumber the cores that they may run on, which is slow: "
                    "lower OMP_NUM_THREADS, or give each rank more cores (mpirun --bind-to none, "
                    "or --map-by slot:PE={0})",
                    run.threads)));
  }
  for (const Finding& finding : placement_warnings(report.per_rank)) console.note(finding);
  console.say(fmt::format("{}: {}", program_version(report.app), report.deck));
  console.say(fmt::format("{}, in {} of memory", facts.description, format_bytes(memory)));
  console.say(fmt::format("{} backend on {}: {}, {} each", backend_name(report.device.backend),
                          report.device.name, count_of(report.ranks, "rank"),
                          count_of(report.threads, "thread")));
  if (report.precision == Precision::in_single) console.say("computing in single precision");
  if (report.precision == Precision::in_single && !report.device.has_exact_floats) {
    console.note(warning("inexact-floats",
                         "this device rounds floats in its own way, so the checksum may differ "
                         "from other devices'"));
  }
  if (report.ranks > 1) console.say(rank_map(report.per_rank));
  if (report.device.is_gpu && report.ranks > 1 && !run.options.burn_in) {
    console.say(report.route == Route::staged ? "halos pass through host memory"
                                              : "halos go straight from the GPU to MPI; if MPI "
                                                "fails at that, use --staging-buffer true");
  }
}

ExitStatus conclude_job(const RunContext& run, const std::optional<Reference>& reference,
                        Report& report) {
  run.world.together([&] {
    if (run.world.is_root()) publish(run, reference, report);
  });
  const bool failed = run.world.is_root() && verdict_of(report) == "failed";
  return run.world.any(failed) ? ExitStatus::verification_failed : ExitStatus::done;
}

}  // namespace tercet
