// The fused schedule: a whole step in one kernel, which touches memory only for the state.
// Devices with shuffles take the step from fused_warps.h.
//
// A team marches up its tile. On each turn every stage makes one row, a fixed number of rows (its
// lag) behind the first stage, and keeps it in a ring until the last reader has passed.
#pragma once

#include "kernels/hydro/ring_layout.h"  // defines Plane for stencils.h
#include "kernels/hydro/stencils.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// Here the stages of a whole step are numbered in order: those of stages.h up to the end of the
// first sweep, and then SECOND + stage for each later one.
enum { SECOND = VELOCITY_UPDATE + 1 - CELL_FLUX, LAST = SECOND + SURVEY, NO_STAGE = -1 };

enum { ROWS_AHEAD = 2 };  // how far ahead of the first stage memory is fetched

typedef struct {
  Grid grid;
  Factors factors;
  Box tile;
  int first_axis, row;
  bool streams;  // whether the new state is stored past the caches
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

TERCET_INLINE void set_cell(StateRings out, int i, int j, Cell cell) {
  set(out.density, i, j, cell.density);
  set(out.energy, i, j, cell.energy);
}

TERCET_INLINE void set_node(StateRings out, int i, int j, Node node, bool with_mass) {
  set(out.xvel, i, j, node.velocity.x);
  set(out.yvel, i, j, node.velocity.y);
  if (with_mass) set(out.node_mass, i, j, node.mass);
}

TERCET_INLINE void lagrangian_stage(const Turn* turn, int stage, int i, int j) {
  const StepRings* rings = &turn->rings;
  const StateRings out = rings->moved;
  const State old = turn->old;
  const Factors k = turn->factors;
  if (stage == PREDICT) {
    set(rings->pressure, i, j, predict_at(k, old, i, j));
  } else if (stage == ACCELERATE) {
    set_node(out, i, j, accelerate_at(k, old.density, old.xvel, old.yvel, rings->pressure, i, j),
             true);
  } else if (stage == X_VOLUME_FLUX) {
    set(rings->x_flux, i, j, volume_flux_at(k, AXIS_X, old.xvel, out.xvel, i, j));
  } else if (stage == Y_VOLUME_FLUX) {
    set(rings->y_flux, i, j, volume_flux_at(k, AXIS_Y, old.yvel, out.yvel, i, j));
  } else {
    set_cell(
        out, i, j,
        correct_at(old.density, old.energy, rings->pressure, rings->x_flux, rings->y_flux, i, j));
  }
}

// A cell's mass before a sweep.
TERCET_INLINE Pack mass_at(const Turn* turn, Sweep sweep, int i, int j) {
  return sweep.first ? at(turn->old.density, i, j) : get(turn->rings.first.out.mass, i, j);
}

TERCET_INLINE void sweep_stage(const Turn* turn, int stage, Sweep sweep, StateRings in,
                               const SweepRings* own, int i, int j) {
  const VolumeFluxes x_fluxes = {turn->rings.x_flux, turn->rings.y_flux};
  const VolumeFluxes y_fluxes = {turn->rings.y_flux, turn->rings.x_flux};
  const VolumeFluxes fluxes = sweep.axis == AXIS_X ? x_fluxes : y_fluxes;
  const int nx = turn->grid.nx, ny = turn->grid.ny;
  if (stage == CELL_FLUX) {
    const bool is_x = sweep.axis == AXIS_X;
    Pair masses = {mass_at(turn, sweep, is_x ? i - 1 : i, is_x ? j : j - 1),
                   mass_at(turn, sweep, i, j)};
    if (meets_walls(sweep.axis, nx, ny, i, j))
      masses = with_ghost_masses(sweep, fluxes, in.density, masses, nx, ny, i, j, i, j);
    const Thermal flux = cell_flux_at(sweep, fluxes.along, in.density, in.energy, masses, i, j);
    set(own->mass_flux, i, j, flux.mass);
    set(own->energy_flux, i, j, flux.energy);
  } else if (stage == CELL_UPDATE) {
    const Cell cell = cell_update_at(sweep, fluxes.across, mass_at(turn, sweep, i, j),
                                     get(in.energy, i, j), own->mass_flux, own->energy_flux, i, j);
    if (sweep.first) {
      set(own->out.mass, i, j, cell.mass);
      set_cell(own->out, i, j, cell);
    } else {
      set(own->out.density, i, j, cell.density);
      set(own->out.energy, i, j, cell.energy);
      set(turn->rings.heat, i, j, cell.density * cell.energy);
    }
  } else if (stage == NODE_MASS) {
    set(in.node_mass, i, j,
        with_wall_masses(sweep, fluxes.across, own->out.density, own->mass_flux,
                         get(in.node_mass, i, j), nx, ny, i, j, i, j));
  } else if (stage == MOMENTUM_FLUX) {
    const Link link = momentum_flux_at(sweep, own->mass_flux, in.node_mass, in.xvel, in.yvel, i, j);
    set(own->node_flux, i, j, link.mass);
    set(own->x_momentum_flux, i, j, link.momentum.x);
    set(own->y_momentum_flux, i, j, link.momentum.y);
  } else {
    const Node node = velocity_update_at(sweep, in.node_mass, own->node_flux, own->x_momentum_flux,
                                         own->y_momentum_flux, in.xvel, in.yvel, i, j);
    set_node(own->out, i, j, node, sweep.first);
  }
}

// Whether a stage has a row to make in this turn.
TERCET_INLINE bool is_due(const Turn* turn, int stage) {
  if (stage == NO_STAGE) return false;
  const Box box = box_of(turn, stage);
  return row_of(turn, stage) >= box.j0 && row_of(turn, stage) < box.j1;
}

// Prefetches a later row. With one lane, five stages each fetch one array, which spreads the
// requests over the turn. Many lanes fetch all in the first stage.
TERCET_INLINE void fetch_for_later(const Turn* turn, int stage, int i) {
  const int ahead = smaller(turn->row + ROWS_AHEAD, box_of(turn, PREDICT).j1);
  if (TERCET_PACK_WIDTH == 1) {
    if (stage == PREDICT) fetch_state(turn->old, i, ahead);
    return;
  }
  const Index read = element(turn->grid, i, ahead);
  if (stage == PREDICT) fetch_ahead(turn->old.xvel.values, read);
  if (stage == CELL_FLUX) fetch_ahead(turn->old.yvel.values, read);
  if (stage == MOMENTUM_FLUX) fetch_ahead(turn->old.density.values, read);
  if (stage == SECOND + CELL_FLUX) fetch_ahead(turn->old.energy.values, read);
  if (stage == SECOND + MOMENTUM_FLUX) fetch_ahead(turn->old.viscosity.values, read);
}

TERCET_INLINE void make_at(const Turn* turn, int stage, int i, int j) {
  if (stage < CELL_FLUX) {
    lagrangian_stage(turn, stage, i, j);
  } else if (stage <= VELOCITY_UPDATE) {
    sweep_stage(turn, stage, sweep_in(turn, stage), turn->rings.moved, &turn->rings.first, i, j);
  } else {
    sweep_stage(turn, plain(stage), sweep_in(turn, stage), turn->rings.first.out,
                &turn->rings.second, i, j);
  }
}

TERCET_INLINE void make_point(const Turn* turn, int stage, int i) {
  if (stage == NO_STAGE) return;
  fetch_for_later(turn, stage, i);
  make_at(turn, stage, i, row_of(turn, stage));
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
  if (stage == SECOND + CELL_UPDATE) {
    reflect_ring(team, rings->second.out.density, kind, grid, box, j);
    reflect_ring(team, rings->heat, kind, grid, box, j);
  }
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
TERCET_INLINE int end_of_row(Box box, bool is_made) {
  return is_made ? box.i1 : box.i0 & -TERCET_PACK_WIDTH;
}

TERCET_INLINE void run_alone(Team team, const Turn* turn, int stage) {
  const Box box = box_of(turn, stage);
  const int end = end_of_row(box, is_due(turn, stage));
  TERCET_FOR_PACKS(team, i, box.i0, end) make_point(turn, stage, i);
  reflect_stage(team, turn, stage);
  team_barrier(team);
}

// The stage NODE_MASS, at the vertices on and past walls alone. `offset` is 0 for the first sweep,
// and SECOND for the other.
TERCET_INLINE void weigh_walls(Team team, const Turn* turn, int offset) {
  const int stage = offset + NODE_MASS, j = row_of(turn, stage);
  const int nx = turn->grid.nx, ny = turn->grid.ny;
  const Box box = box_of(turn, stage);
  const int end = end_of_row(box, is_due(turn, stage));
  TERCET_FOR_PACKS(team, i, box.i0, end) {
    if (meets_walls(AXIS_Y, nx, ny, i, j) || meets_walls(AXIS_X, nx, ny, i, j)) {
      make_at(turn, stage, i, j);
    } else if (TERCET_PACK_WIDTH > 1) {
      i = (nx & -TERCET_PACK_WIDTH) - TERCET_PACK_WIDTH;  // on to the high wall
    }
  }
  // The link from below the low wall needs ghosts of row 2, which did not exist in its own turn.
  if (sweep_in(turn, stage).axis == AXIS_Y) {
    TERCET_FOR_PACKS(team, i, box.i0, end_of_row(box, j == 1 && box.j0 < 0)) {
      make_at(turn, stage, i, j - 2);
      make_at(turn, offset + MOMENTUM_FLUX, i, j - 2);
    }
  }
  team_barrier(team);
}

TERCET_INLINE void keep(const Turn* turn, TERCET_OUT(Real) values, Index start, Pack pack) {
  if (turn->streams) {
    stream_pack(values, start, pack);
  } else {
    store_pack(values, start, pack);
  }
}

// Stores a row of the new state with its viscosity, and folds its limits into `largest`.
TERCET_INLINE Pack survey(Team team, const Turn* turn, Pack largest) {
  const StateRings state = turn->rings.second.out;
  const NewState next = turn->next;
  const Grid grid = turn->grid;
  const Box box = box_of(turn, LAST);
  const int j = row_of(turn, LAST), end = end_of_row(box, is_due(turn, LAST));
  Box cells = turn->tile;
  if (j == grid.ny) cells.i1 = cells.i0;
  TERCET_FOR_PACKS(team, i, box.i0, end) {
    const Thermal cell = {get(state.density, i, j), get(state.energy, i, j)};
    const Quad u = corners_at(state.xvel, i, j), v = corners_at(state.yvel, i, j);
    const Pack viscosity = viscosity_at(turn->factors, turn->rings.heat, u, v, i, j);
    const Index start = pack_start(grid, i, j);
    keep(turn, next.density, start, cell.mass);
    keep(turn, next.energy, start, cell.energy);
    keep(turn, next.xvel, start, u.lower_left);
    keep(turn, next.yvel, start, v.lower_left);
    keep(turn, next.viscosity, start, viscosity);
    largest = running_max(
        largest,
        squared_step_rate(turn->factors, checked_energy(turn->factors, cell), viscosity, u, v),
        cells, i);
  }
  team_barrier(team);
  return largest;
}

#if TERCET_PACK_WIDTH == 1

TERCET_INLINE void run_sweep(Team team, const Turn* turn, int offset) {
  run_alone(team, turn, offset + CELL_FLUX);
  run_alone(team, turn, offset + CELL_UPDATE);
  weigh_walls(team, turn, offset);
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

// Runs two or three stages in order. One lane takes them in a single loop over the columns, so that
// a value passes from one to the next while it is at hand, and one stage's arithmetic overlaps
// another's division. Of a row that is made in the same loop, a stage may therefore read only its
// own column, and no ghost.
TERCET_INLINE void run_together(Team team, const Turn* turn, int a, int b, int c) {
  Margin span = margin_of(box_of(turn, a).i0, box_of(turn, a).i1);
  span = with_columns(with_columns(span, turn, b), turn, c);
  // If any is due, all run. Those that are not due make values that nothing reads.
  if (is_due(turn, a) || is_due(turn, b) || is_due(turn, c)) {
    TERCET_FOR_PACKS(team, i, span.low, span.high) {
      make_point(turn, a, i);
      make_point(turn, b, i);
      make_point(turn, c, i);
    }
  }
  reflect_stage(team, turn, a);
  reflect_stage(team, turn, b);
  reflect_stage(team, turn, c);
}

TERCET_INLINE void take_turn(Team team, const Turn* turn) {
  run_alone(team, turn, PREDICT);
  run_together(team, turn, ACCELERATE, X_VOLUME_FLUX, NO_STAGE);
  run_together(team, turn, Y_VOLUME_FLUX, CORRECT, NO_STAGE);
  if (turn->first_axis == AXIS_X) {
    run_alone(team, turn, CELL_FLUX);
    weigh_walls(team, turn, 0);
    run_together(team, turn, CELL_UPDATE, MOMENTUM_FLUX, NO_STAGE);
    run_together(team, turn, VELOCITY_UPDATE, SECOND + CELL_FLUX, SECOND + CELL_UPDATE);
    weigh_walls(team, turn, SECOND);
    run_together(team, turn, SECOND + MOMENTUM_FLUX, SECOND + VELOCITY_UPDATE, NO_STAGE);
  } else {
    run_together(team, turn, CELL_FLUX, CELL_UPDATE, NO_STAGE);
    weigh_walls(team, turn, 0);
    run_together(team, turn, MOMENTUM_FLUX, VELOCITY_UPDATE, NO_STAGE);
    run_alone(team, turn, SECOND + CELL_FLUX);
    weigh_walls(team, turn, SECOND);
    run_together(team, turn, SECOND + CELL_UPDATE, SECOND + MOMENTUM_FLUX, NO_STAGE);
    run_alone(team, turn, SECOND + VELOCITY_UPDATE);
  }
}

#endif

// Steps one tile.
TERCET_INLINE void march(Team team, TERCET_IN(Box) tiles, Grid grid, RingPlan plan, int first_axis,
                         Factors k, OldState old, NewState next,
                         TERCET_PARTIALS(double) team_rates) {
  Turn turn;
  turn.grid = grid;
  turn.factors = k;
  turn.tile = tiles[team_index(team)];
  turn.first_axis = first_axis;
  turn.streams = plan.streams != 0;
  turn.old = state_of(grid, old);
  turn.next = next;
  Pack largest = splat(0.0);
  const int first_row = box_of(&turn, PREDICT).j0;
  const int end_row = box_of(&turn, LAST).j1 + SURVEY_LAG;
  for (int row = first_row; row < end_row; ++row) {
    // Read anew on each turn, or nvcc keeps every stage's bounds in registers and spills.
    turn.tile = tiles[team_index(team)];
    turn.row = row;
    const int slid = (row - first_row) % SLIDE_ROWS;
    Ring unused = {team_scratch(team),
                   (turn.tile.i0 & -TERCET_PACK_WIDTH) - plan.apron,
                   RINGS_SLIDE ? SLIDING_PITCH : plan.pitch,
                   0,
                   0,
                   row,
                   slid};
    take_step(&unused, first_axis, &turn.rings);
    if (RINGS_SLIDE && slid == 0 && row > first_row) slide_back(team, unused.depth, plan.pitch);
    take_turn(team, &turn);
    largest = survey(team, &turn, largest);
  }
  finish_streams();
  store_team_max(team, largest, team_rates, 0);
}

// An odd step: the x sweep comes first.
TERCET_KERNEL step_xy(Team team, TERCET_IN(Box) tiles, Grid grid, RingPlan plan, Factors k,
                      OldState old, NewState next, TERCET_PARTIALS(double) team_rates) {
  march(team, tiles, grid, plan, AXIS_X, k, old, next, team_rates);
}
TERCET_FLOPS(step_xy, STEP_FLOPS + (many_lanes ? 4 * SIGN_FLOPS : 0))

// An even step: the y sweep comes first.
TERCET_KERNEL step_yx(Team team, TERCET_IN(Box) tiles, Grid grid, RingPlan plan, Factors k,
                      OldState old, NewState next, TERCET_PARTIALS(double) team_rates) {
  march(team, tiles, grid, plan, AXIS_Y, k, old, next, team_rates);
}
TERCET_FLOPS(step_yx, STEP_FLOPS + (many_lanes ? 4 * SIGN_FLOPS : 0))

TERCET_KERNELS_END
