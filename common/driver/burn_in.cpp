#include "common/driver/burn_in.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <utility>

#include "common/base/text.h"
#include "common/driver/meter.h"

namespace tercet {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Speed, median, noise)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankRounds::Outcome, text, count, first_rounds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankRounds, rounds, outcomes, speed, early_speed, late_speed,
                                   times, speeds)

namespace {

std::vector<RankRounds> gather_rounds(const Communicator& world, const RankRounds& mine) {
  using nlohmann::json;
  std::vector<RankRounds> all;
  for (const std::string& text :
       world.gather_at_root(json(mine).dump(-1, ' ', false, json::error_handler_t::replace)))
    all.push_back(json::parse(text).get<RankRounds>());
  return all;
}

}  // namespace

BurnInRun::BurnInRun(const RunContext& run) : job_(run), options_(run.options) {
  options_.own_paths.clear();
  options_.output_dir.clear();
  run.world.together([&] {
    std::error_code absent;
    std::string folder = std::filesystem::temp_directory_path(absent) / "tercet-burn-in-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) cannot_write(folder, errno);
    options_.output_dir = folder;
  });
}

BurnInRun::~BurnInRun() {
  std::error_code ignored;
  std::filesystem::remove_all(options_.output_dir, ignored);
}

void BurnInRun::prepare(Case& problem) {
  job_.world.together([&] { problem.prepare({options_, alone_, job_.console, job_.threads}); });
}

bool BurnInRun::run_round(const Case& problem, Device& device, Console& console, bool may_stop,
                          Report& round) const {
  const RunContext run{options_, alone_, console, job_.threads};
  const std::unique_ptr<Simulation> simulation = problem.start(run, device);
  simulation->write_output();
  Meter meter(alone_, device, false);
  while (!simulation->finished()) {
    if (simulation->is_next_step_silent()) {
      meter.measure_unfinished([&] { simulation->step_and_run_ahead(); });
    } else {
      meter.measure([&] { simulation->step(); });
      simulation->write_output();
      if (may_stop && !signals_->received(alone_).empty()) return false;
    }
  }
  round.steps = round.steps_taken = simulation->position().step;
  round.time = simulation->position().time;
  meter.add_to(round);
  simulation->conclude(round);
  return true;
}

void BurnInRun::run(const Case& problem, Device& device, Report& report) {
  constexpr Index least_rounds = 3;  // so that a lone rank can outvote one
  const double seconds = options_.burn_in.value_or(0);
  const Report blank{.app = report.app, .work = report.work, .work_unit = report.work_unit};
  RankRounds mine;
  Report usual = blank;
  std::vector<double> times, speeds;
  double computing = 0;
  signals_ = std::make_unique<StopSignals>();
  job_.world.barrier();
  for (const Stopwatch clock; mine.rounds < least_rounds || clock.seconds() < seconds;) {
    Report round = blank;
    Console console(job_.world.is_root() && mine.rounds == 0, true);
    std::optional<SharedError> failure;
    try {
      if (!run_round(problem, device, console, mine.rounds > 0, round)) break;
      times.push_back(clock.seconds());
      speeds.push_back(static_cast<double>(round.work) * static_cast<double>(round.steps) /
                       std::max(round.step_seconds, 1e-9));
      computing += round.step_seconds;
    } catch (const SharedError& error) {
      failure = error;
    } catch (const std::exception& error) {  // such as a device's
      failure.emplace(ExitStatus::run_failed, error.what());
    }
    // A deck that fails everywhere is at fault itself.
    if (mine.rounds == 0 && job_.world.max(failure ? 0 : 1) == 0)
      job_.world.together([&] {
        if (failure) throw SharedError(*failure);
      });
    const std::string outcome = failure ? failure->what() : round.checksum;
    mine.add_outcome(outcome);
    if (outcome == mine.usual_outcome().text) usual = std::move(round);
    job_.console.show_progress(
        {mine.rounds * usual.steps, usual.time, std::min(clock.seconds() / seconds, 1.0)},
        clock.seconds());
  }
  mine.set_speeds(times, speeds);
  gather_seconds(job_.world, computing, 0, report.per_rank);
  std::vector<RankRounds> all = gather_rounds(job_.world, mine);
  if (!job_.world.is_root()) return;

  const BurnIn& findings =
      report.burn_in.emplace(seconds, std::move(all), options_.slow_limit / 100);
  report.steps = report.steps_taken = usual.steps;
  report.time = usual.time;
  if (mine.speed.median > 0)
    report.step_seconds = static_cast<double>(usual.work * usual.steps) / mine.speed.median;
  report.checksum = usual.checksum;
  report.results = usual.results;
  report.rates = usual.rates;
  report.checks = usual.checks;
  report.checks.push_back(
      {"mismatched_rounds", static_cast<double>(findings.mismatch_count), 0, 0, "the burn-in"});
  tell(report, findings);
}

void BurnInRun::require_whole() const {
  if (const std::string_view signal = signals_->received(job_.world); !signal.empty())
    throw SharedError(ExitStatus::run_failed,
                      fmt::format("stopped by {}; the findings are of the rounds so far", signal));
}

void BurnInRun::tell(const Report& report, const BurnIn& findings) const {
  constexpr int most_named = 20;
  Console& console = job_.console;
  const auto rounds_of = [&](int rank) -> const RankRounds& {
    return findings.ranks[static_cast<std::size_t>(rank)];
  };
  console.say(fmt::format(
      "burn-in:  at least {} on each rank, at a median of {:.4g} million {}-steps/s",
      count_of(findings.rounds(), "round"), 1e-6 * findings.usual_speed, report.work_unit));
  for (int last_rank = -1, named = 0; const BurnIn::Mismatch& odd : findings.mismatches) {
    if (std::exchange(last_rank, odd.rank) == odd.rank || ++named > most_named) continue;
    console.fail(fmt::format("mismatch: {} in round {} got {}, where {}",
                             name_of_rank(report.per_rank, odd.rank), odd.round, odd.outcome,
                             findings.agreed.empty() ? "no answer has a majority"
                                                     : "the usual answer is " + findings.agreed));
  }
  const auto percent_below = [](double speed, double usual) { return 100 * (1 - speed / usual); };
  for (const int rank : findings.slow_ranks) {
    console.warn(fmt::format("{} is {:.0f}% slower than the median",
                             name_of_rank(report.per_rank, rank),
                             percent_below(rounds_of(rank).speed.median, findings.usual_speed)));
  }
  for (const int rank : findings.sinking_ranks) {
    console.warn(fmt::format(
        "{} is {:.0f}% slower in the last third of the burn-in than in the first",
        name_of_rank(report.per_rank, rank),
        percent_below(rounds_of(rank).late_speed.median, rounds_of(rank).early_speed.median)));
  }
}

}  // namespace tercet
