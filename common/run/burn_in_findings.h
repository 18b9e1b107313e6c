// What the rounds of a burn-in say about each rank and link.
#pragma once

#include <array>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "common/base/types.h"
#include "common/run/rank_map.h"
#include "common/run/speed_over_time.h"

namespace tercet {

// Where a replay found a rank's bits to go wrong.
struct Cause {
  std::string kernel;        // the first that differs, or empty if none does
  std::vector<int> threads;  // of a host device
  Cores cores;               // that they run on
};

// What a rank has found of its link to another.
struct LinkRecord {
  int other = 0;
  Index wrong_messages = 0;
  Index rounds = 0, wrong_rounds = 0;  // in which the two shared the problem
  // The least seconds that a short and a long message took, there and back.
  std::array<double, 2> trips{1e9, 1e9};
};

// One rank's rounds, in a size that does not grow with their number.
struct RankRounds {
  // Rounds that ended alike: with a checksum, or with a failure's message.
  struct Outcome {
    std::string text;
    Index count = 0;
    std::vector<Index> first_rounds;  // from 1
  };

  Index rounds = 0;  // alone
  std::vector<Outcome> outcomes;
  SpeedOverTime speed;
  std::vector<LinkRecord> links;  // to higher ranks
  Cause cause;

  void add_outcome(const std::string& text);

  // The commonest, and of those the first.
  [[nodiscard]] const Outcome& usual_outcome() const;
};

// The commonest of the ranks' usual outcomes, or nothing if there is a tie.
std::string agreed_outcome(const std::vector<RankRounds>& ranks);

struct SpeedLimits {
  double slow = 0, sinking = 0;  // shares of the speed
  double delay = 0;              // seconds that noise may add to a short message's trip

  // A `given` percentage holds as it is. The default is wider in a short burn-in, where a passing
  // disturbance weighs more, and if the ranks are crowded onto too few cores or GPUs.
  SpeedLimits(std::optional<double> given, double seconds, bool is_crowded);
};

struct BurnIn {
  struct Mismatch {
    int rank = 0;
    Index round = 0;
    std::string outcome;
  };

  struct Link : LinkRecord {
    int rank = 0;
  };

  std::vector<RankRounds> ranks;
  std::string right;  // the outcome that every round should have, or empty if none is known
  SpeedLimits limits;
  double seconds = 0;
  bool is_cut_short = false;
  std::set<std::string> allowed;  // codes of findings, whose hosts need no draining

  Index mismatch_count = 0;
  std::vector<Mismatch> mismatches;  // the first of each rank
  double usual_speed = 0;
  std::vector<int> slow_ranks, sinking_ranks;
  Index link_count = 0, shared_rounds = 0;
  std::vector<Link> corrupting_links, slow_links;  // between ranks that are right alone

  BurnIn(std::vector<RankRounds> its_ranks, std::span<const RankRecord> places,
         std::string its_right, SpeedLimits its_limits);

  [[nodiscard]] Index rounds() const;  // that every rank has run

  // Those of the faulty ranks, and of each faulty link the end that has more of them, or else both.
  [[nodiscard]] std::set<std::string> hosts_to_drain(std::span<const RankRecord> places) const;

 private:
  void judge_links(std::span<const RankRecord> places);
};

}  // namespace tercet
