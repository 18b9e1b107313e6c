#include "common/run/burn_in_findings.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/run/statistics.h"

namespace tercet {
namespace {

std::vector<double> piece_of(const std::vector<double>& values, Index piece, Index pieces) {
  return {values.begin() + std::ssize(values) * piece / pieces,
          values.begin() + std::ssize(values) * (piece + 1) / pieces};
}

bool is_below(Speed speed, Speed usual, double limit) {
  return speed.median + speed.noise < (1 - limit) * (usual.median - usual.noise);
}

// Each rank has one vote, however many rounds it ran.
std::string agreed_outcome(const std::vector<RankRounds>& ranks) {
  std::map<std::string, int> votes;
  for (const RankRounds& rank : ranks) ++votes[rank.usual_outcome().text];
  const auto votes_of = [](const auto& entry) { return entry.second; };
  const auto best = std::ranges::max_element(votes, {}, votes_of);
  return std::ranges::count(votes, best->second, votes_of) == 1 ? best->first : "";
}

}  // namespace

// Twice the median's standard error, which for normal noise is 1.86 median deviations over sqrt(n).
Speed speed_of(std::vector<double> speeds) {
  if (speeds.empty()) return {};
  const double median = median_of(speeds);
  for (double& speed : speeds) speed = std::abs(speed - median);
  return {median, 2 * 1.86 * median_of(speeds) / std::sqrt(static_cast<double>(speeds.size()))};
}

void RankRounds::add_outcome(const std::string& text) {
  constexpr std::size_t most_outcomes = 100, most_listed = 10;
  auto same = std::ranges::find(outcomes, text, &Outcome::text);
  if (same == outcomes.end()) {
    if (outcomes.size() < most_outcomes) outcomes.push_back({text});
    same = outcomes.end() - 1;  // or else it counts with the last odd one
  }
  ++same->count;
  ++rounds;
  if (same->first_rounds.size() < most_listed) same->first_rounds.push_back(rounds);
}

void RankRounds::set_speeds(const std::vector<double>& all_times,
                            const std::vector<double>& all_speeds) {
  constexpr Index most_points = 60, least_for_a_trend = 9;
  speed = speed_of(all_speeds);
  if (std::ssize(all_speeds) >= least_for_a_trend) {
    early_speed = speed_of(piece_of(all_speeds, 0, 3));
    late_speed = speed_of(piece_of(all_speeds, 2, 3));
  }
  const Index points = std::min(most_points, std::ssize(all_speeds));
  for (Index point = 0; point < points; ++point) {
    times.push_back(median_of(piece_of(all_times, point, points)));
    speeds.push_back(median_of(piece_of(all_speeds, point, points)));
  }
}

const RankRounds::Outcome& RankRounds::usual_outcome() const {
  return *std::ranges::max_element(outcomes, {}, &Outcome::count);
}

BurnIn::BurnIn(double its_seconds, std::vector<RankRounds> its_ranks, double slow_limit)
    : seconds(its_seconds), ranks(std::move(its_ranks)), agreed(agreed_outcome(ranks)) {
  std::vector<double> medians;
  medians.reserve(ranks.size());
  for (const RankRounds& rank : ranks) medians.push_back(rank.speed.median);
  std::ranges::sort(medians);
  usual_speed = medians[medians.size() / 2];  // of two ranks, the faster
  for (int number = 0; const RankRounds& rank : ranks) {
    for (const RankRounds::Outcome& outcome : rank.outcomes) {
      if (outcome.text == agreed) continue;
      mismatch_count += outcome.count;
      for (const Index round : outcome.first_rounds)
        mismatches.push_back({number, round, outcome.text});
    }
    if (is_below(rank.speed, {usual_speed}, slow_limit)) slow_ranks.push_back(number);
    if (is_below(rank.late_speed, rank.early_speed, slow_limit)) sinking_ranks.push_back(number);
    ++number;
  }
}

Index BurnIn::rounds() const {
  return std::ranges::min_element(ranks, {}, &RankRounds::rounds)->rounds;
}

}  // namespace tercet
