// --burn-in. Its time is cut into periods, in which the ranks first run alone and then in pairs.
// The report has the results of a usual round, and a check of all others.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "common/base/stop_signals.h"
#include "common/driver/burn_in/diagnosis.h"
#include "common/driver/burn_in/links.h"
#include "common/driver/burn_in/messages.h"

namespace tercet {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SpeedOverTime, mean, noise, least, times, speeds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cause, kernel, threads, cores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkRecord, other, wrong_messages, rounds, wrong_rounds, trips)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankRounds::Outcome, text, count, first_rounds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankRounds, rounds, outcomes, speed, links, cause)

namespace {

using Task = RollCall::Task;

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
  BurnInRun(const RunContext& run, CaseMaker make_case)
      : job_(run),
        world_(run.world),
        seconds_(run.options.burn_in.value_or(0)),
        bench_{run, std::move(make_case)} {
    world_.together([&] { bench_.folder = folder_.emplace().path(); });
  }

  void prepare() override {
    world_.together([&] { lone_ = std::make_unique<Rounds>(bench_, alone_, true); });
  }

  void run(Device& device, const Stopwatch& setup, Report& report) override;

  void finish(bool answer_stands) override {
    if (const std::string_view signal = stop_signal(world_); answer_stands && !signal.empty())
      throw SharedError(
          ExitStatus::run_failed,
          fmt::format("stopped by {}; the findings are of the rounds so far", signal));
  }

 private:
  // False if a signal cut it short.
  bool run_periods(const Report& report, LinkTrials& links);
  bool run_alone(bool is_first_of_period);

  // Returns the right outcome, by the rounds so far. Ranks that have missed it are told of at once,
  // since a hang or a crash may follow.
  std::string vote(const Report& report);

  void diagnose(const std::string& right);

  const RunContext& job_;
  const Communicator& world_;
  double seconds_;
  Communicator alone_{Communicator::Alone()};
  std::optional<TemporaryFolder> folder_;
  Bench bench_;
  std::unique_ptr<Rounds> lone_;  // freed while other rounds need the memory
  Stopwatch clock_;
  RankRounds mine_;
  Report usual_;
  std::vector<TimedRound> timed_;
  std::set<int> suspects_;  // that the root has told of
};

// Two turns are enough to give each team to two threads, and keep most teams near their memory.
bool BurnInRun::run_alone(bool is_first_of_period) {
  const Crew crew{.count = bench_.device->shape().units,
                  .turn = static_cast<int>(mine_.rounds % 2)};
  std::optional<Report> round;
  std::optional<SharedError> failure;
  try {
    if (!lone_) lone_ = std::make_unique<Rounds>(bench_, alone_, true);
    const Stopwatch whole;
    if (round = lone_->run(crew, mine_.rounds > 0); !round) return false;
    timed_.push_back(
        {clock_.seconds(), static_cast<double>(round->work) * static_cast<double>(round->steps),
         round->step_seconds, is_first_of_period ? 0 : whole.seconds() - round->step_seconds});
  } catch (const SharedError& error) {
    failure = error;
  } catch (const std::exception& error) {  // such as a device's
    failure.emplace(ExitStatus::run_failed, error.what());
  }
  if (mine_.rounds == 0) {  // a deck that fails everywhere is at fault itself
    bench_.roll->begin(Task::waiting);
    if (!world_.any(!failure))
      world_.together([&] {
        if (failure) throw SharedError(*failure);
      });
    bench_.roll->begin(Task::alone);
  }
  const std::string outcome = round ? round->checksum : failure->what();
  mine_.add_outcome(outcome);
  if (outcome == mine_.usual_outcome().text) usual_ = std::move(round).value_or(Report());
  job_.console.show_progress(
      {mine_.rounds * usual_.steps, usual_.time, std::min(clock_.seconds() / seconds_, 1.0)},
      clock_.seconds());
  return true;
}

bool BurnInRun::run_periods(const Report& report, LinkTrials& links) {
  constexpr Index least_rounds = 3;  // so that a lone rank can outvote one
  constexpr double period_seconds = 60, share_in_pairs = 0.2;
  const int pairings = pairing_count(world_.size());
  const int periods =
      pairings == 0 ? 1
                    : std::max(std::min(pairings, 3), static_cast<int>(seconds_ / period_seconds));
  for (int period = 0; period < periods; ++period) {
    const double end = seconds_ * (period + 1) / periods;
    const double lone_end = end - (pairings == 0 ? 0 : share_in_pairs * seconds_ / periods);
    bench_.roll->begin(Task::alone);
    for (bool is_first = true; run_alone(std::exchange(is_first, false));) {
      if (clock_.seconds() >= lone_end && mine_.rounds * periods >= least_rounds * (period + 1))
        break;
    }
    bench_.roll->begin(Task::waiting);
    if (world_.any(noted_stop_signal() != 0)) return false;
    if (pairings == 0) break;
    vote(report);
    lone_.reset();
    links.send_messages();
    links.share_problem(period % pairings, usual_.checksum, [&] { return clock_.seconds() < end; });
  }
  bench_.roll->begin(Task::waiting);
  return !world_.any(noted_stop_signal() != 0);
}

// A rank that gets the published checksum shows that it can be had here.
std::string BurnInRun::vote(const Report& report) {
  constexpr std::size_t most_told = 20;
  const std::vector<RankRounds> all = gather_rounds(world_, {.outcomes = mine_.outcomes});
  if (!world_.is_root()) return world_.broadcast("");
  std::string right = report.published_checksum;
  const auto is_usually_right = [&](const RankRounds& rank) {
    return rank.usual_outcome().text == right;
  };
  if (right.empty() || (report.may_miss_checksum && std::ranges::none_of(all, is_usually_right)))
    right = agreed_outcome(all);
  for (int number = 0; const RankRounds& rank : all) {
    const bool is_odd = rank.outcomes.size() > 1 || (!right.empty() && !is_usually_right(rank));
    if (is_odd && suspects_.size() < most_told && suspects_.insert(number).second)
      job_.console.fail("suspect: " + name_of_rank(report.per_rank, number) +
                        " has had wrong bits");
    ++number;
  }
  return world_.broadcast(right);
}

void BurnInRun::diagnose(const std::string& right) {
  lone_.reset();
  const bool is_healthy = mine_.outcomes.size() == 1 && mine_.usual_outcome().text == right;
  if (!world_.any(!is_healthy)) return;
  const auto witness = static_cast<int>(world_.min(is_healthy ? world_.rank() : world_.size()));
  std::string healthy;
  if (world_.rank() == witness) healthy = replay(bench_, {});
  if (witness < world_.size()) healthy = world_.broadcast(healthy, witness);
  bench_.roll->begin(Task::alone);
  if (!is_healthy) mine_.cause = find_cause(bench_, right, healthy);
  bench_.roll->begin(Task::waiting);
}

void BurnInRun::run(Device& device, const Stopwatch& setup, Report& report) {
  world_.together([&] {
    if (world_.is_root() && job_.options.report) require_writable(*job_.options.report);
  });
  defer_stop_signals();
  RollCall roll(job_);
  bench_.device = &device;
  bench_.roll = &roll;
  report.setup_seconds = world_.max(setup.seconds());
  clock_ = {};
  LinkTrials links(bench_);
  const bool is_whole = run_periods(report, links);
  const double seconds = is_whole ? seconds_ : clock_.seconds();
  std::string right = vote(report);
  if (is_whole) diagnose(right);
  mine_.speed = SpeedOverTime(timed_);
  mine_.links = links.records();
  double computing = 0;
  for (const TimedRound& round : timed_) computing += round.step_seconds;
  gather_seconds(world_, computing, 0, report.per_rank);
  std::vector<RankRounds> all = gather_rounds(world_, mine_);
  roll.finish();
  if (!world_.is_root()) return;

  const bool is_crowded = std::ranges::any_of(job_.console.findings(), [](const Finding& finding) {
    return finding.code.starts_with("shared-") || finding.code == "too-many-threads";
  });
  BurnIn& findings =
      report.burn_in.emplace(std::move(all), report.per_rank, std::move(right),
                             SpeedLimits(job_.options.slow_limit, seconds, is_crowded));
  findings.seconds = seconds;
  findings.allowed = job_.options.allowed;
  findings.is_cut_short = !is_whole;
  report.steps = report.steps_taken = usual_.steps;
  report.time = usual_.time;
  if (mine_.speed.mean > 0)
    report.step_seconds = static_cast<double>(usual_.work * usual_.steps) / mine_.speed.mean;
  report.checksum = usual_.checksum;
  report.results = usual_.results;
  report.rates = usual_.rates;
  report.checks = usual_.checks;
  for (const auto& [name, count] : {std::pair{"mismatched_rounds", findings.mismatch_count},
                                    {"corrupting_links", std::ssize(findings.corrupting_links)}})
    report.checks.push_back({name, static_cast<double>(count), 0, 0, "a clean burn-in"});
  tell_findings(report, findings, job_.console);
}

}  // namespace

std::unique_ptr<Job> make_burn_in(const RunContext& run, CaseMaker make_case) {
  return std::make_unique<BurnInRun>(run, std::move(make_case));
}

}  // namespace tercet
