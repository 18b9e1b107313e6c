#include "common/run/burn_in_findings.h"

#include <algorithm>
#include <map>

namespace tercet {
namespace {

const std::string& host_of(std::span<const RankRecord> places, int rank) {
  return places[static_cast<std::size_t>(rank)].host;
}

// One faulty rank of four spoils half of the links, so the median would not do.
std::array<double, 2> usual_trips(std::span<const BurnIn::Link> links) {
  constexpr double longest_usual = 2e-4;  // of a short message, on any fabric
  std::array<double, 2> usual{};
  for (std::size_t size = 0; size < usual.size(); ++size) {
    std::vector<double> trips;
    for (const BurnIn::Link& link : links) trips.push_back(link.trips[size]);
    std::ranges::sort(trips);
    usual[size] = trips[trips.size() / 4];
  }
  return {std::min(usual[0], longest_usual), usual[1]};
}

}  // namespace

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

const RankRounds::Outcome& RankRounds::usual_outcome() const {
  return *std::ranges::max_element(outcomes, {}, &Outcome::count);
}

// Each rank has one vote, however many rounds it ran. A tie goes to the ranks that never varied.
std::string agreed_outcome(const std::vector<RankRounds>& ranks) {
  std::map<std::string, std::pair<int, int>> votes;
  for (const RankRounds& rank : ranks) {
    auto& [all, steady] = votes[rank.usual_outcome().text];
    ++all;
    steady += rank.outcomes.size() == 1 ? 1 : 0;
  }
  const auto votes_of = [](const auto& entry) { return entry.second; };
  const auto best = std::ranges::max_element(votes, {}, votes_of);
  return std::ranges::count(votes, best->second, votes_of) == 1 ? best->first : "";
}

SpeedLimits::SpeedLimits(std::optional<double> given, double seconds, bool is_crowded)
    : delay(is_crowded ? 3e-3 : 2e-4) {
  const auto over = [&](double span) {
    const double kept = std::clamp(1 - 0.1 * std::cbrt(60 / span), 0.0, 0.9);
    return given ? *given / 100 : 1 - kept / (is_crowded ? 4 : 1);
  };
  slow = over(seconds);
  sinking = over(seconds / 3);
}

BurnIn::BurnIn(std::vector<RankRounds> its_ranks, std::span<const RankRecord> places,
               std::string its_right, SpeedLimits its_limits)
    : ranks(std::move(its_ranks)), right(std::move(its_right)), limits(its_limits) {
  std::vector<double> means;
  means.reserve(ranks.size());
  for (const RankRounds& rank : ranks) means.push_back(rank.speed.mean);
  std::ranges::sort(means);
  usual_speed = means[means.size() / 2];  // of two ranks, the faster
  for (int number = 0; const RankRounds& rank : ranks) {
    for (const RankRounds::Outcome& outcome : rank.outcomes) {
      if (outcome.text == right) continue;
      mismatch_count += outcome.count;
      for (const Index round : outcome.first_rounds)
        mismatches.push_back({number, round, outcome.text});
    }
    if (rank.speed.mean + rank.speed.noise < (1 - limits.slow) * usual_speed)
      slow_ranks.push_back(number);
    if (rank.speed.loss() > limits.sinking) sinking_ranks.push_back(number);
    ++number;
  }
  judge_links(places);
}

// Links within a node and between nodes are each held against their own kind.
void BurnIn::judge_links(std::span<const RankRecord> places) {
  std::set<int> wrong_alone;
  for (const Mismatch& odd : mismatches) wrong_alone.insert(odd.rank);
  std::map<bool, std::vector<Link>> kinds;
  for (int number = 0; const RankRounds& rank : ranks) {
    for (const LinkRecord& link : rank.links) {
      ++link_count;
      shared_rounds += link.rounds;
      if (!wrong_alone.contains(number) && !wrong_alone.contains(link.other))
        kinds[host_of(places, number) == host_of(places, link.other)].push_back({link, number});
    }
    ++number;
  }
  for (const auto& [is_within_a_node, links] : kinds) {
    const std::array<double, 2> usual = usual_trips(links);
    for (const Link& link : links) {
      if (link.wrong_messages + link.wrong_rounds > 0) corrupting_links.push_back(link);
      if (link.trips[0] > 3 * usual[0] + limits.delay ||
          link.trips[1] > 3 * usual[1] + 5 * limits.delay)
        slow_links.push_back(link);
    }
  }
}

Index BurnIn::rounds() const {
  return std::ranges::min_element(ranks, {}, &RankRounds::rounds)->rounds;
}

std::set<std::string> BurnIn::hosts_to_drain(std::span<const RankRecord> places) const {
  std::set<std::string> hosts;
  for (const Mismatch& odd : mismatches) hosts.insert(host_of(places, odd.rank));
  for (const std::vector<int>* slow : {&slow_ranks, &sinking_ranks}) {
    if (allowed.contains("slow-rank")) break;
    for (const int rank : *slow) hosts.insert(host_of(places, rank));
  }
  std::map<std::string, std::set<std::string>> far_ends;
  for (const std::vector<Link>* links : {&corrupting_links, &slow_links}) {
    if (links == &slow_links && allowed.contains("slow-link")) break;
    for (const Link& link : *links) {
      far_ends[host_of(places, link.rank)].insert(host_of(places, link.other));
      far_ends[host_of(places, link.other)].insert(host_of(places, link.rank));
    }
  }
  for (const auto& [host, others] : far_ends) {
    for (const std::string& other : others) {
      if (others.size() >= far_ends.at(other).size()) hosts.insert(host);
    }
  }
  return hosts;
}

}  // namespace tercet
