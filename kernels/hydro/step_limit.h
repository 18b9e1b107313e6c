// The fused schedule's first pass, which both of its marches follow.
#pragma once

#include "kernels/hydro/stages.h"
#include "kernels/hydro/state.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// The equation of state, viscosity and time step limit in one pass, which gives each team's largest
// 1/dt^2. With one lane it also stores q/rho in `viscosities`, for the march in fused.h. On a GPU,
// recomputing that is faster than storing and loading it.
TERCET_KERNEL step_limit(Team team, TERCET_IN(Box) tiles, Grid grid, TERCET_IN(double) density,
                         TERCET_IN(double) energy, TERCET_IN(double) xvel, TERCET_IN(double) yvel,
                         TERCET_OUT(double) viscosities, Index first_slot,
                         TERCET_PARTIALS(double) team_rates) {
  const Box tile = tiles[team_index(team)];
  const State state = state_of(grid, density, energy, xvel, yvel);
  Pack largest = splat(0.0);
#if TERCET_PACK_WIDTH == 1
  (void)viscosities;
  // Each lane goes up one column, so that its next addresses are the last ones plus the pitch.
  TERCET_ROLLED
  for (int i = tile.i0 + lane_in_row(team, tile); i < tile.i1; i += team_size(team)) {
    TERCET_ROLLED
    TERCET_FOR_BOX_ROWS(team, tile, j) {
      largest = greater(largest, step_rate_at(grid, state, viscosity_at(grid, state, i, j), i, j));
    }
  }
#else
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Pack viscosity = viscosity_at(grid, state, i, j);
    largest = running_max(largest, step_rate_at(grid, state, viscosity, i, j), tile, i);
    put(grid, viscosities, i, j, viscosity);
  }
#endif
  store_team_max(team, largest, team_rates, first_slot);
}
TERCET_FLOPS(step_limit, PRESSURE_FLOPS + VISCOSITY_FLOPS + LIMIT_FLOPS)

TERCET_KERNELS_END
