// What is concluded about the ranks of a job, from made-up records of them.
#include <gmock/gmock.h>

#include <random>

#include "common/driver/burn_in/links.h"
#include "common/run/burn_in_findings.h"
#include "common/run/rank_map.h"

namespace tercet::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A letter stands for each round's checksum.
RankRounds rounds_ending(std::string_view letters) {
  RankRounds rounds;
  for (const char letter : letters) rounds.add_outcome({letter});
  return rounds;
}

// A minute of rounds, whose speed at each time is given, with normal noise.
RankRounds rounds_at(const std::function<double(double)>& speed, double noise = 0.02) {
  std::mt19937 random(7);
  std::normal_distribution<double> scatter(1, noise);
  std::vector<TimedRound> timed;
  for (double now = 0; now < 60;) {
    const double seconds = 0.1 * scatter(random) / speed(now);
    timed.push_back({now += seconds, 1, seconds, 0.01});
  }
  RankRounds rounds = rounds_ending("aaa");
  rounds.speed = SpeedOverTime(timed);
  return rounds;
}

RankRounds steady_at(double speed) {
  return rounds_at([=](double /*time*/) { return speed; });
}

// Each rank is on a host of its own: "a", "b" and so on.
std::vector<RankRecord> hosts(std::size_t count) {
  std::vector<RankRecord> places(count);
  for (char name = 'a'; RankRecord & place : places) place.host = name++;
  return places;
}

BurnIn findings_of(const std::vector<RankRounds>& ranks, double limit = 10) {
  return {ranks, hosts(ranks.size()), agreed_outcome(ranks), {limit, 60, false}};
}

std::vector<std::pair<int, Index>> odd_rounds(const std::vector<RankRounds>& ranks) {
  std::vector<std::pair<int, Index>> places;
  for (const BurnIn::Mismatch& odd : findings_of(ranks).mismatches)
    places.emplace_back(odd.rank, odd.round);
  return places;
}

TEST(BurnInFindings, NameTheOddOneOut) {
  using Place = std::pair<int, Index>;
  const RankRounds good = rounds_ending("aaa");
  EXPECT_THAT(odd_rounds({good, good}), IsEmpty());
  EXPECT_THAT(odd_rounds({rounds_ending("baa")}), ElementsAre(Place(0, 1)));
  EXPECT_THAT(odd_rounds({good, rounds_ending("aab"), good}), ElementsAre(Place(1, 3)));
  // A rank that is always wrong does not win by running more rounds.
  EXPECT_EQ(agreed_outcome({rounds_ending(std::string(50, 'b')), good, good}), "a");
  EXPECT_EQ(odd_rounds({good, rounds_ending("bbb")}).size(), 6);
}

TEST(BurnInFindings, CountEveryRoundOfARankThatNeverRepeats) {
  RankRounds wild;
  for (int round = 0; round < 500; ++round) wild.add_outcome(std::to_string(round));
  const RankRounds good = rounds_ending("aaa");
  EXPECT_EQ(findings_of({good, wild, good}).mismatch_count, 500);
}

TEST(BurnInFindings, NameASlowRank) {
  const auto slow_ranks = [](double speed, double limit) {
    return findings_of({steady_at(1), steady_at(speed), steady_at(1)}, limit).slow_ranks;
  };
  EXPECT_THAT(slow_ranks(0.85, 10), ElementsAre(1));
  EXPECT_THAT(slow_ranks(0.85, 20), IsEmpty());
  EXPECT_THAT(slow_ranks(0.93, 10), IsEmpty());
}

// The deeper a fall, the fewer rounds it holds.
TEST(BurnInFindings, JudgeASpeedOverTimeHoweverDeepItFalls) {
  for (const double low : {0.7, 0.1, 0.02}) {
    const RankRounds late = rounds_at([=](double time) { return time < 30 ? 1 : low; });
    EXPECT_NEAR(late.speed.loss(), 1 - low, 0.02);
    EXPECT_NEAR(late.speed.mean, 10 * (1 + low) / 2, 0.4);
    const RankRounds middle =
        rounds_at([=](double time) { return std::abs(time - 30) > 8 ? 1 : low; });
    const RankRounds fitful =
        rounds_at([=](double time) { return std::fmod(time, 10) < 5 ? 1 : low; });
    EXPECT_THAT(findings_of({steady_at(1), late, middle, fitful}).sinking_ranks,
                ElementsAre(1, 2, 3));
  }
}

TEST(BurnInFindings, CountAStallBetweenTheSteps) {
  std::vector<TimedRound> timed(20, {1, 1, 0.1, 0.05});
  EXPECT_NEAR(SpeedOverTime(timed).loss(), 0, 1e-9);
  timed[10].other_seconds = 4;
  EXPECT_GT(SpeedOverTime(timed).loss(), 0.9);
}

TEST(BurnInFindings, WidenOnlyTheDefaultLimit) {
  EXPECT_DOUBLE_EQ(SpeedLimits({}, 600, false).sinking, 0.1);
  EXPECT_DOUBLE_EQ(SpeedLimits({}, 7.5, false).slow, 0.2);
  EXPECT_GT(SpeedLimits({}, 600, true).slow, 0.5);
  EXPECT_DOUBLE_EQ(SpeedLimits(5, 1, true).slow, 0.05);
}

TEST(BurnInFindings, DrainTheEndThatAllBadLinksShare) {
  const auto drained = [](const std::set<std::pair<int, int>>& bad, const LinkRecord& fault) {
    std::vector<RankRounds> ranks(4, steady_at(1));
    for (int rank = 0; rank < 4; ++rank) {
      for (int other = rank + 1; other < 4; ++other) {
        ranks[static_cast<std::size_t>(rank)]
            .links
            .emplace_back(bad.contains({rank, other}) ? fault : LinkRecord{.trips = {4e-6, 4e-4}})
            .other = other;
      }
    }
    return findings_of(ranks).hosts_to_drain(hosts(4));
  };
  for (const LinkRecord& fault :
       {LinkRecord{.wrong_rounds = 1, .trips = {4e-6, 4e-4}}, LinkRecord{.trips = {1e-3, 4e-4}},
        LinkRecord{.trips = {4e-6, 4e-3}}}) {
    EXPECT_THAT(drained({}, fault), IsEmpty());
    EXPECT_THAT(drained({{1, 3}}, fault), ElementsAre("b", "d"));
    EXPECT_THAT(drained({{0, 1}, {1, 2}, {1, 3}}, fault), ElementsAre("b"));
  }
}

TEST(Pairings, JoinEachRankToANewPartnerEachTime) {
  for (const int ranks : {2, 3, 4, 5, 8, 9, 22, 32, 1000, 10001}) {
    for (int rank = 0; rank < ranks; rank += 1 + ranks / 100) {
      std::set<int> met{rank};
      for (int pairing = 0; pairing < pairing_count(ranks); ++pairing) {
        const int other = partner_of(rank, ranks, pairing);
        ASSERT_EQ(partner_of(other, ranks, pairing), rank);
        ASSERT_LT(other, ranks);
        met.insert(other);
      }
      EXPECT_GE(std::ssize(met), std::min(ranks, 32));
    }
  }
}

TEST(Placement, EarnsAWarningForASharedCoreOrGpuOrMixedBackends) {
  const RankRecord first{"a", "cuda", "GPU", "u1", {0, 1}};
  const auto warnings = [&](const RankRecord& second) {
    std::vector<std::string> texts;
    for (const Finding& finding : placement_warnings(std::array{first, second}))
      texts.push_back(finding.text);
    return texts;
  };
  EXPECT_THAT(warnings({"a", "cuda", "GPU", "u2", {2, 3}}), IsEmpty());
  EXPECT_THAT(warnings({"a", "cuda", "GPU", "u2", {0, 1}}), IsEmpty());  // there is room for both
  EXPECT_THAT(warnings({"b", "cuda", "GPU", "u2", {0}}), IsEmpty());
  EXPECT_THAT(warnings({"a", "cuda", "GPU", "u2", {0}}),
              ElementsAre(HasSubstr("ranks 0-1 share core 0 of a")));
  EXPECT_THAT(warnings({"a", "cuda", "GPU", "u1", {2}}),
              ElementsAre(HasSubstr("share the GPU u1")));
  EXPECT_THAT(warnings({"b", "cpu", "CPU", "", {0}}),
              ElementsAre(HasSubstr("(cpu on 1; cuda on 0)")));
}

TEST(RankMap, IsShortForALargeJob) {
  std::vector<RankRecord> ranks(4096);
  for (int number = 0; RankRecord & rank : ranks)
    rank = {"node" + std::to_string(1000 + number++ / 4), "cuda", "GPU"};
  const std::string map = rank_map(ranks);
  EXPECT_EQ(std::ranges::count(map, '\n'), 8);
  EXPECT_THAT(map, HasSubstr("ranks 4-7: node1001"));
  EXPECT_THAT(map, HasSubstr("1016 more hosts"));
}

TEST(RankMap, NamesAStraggler) {
  std::vector<RankRecord> ranks(3, {.host = "a", .device = "GPU", .compute_seconds = 10});
  ranks[2].compute_seconds = 10.5;
  EXPECT_EQ(straggler_of(ranks), "");
  ranks[2].compute_seconds = 12;
  EXPECT_THAT(straggler_of(ranks), HasSubstr("rank 2 (a, GPU) computed for 12 s"));
}

TEST(Cores, AreSharedOutInOrder) {
  const Cores cores{0, 4, 1, 5, 2};
  EXPECT_THAT(part_of(cores, 0, 2), ElementsAre(0, 4));
  EXPECT_THAT(part_of(cores, 1, 2), ElementsAre(1, 5, 2));
  EXPECT_EQ(part_of(cores, 3, 6), cores);
  EXPECT_EQ(list_of_numbers(cores), "0-2,4-5");
}

}  // namespace
}  // namespace tercet::testing
