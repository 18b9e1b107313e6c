#include "apps/vms/output/sorted_rows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/arithmetic.h"

namespace tercet::vms {
namespace {

// The key at which each rank's share but the first begins. All are found at once, by bisection.
std::vector<double> share_boundaries(std::vector<double> keys, const Communicator& world) {
  constexpr Index fewest_rows = 1024;
  std::ranges::sort(keys);
  Index total = std::ssize(keys);
  world.sum({&total, 1});
  const Index share = std::max(divide_up(total, world.size()), fewest_rows);
  if (total <= share) return {};
  const double least = world.min(keys.empty() ? HUGE_VAL : keys.front());
  const double largest = world.max(keys.empty() ? -HUGE_VAL : keys.back());
  std::vector<double> boundaries(static_cast<std::size_t>((total - 1) / share), least);
  std::vector<Index> below(boundaries.size());
  for (int bit = std::ilogb(largest - least + 1); bit >= 0; --bit) {
    const double step = std::ldexp(1.0, bit);
    for (std::size_t k = 0; k < below.size(); ++k)
      below[k] = std::ranges::lower_bound(keys, boundaries[k] + step) - keys.begin();
    world.sum(below);
    for (std::size_t k = 0; k < below.size(); ++k) {
      if (below[k] <= static_cast<Index>(k + 1) * share) boundaries[k] += step;
    }
  }
  return boundaries;
}

}  // namespace

std::vector<double> sorted_over_ranks(const std::vector<double>& rows, std::size_t width,
                                      const Communicator& world) {
  std::vector<double> keys(rows.size() / width);
  for (std::size_t k = 0; k < keys.size(); ++k) keys[k] = rows[k * width];
  const std::vector<double> boundaries = share_boundaries(keys, world);
  std::vector<std::vector<double>> lists(static_cast<std::size_t>(world.size()));
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const auto rank = std::ranges::upper_bound(boundaries, keys[k]) - boundaries.begin();
    std::copy_n(&rows[k * width], width, std::back_inserter(lists[static_cast<std::size_t>(rank)]));
  }
  lists = world.exchange(std::move(lists));

  std::vector<std::span<const double>> mine;
  for (const std::vector<double>& list : lists) {
    for (std::size_t k = 0; k < list.size(); k += width) mine.emplace_back(&list[k], width);
  }
  std::ranges::sort(mine, {}, [](auto row) { return row.front(); });
  std::vector<double> sorted;
  sorted.reserve(mine.size() * width);
  for (const auto row : mine) sorted.insert(sorted.end(), row.begin(), row.end());
  return sorted;
}

}  // namespace tercet::vms
