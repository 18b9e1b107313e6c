// Small systems of normal equations, for a team or for the host.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// `rows` is [count][count + 2]: a Gram matrix, the right side, and the least pivot that counts. A
// vector is left out if the earlier ones leave no more of its square than that. Lane 0 replaces the
// right side by the solution.
TERCET_INLINE void solve_gram(Team team, int count, TERCET_INOUT(double) rows) {
  const int pitch = count + 2;
  for (int r = 0; r < count; ++r) {
    team_array_barrier(team);
    const double pivot = rows[r * pitch + r];
    TERCET_FOR_EACH(team, c, r + 1, pivot > rows[r * pitch + count + 1] ? count + 1 : 0) {
      const double factor = rows[r * pitch + c] / pivot;
      for (int below = r + 1; below < count; ++below)
        rows[below * pitch + c] -= factor * rows[below * pitch + r];
    }
  }
  team_array_barrier(team);
  for (int r = count - 1; r >= 0 && team_lane(team) == 0; --r) {
    const int row = r * pitch;
    double sum = rows[row + count];
    TERCET_IN_ORDER
    for (int c = r + 1; c < count; ++c) sum -= rows[row + c] * rows[c * pitch + count];
    rows[row + count] = rows[row + r] > rows[row + count + 1] ? sum / rows[row + r] : 0;
  }
}

TERCET_KERNELS_END
