// The speed of one rank in a burn-in. Rounds count by their length, or a slow spell, which holds
// few of them, would be outvoted.
#pragma once

#include <span>
#include <vector>

namespace tercet {

struct TimedRound {
  double end = 0;  // seconds into the burn-in
  double work = 0;
  double step_seconds = 0;
  double other_seconds = 0;  // of setting up and concluding
};

// In work a second, and in a size that does not grow with the rounds.
struct SpeedOverTime {
  double mean = 0;
  double noise = 0;                   // twice the mean's standard error
  double least = 0;                   // of any round
  std::vector<double> times, speeds;  // over equal slices of the time

  SpeedOverTime() = default;
  explicit SpeedOverTime(std::span<const TimedRound> rounds);

  // The share of its speed that the rank lost: in its slowest third of the time against its
  // fastest, or in the mean against its best quarter.
  [[nodiscard]] double loss() const;
};

}  // namespace tercet
