// Whole arrays, and the stencils that read the persistent state (rho, e, u, v) alone.
#pragma once

#include "kernels/hydro/physics.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

typedef struct {
  TERCET_IN(double) values;
  Grid grid;
#ifdef HYDRO_IN_REGISTERS
  bool is_held;
  Pack held[3][3];  // if so, point (i, j) is at [j + 1][i + 1]
#endif
} Array;

typedef struct {
  Array density, energy, xvel, yvel;
} State;

typedef struct {
  TERCET_OUT(double) density;
  TERCET_OUT(double) energy;
  TERCET_OUT(double) xvel;
  TERCET_OUT(double) yvel;
} NewState;

// The coordinates of mesh lines.
TERCET_INLINE Pack mesh_x(Grid grid, Pack i) { return grid.xmin + grid.dx * i; }
TERCET_INLINE Pack mesh_y(Grid grid, Pack j) { return grid.ymin + grid.dy * j; }

TERCET_INLINE Index element(Grid grid, int i, int j) {
  check_bounds(i, grid.stored.i0, grid.stored.i1);
  check_bounds(j, grid.stored.j0, grid.stored.j1);
  return grid.origin + j * grid.pitch + i;
}

// The first element of the Pack at (i, j).
TERCET_INLINE Index pack_start(Grid grid, int i, int j) {
  check_bounds(i + TERCET_PACK_WIDTH - 1, grid.stored.i0, grid.stored.i1);
  return element(grid, i, j);
}

// The same grid, with points counted from (i, j).
TERCET_INLINE Grid grid_from(Grid grid, int i, int j) {
  const Box stored = {grid.stored.i0 - i, grid.stored.i1 - i, grid.stored.j0 - j,
                      grid.stored.j1 - j};
  grid.origin = element(grid, i, j);
  grid.stored = stored;
  return grid;
}

TERCET_INLINE Array array_of(Grid grid, TERCET_IN(double) values) {
  const Array array = {values, grid};
  return array;
}

TERCET_INLINE State state_of(Grid grid, TERCET_IN(double) density, TERCET_IN(double) energy,
                             TERCET_IN(double) xvel, TERCET_IN(double) yvel) {
  const State state = {array_of(grid, density), array_of(grid, energy), array_of(grid, xvel),
                       array_of(grid, yvel)};
  return state;
}

// The same state, with points counted from (i, j).
TERCET_INLINE State state_from(State state, int i, int j) {
  return state_of(grid_from(state.density.grid, i, j), state.density.values, state.energy.values,
                  state.xvel.values, state.yvel.values);
}

TERCET_INLINE void fetch_state(State state, int i, int j) {
  const Index index = element(state.density.grid, i, j);
  fetch_ahead(state.density.values, index);
  fetch_ahead(state.energy.values, index);
  fetch_ahead(state.xvel.values, index);
  fetch_ahead(state.yvel.values, index);
}

#ifdef HYDRO_IN_REGISTERS  // as fused_warps.h has it, whose arrays are all of the old state

TERCET_INLINE Pack at(Array array, int i, int j) {
  return array.is_held ? array.held[j + 1][i + 1]
                       : load_read_only(array.values, pack_start(array.grid, i, j));
}

// Loads the points round (0, 0) once for all stages. The compiler drops those that none reads.
TERCET_INLINE Array holding(Array array) {
  TERCET_UNROLL
  for (int k = 0; k < 9; ++k) array.held[k / 3][k % 3] = at(array, k % 3 - 1, k / 3 - 1);
  array.is_held = true;
  return array;
}

#else

TERCET_INLINE Pack at(Array array, int i, int j) {
  return load_pack(array.values, pack_start(array.grid, i, j));
}

#endif

TERCET_INLINE void put(Grid grid, TERCET_OUT(double) values, int i, int j, Pack pack) {
  store_pack(values, pack_start(grid, i, j), pack);
}

// The four points whose lower left one is (i, j).
TERCET_INLINE Quad quad_at(Array array, int i, int j) {
  const Quad corners = {at(array, i, j), at(array, i + 1, j), at(array, i, j + 1),
                        at(array, i + 1, j + 1)};
  return corners;
}

TERCET_INLINE Thermal thermal_at(Array density, Array energy, int i, int j) {
  const Thermal cell = {at(density, i, j), at(energy, i, j)};
  return cell;
}

TERCET_INLINE Strain strain_at(Array xvel, Array yvel, int i, int j) {
  return strain_of(quad_at(xvel, i, j), quad_at(yvel, i, j));
}

TERCET_INLINE Pack pressure_at(State state, int i, int j) {
  return ideal_gas_pressure(at(state.density, i, j), at(state.energy, i, j));
}

// q/rho, with the neighbours' pressures recomputed.
TERCET_INLINE Pack viscosity_at(Grid grid, State state, int i, int j) {
  const Vector jump = {pressure_at(state, i + 1, j) - pressure_at(state, i - 1, j),
                       pressure_at(state, i, j + 1) - pressure_at(state, i, j - 1)};
  return specific_viscosity(grid, jump, strain_at(state.xvel, state.yvel, i, j));
}

TERCET_INLINE Pack step_rate_at(Grid grid, State state, Pack viscosity, int i, int j) {
  return squared_step_rate(grid, thermal_at(state.density, state.energy, i, j), viscosity,
                           quad_at(state.xvel, i, j), quad_at(state.yvel, i, j));
}

// Folds the elements of the Pack at i that lie inside `tile` into a running maximum.
TERCET_INLINE Pack running_max(Pack largest, Pack values, Box tile, int i) {
  if (i < tile.i0 || i + TERCET_PACK_WIDTH > tile.i1) {
    values = choose(in_range(i, tile.i0, tile.i1), values, largest);
  }
  return greater(largest, values);
}

// The total pressure P that drives the step, given p and q/rho.
TERCET_INLINE Pack predict_at(Grid grid, Array density, Array xvel, Array yvel, Pack pressure,
                              Pack viscosity, double dt, int i, int j) {
  return predicted_pressure(pressure, at(density, i, j) * viscosity,
                            divergence_of(grid, strain_at(xvel, yvel, i, j)), dt);
}

TERCET_KERNELS_END
