// What the rounds of a burn-in say about each rank.
#pragma once

#include <string>
#include <vector>

#include "common/base/types.h"

namespace tercet {

// A median, and how far it may be from that of very many rounds.
struct Speed {
  double median = 0;
  double noise = 0;
};

Speed speed_of(std::vector<double> speeds);

// One rank's rounds, in a size that does not grow with their number.
struct RankRounds {
  // Rounds that ended alike: with a checksum, or with a failure's message.
  struct Outcome {
    std::string text;
    Index count = 0;
    std::vector<Index> first_rounds;  // from 1
  };

  Index rounds = 0;
  std::vector<Outcome> outcomes;
  Speed speed, early_speed, late_speed;  // of all rounds, and of the first and last thirds
  std::vector<double> times, speeds;     // medians over runs of rounds

  void add_outcome(const std::string& text);
  void set_speeds(const std::vector<double>& all_times, const std::vector<double>& all_speeds);

  // The commonest, and of those the first.
  [[nodiscard]] const Outcome& usual_outcome() const;
};

struct BurnIn {
  struct Mismatch {
    int rank = 0;
    Index round = 0;
    std::string outcome;
  };

  double seconds = 0;
  std::vector<RankRounds> ranks;
  std::string agreed;  // the outcome of most ranks; empty if there is a tie
  Index mismatch_count = 0;
  std::vector<Mismatch> mismatches;  // the first of each rank
  double usual_speed = 0;
  std::vector<int> slow_ranks, sinking_ranks;

  // A speed is low if it is more than `slow_limit`, as a fraction, below the usual one.
  BurnIn(double its_seconds, std::vector<RankRounds> its_ranks, double slow_limit);

  [[nodiscard]] Index rounds() const;  // that every rank has run
};

}  // namespace tercet
