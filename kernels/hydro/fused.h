// The fused schedule: a whole step in one kernel, which touches memory only for rho, e, u and v.
// Devices with shuffles take the step from fused_warps.h.
//
// A team marches up its tile. On each turn every stage makes one row, a fixed number of rows (its
// lag) behind the first stage, and keeps it in a ring until the last reader has passed.
#pragma once

#include "kernels/hydro/ring_layout.h"  // defines Plane for stencils.h
#include "kernels/hydro/stencils.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// Here the stages of a whole step are numbered in order: those of stages.h up to the end of the
// first sweep, and then SECOND + stage for each stage of the second sweep.
enum { SECOND = VELOCITY_UPDATE + 1 - CELL_FLUX, NO_STAGE = -1 };

enum { ROWS_AHEAD = 2 };  // how far ahead of the first stage memory is fetched

typedef struct {
  Grid grid;
  Box tile;
  int first_axis, row;
  double dt;
  State old;
  NewState next;
  StepRings rings;
} Turn;

TERCET_INLINE Sweep sweep_in(const Turn* turn, int stage) {
  return stage <= VELOCITY_UPDATE ? sweep_of(turn->first_axis, true)
                                  : sweep_of(1 - turn->first_axis, false);
}

// A stage's number in stages.h, which is the same for both sweeps.
TERCET_INLINE int plain(int stage) { return stage <= VELOCITY_UPDATE ? stage : stage - SECOND; }

TERCET_INLINE Box box_of(const Turn* turn, int stage) {
  return stage_box(plain(stage), sweep_in(turn, stage), turn->grid, turn->tile);
}

TERCET_INLINE int row_of(const Turn* turn, int stage) {
  return turn->row - stage_lag(plain(stage), sweep_in(turn, stage));
}

TERCET_INLINE bool holds(Box box, int i, int j) {
  return i >= box.i0 && i < box.i1 && j >= box.j0 && j < box.j1;
}

// With one lane, step_limit has stored q/rho in next.density, and a team reads that inside its
// tile; the new density overwrites each row only some turns later. Outside the tile another team
// may already have overwritten it, so there it is recomputed. Many lanes always recompute it.
TERCET_INLINE void predict_stage(const Turn* turn, int i, int j) {
  const State old = turn->old;
  const Pack viscosity = TERCET_PACK_WIDTH > 1 && holds(turn->tile, i, j)
                             ? load_pack(turn->next.density, pack_start(turn->grid, i, j))
                             : viscosity_at(turn->grid, old, i, j);
  set(turn->rings.pressure, i, j,
      predict_at(turn->grid, old.density, old.xvel, old.yvel, pressure_at(old, i, j), viscosity,
                 turn->dt, i, j));
}

TERCET_INLINE void lagrangian_stage(const Turn* turn, int stage, int i, int j) {
  const StepRings* rings = &turn->rings;
  const StateRings out = rings->moved;
  const State old = turn->old;
  const Grid grid = turn->grid;
  if (stage == PREDICT) {
    predict_stage(turn, i, j);
  } else if (stage == ACCELERATE) {
    const Vector velocity =
        accelerate_at(grid, old.density, old.xvel, old.yvel, rings->pressure, turn->dt, i, j);
    set(out.xvel, i, j, velocity.x);
    set(out.yvel, i, j, velocity.y);
  } else if (stage == X_VOLUME_FLUX) {
    set(rings->x_flux, i, j, volume_flux_at(grid, AXIS_X, old.xvel, out.xvel, turn->dt, i, j));
  } else if (stage == Y_VOLUME_FLUX) {
    set(rings->y_flux, i, j, volume_flux_at(grid, AXIS_Y, old.yvel, out.yvel, turn->dt, i, j));
  } else {
    const Thermal cell =
        correct_at(old.density, old.energy, rings->pressure, rings->x_flux, rings->y_flux, i, j);
    set(out.density, i, j, cell.mass);
    set(out.energy, i, j, cell.energy);
  }
}

// The second sweep stores the tile's new state.
TERCET_INLINE void sweep_stage(const Turn* turn, int stage, Sweep sweep, StateRings in,
                               const SweepRings* own, int i, int j) {
  const VolumeFluxes x_fluxes = {turn->rings.x_flux, turn->rings.y_flux};
  const VolumeFluxes y_fluxes = {turn->rings.y_flux, turn->rings.x_flux};
  const VolumeFluxes fluxes = sweep.axis == AXIS_X ? x_fluxes : y_fluxes;
  if (stage == CELL_FLUX) {
    const Thermal flux = cell_flux_at(sweep, fluxes, in.density, in.energy, i, j);
    set(own->mass_flux, i, j, flux.mass);
    set(own->energy_flux, i, j, flux.energy);
  } else if (stage == CELL_UPDATE) {
    const Thermal cell = cell_update_at(sweep, fluxes, in.density, in.energy, own->mass_flux,
                                        own->energy_flux, i, j);
    set(own->out.density, i, j, cell.mass);
    if (sweep.first) {
      set(own->out.energy, i, j, cell.energy);
    } else if (holds(turn->tile, i, j)) {
      put(turn->grid, turn->next.density, i, j, cell.mass);
      put(turn->grid, turn->next.energy, i, j, cell.energy);
    }
  } else if (stage == NODE_MASS) {
    const NodeMass node =
        node_mass_at(sweep, fluxes.across, own->out.density, own->mass_flux, i, j);
    set(own->node_flux, i, j, node.flux);
    set(own->mass_before, i, j, node.before);
    set(own->mass_after, i, j, node.after);
  } else if (stage == MOMENTUM_FLUX) {
    const Vector flux =
        momentum_flux_at(sweep, own->node_flux, own->mass_before, in.xvel, in.yvel, i, j);
    set(own->x_momentum_flux, i, j, flux.x);
    set(own->y_momentum_flux, i, j, flux.y);
  } else {
    const Vector velocity =
        velocity_update_at(sweep, own->mass_before, own->mass_after, own->x_momentum_flux,
                           own->y_momentum_flux, in.xvel, in.yvel, i, j);
    if (sweep.first) {
      set(own->out.xvel, i, j, velocity.x);
      set(own->out.yvel, i, j, velocity.y);
    } else if (holds(box_of(turn, SECOND + VELOCITY_UPDATE), i, j)) {
      put(turn->grid, turn->next.xvel, i, j, velocity.x);
      put(turn->grid, turn->next.yvel, i, j, velocity.y);
    }
  }
}

// Whether a stage has a row to make in this turn.
TERCET_INLINE bool is_due(const Turn* turn, int stage) {
  if (stage == NO_STAGE) return false;
  const Box box = box_of(turn, stage);
  return row_of(turn, stage) >= box.j0 && row_of(turn, stage) < box.j1;
}

// Prefetches a later row. With one lane, eight stages each fetch one of the old or new arrays,
// which spreads the requests over the turn. Many lanes fetch all of the old state in the first
// stage.
TERCET_INLINE void fetch_for_later(const Turn* turn, int stage, int i) {
  const Box rows = box_of(turn, PREDICT);
  const int ahead = smaller(turn->row + ROWS_AHEAD, rows.j1);
  if (TERCET_PACK_WIDTH == 1) {
    if (stage == PREDICT) fetch_state(turn->old, i, ahead);
    return;
  }
  const Index read = element(turn->grid, i, ahead);
  const Index stored =
      element(turn->grid, i, larger(smaller(turn->row - ROWS_AHEAD, rows.j1), rows.j0));
  if (stage == PREDICT) fetch_ahead(turn->old.xvel.values, read);
  if (stage == ACCELERATE) fetch_ahead(turn->old.yvel.values, read);
  if (stage == Y_VOLUME_FLUX) fetch_ahead(turn->old.density.values, read);
  if (stage == CELL_FLUX) fetch_ahead(turn->old.energy.values, read);
  if (stage == NODE_MASS) fetch_for_store(turn->next.density, read);
  if (stage == MOMENTUM_FLUX) fetch_for_store(turn->next.energy, stored);
  if (stage == SECOND + CELL_FLUX) fetch_for_store(turn->next.xvel, stored);
  if (stage == SECOND + MOMENTUM_FLUX) fetch_for_store(turn->next.yvel, stored);
}

TERCET_INLINE void make_point(const Turn* turn, int stage, int i) {
  if (stage == NO_STAGE) return;
  fetch_for_later(turn, stage, i);
  const int j = row_of(turn, stage);
  if (stage < CELL_FLUX) {
    lagrangian_stage(turn, stage, i, j);
  } else if (stage <= VELOCITY_UPDATE) {
    sweep_stage(turn, stage, sweep_in(turn, stage), turn->rings.moved, &turn->rings.first, i, j);
  } else {
    sweep_stage(turn, plain(stage), sweep_in(turn, stage), turn->rings.first.out,
                &turn->rings.second, i, j);
  }
}

// Applies the wall rules to those of a stage's fields whose ghosts are read.
TERCET_INLINE void reflect_stage(Team team, const Turn* turn, int stage) {
  if (stage == NO_STAGE) return;
  const StepRings* rings = &turn->rings;
  const Grid grid = turn->grid;
  const Box box = box_of(turn, stage);
  const int j = row_of(turn, stage), kind = stage_kind(plain(stage), sweep_in(turn, stage));
  const StateRings state = stage < CELL_FLUX ? rings->moved : rings->first.out;
  if (stage == PREDICT) reflect_ring(team, rings->pressure, kind, grid, box, j);
  if (stage == X_VOLUME_FLUX) reflect_ring(team, rings->x_flux, kind, grid, box, j);
  if (stage == Y_VOLUME_FLUX) reflect_ring(team, rings->y_flux, kind, grid, box, j);
  if (stage == CELL_FLUX) reflect_ring(team, rings->first.mass_flux, kind, grid, box, j);
  if (stage == SECOND + CELL_FLUX) reflect_ring(team, rings->second.mass_flux, kind, grid, box, j);
  if (stage == SECOND + CELL_UPDATE)
    reflect_ring(team, rings->second.out.density, kind, grid, box, j);
  if (stage == CORRECT || stage == CELL_UPDATE) {
    reflect_ring(team, state.density, kind, grid, box, j);
    reflect_ring(team, state.energy, kind, grid, box, j);
  }
  if (stage == ACCELERATE || stage == VELOCITY_UPDATE) {
    reflect_ring(team, state.xvel, X_VELOCITY, grid, box, j);
    reflect_ring(team, state.yvel, Y_VELOCITY, grid, box, j);
  }
}

// A row that is not due is empty. An `if` around the loop makes PoCL's compiler abort, or run for
// many minutes, once a team has many lanes.
TERCET_INLINE void run_alone(Team team, const Turn* turn, int stage) {
  const Box box = box_of(turn, stage);
  const int end = is_due(turn, stage) ? box.i1 : box.i0 & -TERCET_PACK_WIDTH;
  TERCET_FOR_PACKS(team, i, box.i0, end) make_point(turn, stage, i);
  reflect_stage(team, turn, stage);
  team_barrier(team);
}

#if TERCET_PACK_WIDTH == 1

// `offset` is 0 for the first sweep, and SECOND for the other.
TERCET_INLINE void run_sweep(Team team, const Turn* turn, int offset) {
  run_alone(team, turn, offset + CELL_FLUX);
  run_alone(team, turn, offset + CELL_UPDATE);
  run_alone(team, turn, offset + NODE_MASS);
  run_alone(team, turn, offset + MOMENTUM_FLUX);
  run_alone(team, turn, offset + VELOCITY_UPDATE);
}

// No barrier lies in a conditional, which PoCL compiles by copying code.
TERCET_INLINE void take_turn(Team team, const Turn* turn) {
  run_alone(team, turn, PREDICT);
  run_alone(team, turn, ACCELERATE);
  run_alone(team, turn, X_VOLUME_FLUX);
  run_alone(team, turn, Y_VOLUME_FLUX);
  run_alone(team, turn, CORRECT);
  run_sweep(team, turn, 0);
  run_sweep(team, turn, SECOND);
}

#else

// Widens a span of columns to take in a stage's.
TERCET_INLINE Margin with_columns(Margin span, const Turn* turn, int stage) {
  if (stage == NO_STAGE) return span;
  const Box box = box_of(turn, stage);
  return margin_of(smaller(span.low, box.i0), larger(span.high, box.i1));
}

// Runs up to four stages in order. One lane takes them in a single loop over the columns, so that a
// value passes from one to the next while it is at hand, and one stage's arithmetic overlaps
// another's division. Of a row that is made in the same loop, a stage may therefore read only its
// own column, and no ghost.
TERCET_INLINE void run_together(Team team, const Turn* turn, int a, int b, int c, int d) {
  Margin span = margin_of(box_of(turn, a).i0, box_of(turn, a).i1);
  span = with_columns(with_columns(with_columns(span, turn, b), turn, c), turn, d);
  // If any is due, all run. Those that are not due make values that nothing reads.
  if (is_due(turn, a) || is_due(turn, b) || is_due(turn, c) || is_due(turn, d)) {
    TERCET_FOR_PACKS(team, i, span.low, span.high) {
      make_point(turn, a, i);
      make_point(turn, b, i);
      make_point(turn, c, i);
      make_point(turn, d, i);
    }
  }
  reflect_stage(team, turn, a);
  reflect_stage(team, turn, b);
  reflect_stage(team, turn, c);
  reflect_stage(team, turn, d);
}

TERCET_INLINE void take_turn(Team team, const Turn* turn) {
  const int none = NO_STAGE;
  run_alone(team, turn, PREDICT);
  run_together(team, turn, ACCELERATE, X_VOLUME_FLUX, none, none);
  run_together(team, turn, Y_VOLUME_FLUX, CORRECT, none, none);
  if (turn->first_axis == AXIS_X) {
    run_alone(team, turn, CELL_FLUX);
    run_together(team, turn, CELL_UPDATE, NODE_MASS, none, none);
    run_alone(team, turn, MOMENTUM_FLUX);
    run_together(team, turn, VELOCITY_UPDATE, SECOND + CELL_FLUX, SECOND + CELL_UPDATE, none);
    run_together(team, turn, SECOND + NODE_MASS, SECOND + MOMENTUM_FLUX, SECOND + VELOCITY_UPDATE,
                 none);
  } else {
    run_together(team, turn, CELL_FLUX, CELL_UPDATE, none, none);
    run_together(team, turn, NODE_MASS, MOMENTUM_FLUX, VELOCITY_UPDATE, none);
    run_alone(team, turn, SECOND + CELL_FLUX);
    run_together(team, turn, SECOND + CELL_UPDATE, SECOND + NODE_MASS, none, none);
    run_alone(team, turn, SECOND + MOMENTUM_FLUX);
    run_alone(team, turn, SECOND + VELOCITY_UPDATE);
  }
}

#endif

// Steps one tile. Scratch holds ring_rows() rows of `pitch` values, and SLIDE_ROWS more if they
// slide. They start `apron` columns to the left of the tile.
TERCET_INLINE void march(Team team, Grid grid, TERCET_IN(Box) tiles, int apron, int pitch,
                         int first_axis, double dt, State old, NewState next) {
  Turn turn;
  turn.grid = grid;
  turn.tile = tiles[team_index(team)];
  turn.first_axis = first_axis;
  turn.dt = dt;
  turn.old = old;
  turn.next = next;
  const int first_row = box_of(&turn, PREDICT).j0;
  const int end_row = box_of(&turn, SECOND + VELOCITY_UPDATE).j1 + LAST_LAG;
  for (int row = first_row; row < end_row; ++row) {
    // Read anew on each turn, or nvcc keeps every stage's bounds in registers and spills.
    turn.tile = tiles[team_index(team)];
    turn.row = row;
    const int slid = (row - first_row) % SLIDE_ROWS;
    Ring unused = {team_scratch(team),
                   turn.tile.i0 - apron,
                   RINGS_SLIDE ? SLIDING_PITCH : pitch,
                   0,
                   0,
                   row,
                   slid};
    take_step(&unused, first_axis, &turn.rings);
    if (RINGS_SLIDE && slid == 0 && row > first_row) slide_back(team, unused.depth, pitch);
    take_turn(team, &turn);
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
TERCET_FLOPS(step_xy, STEP_FLOPS + PRESSURE_FLOPS + (many_lanes ? VISCOSITY_FLOPS : 0))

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
TERCET_FLOPS(step_yx, STEP_FLOPS + PRESSURE_FLOPS + (many_lanes ? VISCOSITY_FLOPS : 0))

TERCET_KERNELS_END
