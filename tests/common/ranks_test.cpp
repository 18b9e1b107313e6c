// What is concluded about the ranks of a job, from made-up records of them.
#include <gmock/gmock.h>

#include <random>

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

// Of 60 rounds, whose speed goes from `first` to `last` with normal noise.
RankRounds rounds_at(double first, double last, double noise = 0.02) {
  std::mt19937 random(7);
  std::normal_distribution<double> scatter(0, noise);
  std::vector<double> times(60), speeds(60);
  for (std::size_t k = 0; k < times.size(); ++k) {
    times[k] = static_cast<double>(k);
    speeds[k] = std::lerp(first, last, times[k] / 59) + scatter(random);
  }
  RankRounds rounds = rounds_ending(std::string(60, 'a'));
  rounds.set_speeds(times, speeds);
  return rounds;
}

std::vector<std::pair<int, Index>> odd_rounds(const std::vector<RankRounds>& ranks) {
  std::vector<std::pair<int, Index>> places;
  for (const BurnIn::Mismatch& odd : BurnIn(1, ranks, 0.1).mismatches)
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
  EXPECT_EQ(BurnIn(1, {rounds_ending(std::string(50, 'b')), good, good}, 0.1).agreed, "a");
  EXPECT_EQ(odd_rounds({good, rounds_ending("bbb")}).size(), 6);
}

TEST(BurnInFindings, CountEveryRoundOfARankThatNeverRepeats) {
  RankRounds wild;
  for (int round = 0; round < 500; ++round) wild.add_outcome(std::to_string(round));
  const RankRounds good = rounds_ending("aaa");
  EXPECT_EQ(BurnIn(1, {good, wild, good}, 0.1).mismatch_count, 500);
}

TEST(BurnInFindings, NameASlowRankBeyondItsNoise) {
  const auto slow_ranks = [](const RankRounds& rank, double limit) {
    return BurnIn(1, {rounds_at(1, 1), rank, rounds_at(1, 1)}, limit).slow_ranks;
  };
  EXPECT_THAT(slow_ranks(rounds_at(0.85, 0.85), 0.1), ElementsAre(1));
  EXPECT_THAT(slow_ranks(rounds_at(0.85, 0.85), 0.2), IsEmpty());
  EXPECT_THAT(slow_ranks(rounds_at(0.93, 0.93), 0.1), IsEmpty());
  EXPECT_THAT(slow_ranks(rounds_at(0.87, 0.87, 0.3), 0.1), IsEmpty());
}

TEST(BurnInFindings, NameARankWhoseSpeedSinks) {
  EXPECT_THAT(BurnIn(1, {rounds_at(1, 1), rounds_at(1, 0.7), rounds_at(0.7, 1)}, 0.1).sinking_ranks,
              ElementsAre(1));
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
