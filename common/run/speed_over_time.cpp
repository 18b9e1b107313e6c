#include "common/run/speed_over_time.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/run/statistics.h"

namespace tercet {
namespace {

constexpr std::size_t slices = 60;

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

SpeedOverTime::SpeedOverTime(std::span<const TimedRound> rounds) {
  if (rounds.empty()) return;
  std::vector<double> others, lengths;
  for (const TimedRound& round : rounds) others.push_back(round.other_seconds);
  // A stall counts even if it falls between the steps.
  const double longest_usual = 3 * median_of(others) + 0.25;
  for (const TimedRound& round : rounds) {
    lengths.push_back(std::max(round.step_seconds, 1e-9) +
                      std::max(round.other_seconds - longest_usual, 0.0));
  }
  const double slice = std::accumulate(lengths.begin(), lengths.end(), 0.0) / slices;
  times.resize(slices);
  speeds.resize(slices);
  least = INFINITY;
  double begin = 0;  // in slices
  for (std::size_t k = 0; k < rounds.size(); ++k) {
    const double speed = rounds[k].work / lengths[k], end = begin + lengths[k] / slice;
    least = std::min(least, speed);
    for (auto s = static_cast<std::size_t>(begin); s < slices && static_cast<double>(s) < end;
         ++s) {
      const double to = std::min(end, static_cast<double>(s) + 1);
      speeds[s] += speed * (to - std::max(begin, static_cast<double>(s)));
      times[s] = rounds[k].end - (end - to) * slice;
    }
    begin = end;
  }
  mean = mean_of(speeds);
  double squares = 0;
  for (const double speed : speeds) squares += (speed - mean) * (speed - mean);
  noise = 2 * std::sqrt(squares) / slices;
}

double SpeedOverTime::loss() const {
  if (mean == 0) return 0;
  constexpr std::size_t third = slices / 3;
  const auto in_third = [&](std::size_t k) {
    return mean_of(std::span(speeds).subspan(k * third, third));
  };
  const auto [slowest, fastest] = std::minmax({in_third(0), in_third(1), in_third(2)});
  std::vector<double> sorted = speeds;
  std::ranges::sort(sorted);
  return 1 - std::min(slowest / fastest, mean / sorted[3 * slices / 4]);
}

}  // namespace tercet
