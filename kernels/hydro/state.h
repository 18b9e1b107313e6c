// Whole arrays, and the stencils that read the persistent state alone: rho, e, u, v, and
// the viscosity q/rho that follows from them.
#pragma once

#include "kernels/hydro/physics.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

typedef struct {
  TERCET_IN(Real) values;
  Grid grid;
} Array;

typedef struct {
  Array density, energy, xvel, yvel, viscosity;
} State;

typedef struct {
  TERCET_IN(Real) density;
  TERCET_IN(Real) energy;
  TERCET_IN(Real) xvel;
  TERCET_IN(Real) yvel;
  TERCET_IN(Real) viscosity;
} OldState;

typedef struct {
  TERCET_OUT(Real) density;
  TERCET_OUT(Real) energy;
  TERCET_OUT(Real) xvel;
  TERCET_OUT(Real) yvel;
  TERCET_OUT(Real) viscosity;
} NewState;

// The coordinates of mesh lines.
TERCET_INLINE double mesh_x(Grid grid, double i) { return grid.xmin + grid.dx * i; }
TERCET_INLINE double mesh_y(Grid grid, double j) { return grid.ymin + grid.dy * j; }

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

TERCET_INLINE Array array_of(Grid grid, TERCET_IN(Real) values) {
  const Array array = {values, grid};
  return array;
}

TERCET_INLINE State state_of(Grid grid, OldState old) {
  const State state = {array_of(grid, old.density), array_of(grid, old.energy),
                       array_of(grid, old.xvel), array_of(grid, old.yvel),
                       array_of(grid, old.viscosity)};
  return state;
}

TERCET_INLINE void fetch_state(State state, int i, int j) {
  const Index index = element(state.density.grid, i, j);
  fetch_ahead(state.density.values, index);
  fetch_ahead(state.energy.values, index);
  fetch_ahead(state.xvel.values, index);
  fetch_ahead(state.yvel.values, index);
  fetch_ahead(state.viscosity.values, index);
}

TERCET_INLINE Pack at(Array array, int i, int j) {
#ifdef HYDRO_ONLY_READS_ARRAYS  // as fused_warps.h has it, whose Arrays are all of the old state
  return load_read_only(array.values, pack_start(array.grid, i, j));
#else
  return load_pack(array.values, pack_start(array.grid, i, j));
#endif
}

TERCET_INLINE void put(Grid grid, TERCET_OUT(Real) values, int i, int j, Pack pack) {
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

// rho e
TERCET_INLINE Pack heat_at(Array density, Array energy, int i, int j) {
  return at(density, i, j) * at(energy, i, j);
}

// The total pressure P that drives the step.
TERCET_INLINE Pack predict_at(Factors k, State state, int i, int j) {
  return predicted_pressure(k, thermal_at(state.density, state.energy, i, j),
                            at(state.viscosity, i, j),
                            strain_of(quad_at(state.xvel, i, j), quad_at(state.yvel, i, j)));
}

// in_range() for any i. A float holds whole numbers only up to 2^24.
TERCET_INLINE Mask among(int i, int first, int end) {
#if TERCET_PACK_WIDTH == 1
  return i >= first && i < end;
#else
  return in_range(0, first - i, end - i);
#endif
}

// Folds the elements of the Pack at i that lie inside `tile` into a running maximum.
TERCET_INLINE Pack running_max(Pack largest, Pack values, Box tile, int i) {
  if (i < tile.i0 || i + TERCET_PACK_WIDTH > tile.i1) {
    values = choose(among(i, tile.i0, tile.i1), values, largest);
  }
  return greater(largest, values);
}

TERCET_KERNELS_END
