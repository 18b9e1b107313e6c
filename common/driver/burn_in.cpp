// --burn-in. The report has the results of a usual round, and a check of all others.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "common/base/stop_signals.h"
#include "common/base/text.h"
#include "common/driver/job.h"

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
       world.gather_texts(json(mine).dump(-1, ' ', false, json::error_handler_t::replace)))
    all.push_back(json::parse(text).get<RankRounds>());
  return all;
}

class BurnInRun final : public Job {
 public:
  BurnInRun(const RunContext& run, Case& problem)
      : job_(run), problem_(problem), own_(run, alone_, "", std::nullopt) {
    run.world.together([&] { own_.run.options.output_dir = folder_.emplace().path(); });
  }

  void prepare() override {
    job_.world.together([&] { problem_.prepare(own_.run); });
  }

  void run(Device& device, const Stopwatch& setup, Report& report) override;

  void finish(bool answer_stands) override {
    if (const std::string_view signal = stop_signal(job_.world); answer_stands && !signal.empty())
      throw SharedError(
          ExitStatus::run_failed,
          fmt::format("stopped by {}; the findings are of the rounds so far", signal));
  }

 private:
  // Adds the round's steps, seconds and results to the report. False if a signal cut it short.
  bool run_round(Device& device, bool may_stop, Report& round) const {
    const std::unique_ptr<Simulation> simulation = problem_.start(own_.run, device);
    const auto pause = [&] {
      simulation->write_output();
      return !may_stop || stop_signal(alone_).empty();
    };
    Meter meter(own_.run, device);
    if (!pause() || !advance(*simulation, meter, {[](Index /*step*/) { return false; }, pause}))
      return false;
    round.steps = round.steps_taken = simulation->position().step;
    round.time = simulation->position().time;
    meter.add_to(round);
    simulation->conclude(round);
    return true;
  }

  void tell(const Report& report, const BurnIn& findings) const;

  const RunContext& job_;
  Case& problem_;
  Communicator alone_{Communicator::Alone()};
  std::optional<TemporaryFolder> folder_;
  Subrun own_;
};

void BurnInRun::run(Device& device, const Stopwatch& setup, Report& report) {
  constexpr Index least_rounds = 3;  // so that a lone rank can outvote one
  const double seconds = job_.options.burn_in.value_or(0);
  const Report blank{.app = report.app,
                     .precision = report.precision,
                     .work = report.work,
                     .work_unit = report.work_unit};
  RankRounds mine;
  Report usual = blank;
  std::vector<double> times, speeds;
  double computing = 0;
  job_.world.together([&] {
    if (job_.world.is_root() && job_.options.report) require_writable(*job_.options.report);
  });
  defer_stop_signals();
  report.setup_seconds = job_.world.max(setup.seconds());
  for (const Stopwatch clock; mine.rounds < least_rounds || clock.seconds() < seconds;) {
    Report round = blank;
    std::optional<SharedError> failure;
    try {
      if (!run_round(device, mine.rounds > 0, round)) break;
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
    if (mine.rounds == 0 && !job_.world.any(!failure))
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
      report.burn_in.emplace(seconds, std::move(all), job_.options.slow_limit / 100);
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
  const auto tell_slow = [&](int rank, Speed speed, double usual, const char* than) {
    console.note(warning("slow-rank",
                         fmt::format("{} is {:.0f}% slower {}", name_of_rank(report.per_rank, rank),
                                     100 * (1 - speed.median / usual), than)));
  };
  for (const int rank : findings.slow_ranks)
    tell_slow(rank, rounds_of(rank).speed, findings.usual_speed, "than the median");
  for (const int rank : findings.sinking_ranks) {
    tell_slow(rank, rounds_of(rank).late_speed, rounds_of(rank).early_speed.median,
              "in the last third of the burn-in than in the first");
  }
}

}  // namespace

std::unique_ptr<Job> make_burn_in(const RunContext& run, Case& problem) {
  return std::make_unique<BurnInRun>(run, problem);
}

}  // namespace tercet
