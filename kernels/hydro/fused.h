// The fused schedule: a whole step in one kernel, which touches memory only for rho, e, u and v.
// Devices with shuffles take the step from fused_warps.h.
//
// A team marches up its tile. On each turn every stage makes one row, a fixed number of rows (its
// lag) behind the first stage, and keeps it in a ring until the last reader has passed.
#pragma once

#include "kernels/hydro/rings.h"  // defines Plane for stencils.h
#include "kernels/hydro/stencils.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

enum {
  RING_ROWS = 74,  // rows of scratch that the rings of either sweep order fit in
  LAST_LAG = 6,    // the lag of the new velocities
  ROWS_AHEAD = 2   // how far ahead of the first stage memory is fetched
};

// Density, energy and velocity between two phases of the step.
typedef struct {
  Ring density, energy, xvel, yvel;
} StateRings;

// Row j of a stage's box, or no points at all if the box has no such row.
TERCET_INLINE int row_end(Box box, int j) {
  return j >= box.j0 && j < box.j1 ? box.i1 : box.i0 & -TERCET_PACK_WIDTH;
}

// One turn of the Lagrangian phase: row `turn` of the vertices, and the row of cells below it.
TERCET_INLINE void lagrangian_turn(Team team, Grid grid, Box tile, int turn, double dt, State old,
                                   Ring pressure, Ring x_flux, Ring y_flux, StateRings out) {
  const Sweep any = sweep_of(AXIS_X, true);
  const int j = turn;
  const int below = turn - 1;

  const Box predicted = stage_box(PREDICT, any, grid, tile);
  const int ahead = smaller(j + ROWS_AHEAD, predicted.j1);
  TERCET_FOR_PACKS(team, i, predicted.i0, row_end(predicted, j)) {
    set(pressure, i, j,
        predict_at(grid, old.density, old.xvel, old.yvel, pressure_at(old, i, j),
                   viscosity_at(grid, old, i, j), dt, i, j));
    fetch_state(old, i, ahead);
  }
  reflect_ring(team, pressure, CELL_FIELD, grid, predicted, j);
  team_barrier(team);

  const Box vertices = stage_box(ACCELERATE, any, grid, tile);
  TERCET_FOR_PACKS(team, i, vertices.i0, row_end(vertices, j)) {
    const Vector velocity =
        accelerate_at(grid, old.density, old.xvel, old.yvel, pressure, dt, i, j);
    set(out.xvel, i, j, velocity.x);
    set(out.yvel, i, j, velocity.y);
  }
  reflect_ring(team, out.xvel, X_VELOCITY, grid, vertices, j);
  reflect_ring(team, out.yvel, Y_VELOCITY, grid, vertices, j);
  team_barrier(team);

  const Box x_faces = stage_box(X_VOLUME_FLUX, any, grid, tile);
  const Box y_faces = stage_box(Y_VOLUME_FLUX, any, grid, tile);
  TERCET_FOR_PACKS(team, i, x_faces.i0, row_end(x_faces, below)) {
    set(x_flux, i, below, volume_flux_at(grid, AXIS_X, old.xvel, out.xvel, dt, i, below));
  }
  TERCET_FOR_PACKS(team, i, y_faces.i0, row_end(y_faces, j)) {
    set(y_flux, i, j, volume_flux_at(grid, AXIS_Y, old.yvel, out.yvel, dt, i, j));
  }
  reflect_ring(team, x_flux, X_FLUX, grid, x_faces, below);
  reflect_ring(team, y_flux, Y_FLUX, grid, y_faces, j);
  team_barrier(team);

  const Box cells = stage_box(CORRECT, any, grid, tile);
  TERCET_FOR_PACKS(team, i, cells.i0, row_end(cells, below)) {
    const Thermal cell = correct_at(old.density, old.energy, pressure, x_flux, y_flux, i, below);
    set(out.density, i, below, cell.mass);
    set(out.energy, i, below, cell.energy);
  }
  reflect_ring(team, out.density, CELL_FIELD, grid, cells, below);
  reflect_ring(team, out.energy, CELL_FIELD, grid, cells, below);
  team_barrier(team);
}

// The lag of a sweep's stages. In a y sweep each waits for the rows above that its stencil reads,
// and for those that the ghosts below the low wall copy. An x sweep waits only for row 1 of its
// mass flux, which ghost row -1 copies; when it comes second, it runs just in time for the
// velocities of the y sweep.
TERCET_INLINE int stage_lag(int stage, Sweep sweep) {
  if (sweep.axis == AXIS_X) return (sweep.first ? 1 : LAST_LAG - 1) + (stage >= NODE_MASS ? 1 : 0);
  if (stage == CELL_FLUX) return 2;
  if (stage == CELL_UPDATE) return 3;
  return stage == NODE_MASS ? LAST_LAG - 1 : LAST_LAG;
}

// One turn of a sweep's remap of mass and energy. The second sweep stores the tile's new cells.
TERCET_INLINE void cell_turn(Team team, Grid grid, Box tile, int turn, Sweep sweep,
                             VolumeFluxes fluxes, StateRings in, Ring mass_flux, Ring energy_flux,
                             StateRings out, NewState next) {
  const Box faces = stage_box(CELL_FLUX, sweep, grid, tile);
  int j = turn - stage_lag(CELL_FLUX, sweep);
  TERCET_FOR_PACKS(team, i, faces.i0, row_end(faces, j)) {
    const Thermal flux = cell_flux_at(sweep, fluxes, in.density, in.energy, i, j);
    set(mass_flux, i, j, flux.mass);
    set(energy_flux, i, j, flux.energy);
  }
  reflect_ring(team, mass_flux, stage_kind(CELL_FLUX, sweep), grid, faces, j);
  team_barrier(team);

  const Box cells = stage_box(CELL_UPDATE, sweep, grid, tile);
  j = turn - stage_lag(CELL_UPDATE, sweep);
  const int stored_end = row_end(tile, j);
  TERCET_FOR_PACKS(team, i, cells.i0, row_end(cells, j)) {
    const Thermal cell =
        cell_update_at(sweep, fluxes, in.density, in.energy, mass_flux, energy_flux, i, j);
    set(out.density, i, j, cell.mass);
    if (sweep.first) {
      set(out.energy, i, j, cell.energy);
    } else if (i >= tile.i0 && i < stored_end) {
      put(grid, next.density, i, j, cell.mass);
      put(grid, next.energy, i, j, cell.energy);
    }
  }
  reflect_ring(team, out.density, CELL_FIELD, grid, cells, j);
  if (sweep.first) reflect_ring(team, out.energy, CELL_FIELD, grid, cells, j);
  team_barrier(team);
}

// One turn of a sweep's remap of momentum. The second sweep stores the tile's new velocities.
TERCET_INLINE void momentum_turn(Team team, Grid grid, Box tile, int turn, Sweep sweep,
                                 Ring across_flux, StateRings in, Ring mass_flux, Ring* unused,
                                 StateRings out, NewState next) {
  const int depth = sweep.axis == AXIS_X ? 1 : 2;
  const Ring node_flux = take_rows(unused, depth);
  const Ring mass_before = take_rows(unused, depth);
  const Ring mass_after = take_rows(unused, depth);
  const Ring x_momentum_flux = take_rows(unused, depth);
  const Ring y_momentum_flux = take_rows(unused, depth);

  const Box nodes = stage_box(NODE_MASS, sweep, grid, tile);
  int j = turn - stage_lag(NODE_MASS, sweep);
  TERCET_FOR_PACKS(team, i, nodes.i0, row_end(nodes, j)) {
    const NodeMass node = node_mass_at(sweep, across_flux, out.density, mass_flux, i, j);
    set(node_flux, i, j, node.flux);
    set(mass_before, i, j, node.before);
    set(mass_after, i, j, node.after);
  }
  team_barrier(team);

  const Box links = stage_box(MOMENTUM_FLUX, sweep, grid, tile);
  j = turn - stage_lag(MOMENTUM_FLUX, sweep);
  // This loop's arithmetic hides the wait for the rows that the next turn stores.
  const int stored_lag =
      sweep.first ? stage_lag(CELL_UPDATE, sweep_of(1 - sweep.axis, false)) : LAST_LAG;
  const int soon_stored = smaller(turn + 1 - stored_lag, tile.j1);
  TERCET_FOR_PACKS(team, i, links.i0, row_end(links, j)) {
    const Vector flux = momentum_flux_at(sweep, node_flux, mass_before, in.xvel, in.yvel, i, j);
    set(x_momentum_flux, i, j, flux.x);
    set(y_momentum_flux, i, j, flux.y);
    fetch_for_store(sweep.first ? next.density : next.xvel, element(grid, i, soon_stored));
    fetch_for_store(sweep.first ? next.energy : next.yvel, element(grid, i, soon_stored));
  }
  team_barrier(team);

  const Box vertices = stage_box(VELOCITY_UPDATE, sweep, grid, tile);
  TERCET_FOR_PACKS(team, i, vertices.i0, row_end(vertices, j)) {
    const Vector velocity = velocity_update_at(sweep, mass_before, mass_after, x_momentum_flux,
                                               y_momentum_flux, in.xvel, in.yvel, i, j);
    if (sweep.first) {
      set(out.xvel, i, j, velocity.x);
      set(out.yvel, i, j, velocity.y);
    } else {
      put(grid, next.xvel, i, j, velocity.x);
      put(grid, next.yvel, i, j, velocity.y);
    }
  }
  if (sweep.first) {
    reflect_ring(team, out.xvel, X_VELOCITY, grid, vertices, j);
    reflect_ring(team, out.yvel, Y_VELOCITY, grid, vertices, j);
  }
  team_barrier(team);
}

TERCET_INLINE void sweep_turn(Team team, Grid grid, Box tile, int turn, Sweep sweep, Ring x_flux,
                              Ring y_flux, StateRings in, Ring* unused, StateRings out,
                              NewState next) {
  const bool along_x = sweep.axis == AXIS_X;
  const VolumeFluxes x_fluxes = {x_flux, y_flux};
  const VolumeFluxes y_fluxes = {y_flux, x_flux};
  const VolumeFluxes fluxes = along_x ? x_fluxes : y_fluxes;
  const Ring mass_flux = take_rows(unused, along_x ? 3 : 5);
  const Ring energy_flux = take_rows(unused, along_x ? 1 : 2);
  cell_turn(team, grid, tile, turn, sweep, fluxes, in, mass_flux, energy_flux, out, next);
  momentum_turn(team, grid, tile, turn, sweep, fluxes.across, in, mass_flux, unused, out, next);
}

TERCET_INLINE StateRings take_state(Ring* unused, int density, int energy, int velocity) {
  StateRings rings;
  rings.density = take_rows(unused, density);
  rings.energy = take_rows(unused, energy);
  rings.xvel = take_rows(unused, velocity);
  rings.yvel = take_rows(unused, velocity);
  return rings;
}

// Steps one tile. Scratch holds RING_ROWS rows of `pitch` values, which start `apron` columns to
// the left of the tile. A ring's depth is the number of rows from the one being made to the
// oldest that is still to be read.
TERCET_INLINE void march(Team team, Grid grid, TERCET_IN(Box) tiles, int apron, int pitch,
                         int first_axis, double dt, State old, NewState next) {
  const bool x_first = first_axis == AXIS_X;
  const Sweep first = sweep_of(first_axis, true);
  const Sweep second = sweep_of(x_first ? AXIS_Y : AXIS_X, false);
  const int first_turn = stage_box(PREDICT, first, grid, tiles[team_index(team)]).j0;
  const int end_turn =
      stage_box(VELOCITY_UPDATE, second, grid, tiles[team_index(team)]).j1 + LAST_LAG;
  for (int turn = first_turn; turn < end_turn; ++turn) {
    // Read anew on each turn, or nvcc keeps every stage's bounds in registers and spills.
    const Box tile = tiles[team_index(team)];
    Ring unused = {team_scratch(team), tile.i0 - apron, pitch, 0, 0};
    const Ring pressure = take_rows(&unused, 2);
    const Ring x_flux = take_rows(&unused, x_first ? 1 : 6);
    const Ring y_flux = take_rows(&unused, 4);
    const StateRings moved = x_first ? take_state(&unused, 1, 1, 3) : take_state(&unused, 4, 4, 8);
    const StateRings swept = x_first ? take_state(&unused, 4, 4, 6) : take_state(&unused, 4, 3, 1);
    const StateRings last = take_state(&unused, x_first ? 4 : 3, 0, 0);
    lagrangian_turn(team, grid, tile, turn, dt, old, pressure, x_flux, y_flux, moved);
    sweep_turn(team, grid, tile, turn, first, x_flux, y_flux, moved, &unused, swept, next);
    sweep_turn(team, grid, tile, turn, second, x_flux, y_flux, swept, &unused, last, next);
  }
}

// An odd step: the x sweep comes first.
TERCET_KERNEL step_xy(Team team, TERCET_IN(Box) tiles, Grid grid, int apron, int pitch, double dt,
                      TERCET_IN(double) density, TERCET_IN(double) energy, TERCET_IN(double) xvel,
                      TERCET_IN(double) yvel, TERCET_OUT(double) new_density,
                      TERCET_OUT(double) new_energy, TERCET_OUT(double) new_xvel,
                      TERCET_OUT(double) new_yvel) {
  const NewState next = {new_density, new_energy, new_xvel, new_yvel};
  march(team, grid, tiles, apron, pitch, AXIS_X, dt, state_of(grid, density, energy, xvel, yvel),
        next);
}

// An even step: the y sweep comes first.
TERCET_KERNEL step_yx(Team team, TERCET_IN(Box) tiles, Grid grid, int apron, int pitch, double dt,
                      TERCET_IN(double) density, TERCET_IN(double) energy, TERCET_IN(double) xvel,
                      TERCET_IN(double) yvel, TERCET_OUT(double) new_density,
                      TERCET_OUT(double) new_energy, TERCET_OUT(double) new_xvel,
                      TERCET_OUT(double) new_yvel) {
  const NewState next = {new_density, new_energy, new_xvel, new_yvel};
  march(team, grid, tiles, apron, pitch, AXIS_Y, dt, state_of(grid, density, energy, xvel, yvel),
        next);
}

TERCET_INLINE Pack limit_at(Grid grid, State state, int i, int j) {
  return step_rate_at(grid, state, viscosity_at(grid, state, i, j), i, j);
}

// The equation of state, viscosity and time step limit in one pass that stores nothing but each
// team's largest 1/dt^2.
TERCET_KERNEL step_limit(Team team, TERCET_IN(Box) tiles, Grid grid, TERCET_IN(double) density,
                         TERCET_IN(double) energy, TERCET_IN(double) xvel, TERCET_IN(double) yvel,
                         Index first_slot, TERCET_PARTIALS(double) team_rates) {
  const Box tile = tiles[team_index(team)];
  const State state = state_of(grid, density, energy, xvel, yvel);
  Pack largest = splat(0.0);
#if TERCET_PACK_WIDTH == 1
  // A lane climbs its column, so that its addresses only step from row to row.
  TERCET_ROLLED
  for (int i = tile.i0 + lane_in_row(team, tile); i < tile.i1; i += team_size(team)) {
    TERCET_ROLLED
    TERCET_FOR_BOX_ROWS(team, tile, j) largest = greater(largest, limit_at(grid, state, i, j));
  }
#else
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    largest = running_max(largest, limit_at(grid, state, i, j), tile, i);
  }
#endif
  store_team_max(team, largest, team_rates, first_slot);
}

TERCET_KERNELS_END
