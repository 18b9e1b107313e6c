#include "apps/hydro/solver/march.h"

#include <algorithm>
#include <limits>

#include "common/base/arithmetic.h"

namespace tercet::hydro {

int band_count(int rows, Index strips, Index slots, Index longest_band) {
  constexpr Index repeated_rows = 8;
  const Index fewest = divide_up(rows, longest_band);
  const Index most = std::clamp<Index>(rows / block_step, fewest, fewest + slots);
  Index best = fewest;
  Index least_cost = std::numeric_limits<Index>::max();
  for (Index bands = fewest; bands <= most; ++bands) {
    const Index cost = divide_up(strips * bands, slots) * (divide_up(rows, bands) + repeated_rows);
    if (cost < least_cost) {
      least_cost = cost;
      best = bands;
    }
  }
  return static_cast<int>(best);
}

}  // namespace tercet::hydro
