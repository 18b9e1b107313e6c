// The fused step for devices with shuffles: no scratch and no barriers.
//
// A warp marches up a strip of the mesh, a lane to each column. On each turn every stage makes one
// row, a fixed number of rows (its lag) behind the first stage, and keeps it in a window.
#pragma once

#define HYDRO_ONLY_READS_ARRAYS
#include "kernels/hydro/windows.h"

// After windows.h, which defines Plane.
#include "kernels/hydro/stencils.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

enum {
  APRON = 5,  // columns on each side of a strip that its first stage makes too (see stage_margin)
  ROWS_AHEAD = 2,  // how far ahead of the first stage memory is fetched
  // A multiprocessor holds this many lanes at 168 registers each. To hold more, each could have
  // only 128, and would spill.
  RESIDENT_LANES = 384,
  // A loop for the turns between the walls is 6% faster on NVIDIA's GPUs. On AMD's wider warps
  // it takes up to 53 more registers.
  HAS_INNER_LOOP = TERCET_WARP_WIDTH == 32
};

typedef struct {
  Window mass, density, energy;
  Window node_mass, xvel, yvel;
} StateWindows;

typedef struct {
  Window mass_flux, energy_flux;
  Window node_flux, x_momentum_flux, y_momentum_flux;
  StateWindows out;
} SweepWindows;

typedef struct {
  Window pressure, x_flux, y_flux;
  StateWindows moved;
  SweepWindows first, second;
  Window heat;
  Pack largest_rate;
} StepWindows;

TERCET_INLINE void raise_state(StateWindows* state) {
  raise_window(&state->mass);
  raise_window(&state->density);
  raise_window(&state->energy);
  raise_window(&state->node_mass);
  raise_window(&state->xvel);
  raise_window(&state->yvel);
}

TERCET_INLINE void raise_sweep(SweepWindows* sweep) {
  raise_window(&sweep->mass_flux);
  raise_window(&sweep->energy_flux);
  raise_window(&sweep->node_flux);
  raise_window(&sweep->x_momentum_flux);
  raise_window(&sweep->y_momentum_flux);
  raise_state(&sweep->out);
}

TERCET_INLINE void raise_step(StepWindows* step) {
  raise_window(&step->pressure);
  raise_window(&step->x_flux);
  raise_window(&step->y_flux);
  raise_state(&step->moved);
  raise_sweep(&step->first);
  raise_sweep(&step->second);
  raise_window(&step->heat);
}

TERCET_INLINE void set_cell(StateWindows* out, int j, Cell cell) {
  set(&out->mass, j, cell.mass);
  set(&out->density, j, cell.density);
  set(&out->energy, j, cell.energy);
}

TERCET_INLINE void set_node(StateWindows* out, int j, Node node) {
  set(&out->node_mass, j, node.mass);
  set(&out->xvel, j, node.velocity.x);
  set(&out->yvel, j, node.velocity.y);
}

TERCET_INLINE Ghosts ghosts_for(Sweep sweep, int along, int across) {
  const Ghosts ghosts = {sweep.axis == AXIS_X ? along : across,
                         sweep.axis == AXIS_X ? across : along};
  return ghosts;
}

TERCET_INLINE VolumeFluxes fluxes_for(Sweep sweep, StepWindows* w) {
  const VolumeFluxes fluxes = {sweep.axis == AXIS_X ? &w->x_flux : &w->y_flux,
                               sweep.axis == AXIS_X ? &w->y_flux : &w->x_flux};
  return fluxes;
}

// How many ghosts of the volume flux along `axis` are read. The sweep along that axis reads one
// beyond its walls. Only the first sweep also reads the flux across its own direction.
TERCET_INLINE Ghosts volume_flux_ghosts(int axis, Sweep first) {
  return axis == first.axis ? ghosts_for(first, 1, 0) : ghosts_for(first, GHOST_DEPTH, 1);
}

// One turn of the Lagrangian phase: the turn's row of vertices, and the row of cells below it.
TERCET_INLINE void lagrangian_turn(Place place, Sweep first, Factors k, State old, StepWindows* w) {
  const Ghosts swept = ghosts_for(first, GHOST_DEPTH, 0);
  StateWindows* out = &w->moved;

  set(&w->pressure, 0, predict_at(k, old, 0, 0));
  reflect_window(&w->pressure, CELL_FIELD, ghosts_for(first, 1, 1), place, 0);

  set_node(out, 0, accelerate_at(k, old.density, old.xvel, old.yvel, &w->pressure, 0, 0));
  set(&w->x_flux, -1, volume_flux_at(k, AXIS_X, old.xvel, &out->xvel, 0, -1));
  set(&w->y_flux, 0, volume_flux_at(k, AXIS_Y, old.yvel, &out->yvel, 0, 0));
  set_cell(out, -1,
           correct_at(old.density, old.energy, &w->pressure, &w->x_flux, &w->y_flux, 0, -1));

  reflect_window(&out->xvel, X_VELOCITY, swept, place, 0);
  reflect_window(&out->yvel, Y_VELOCITY, swept, place, 0);
  reflect_window(&w->x_flux, X_FLUX, volume_flux_ghosts(AXIS_X, first), place, -1);
  reflect_window(&w->y_flux, Y_FLUX, volume_flux_ghosts(AXIS_Y, first), place, 0);
  reflect_window(&out->density, CELL_FIELD, swept, place, -1);
  reflect_window(&out->energy, CELL_FIELD, swept, place, -1);
}

// One turn of a sweep's remap of mass and energy.
TERCET_INLINE void cell_turn(Place place, Sweep sweep, VolumeFluxes fluxes, StateWindows* in,
                             SweepWindows* w) {
  const int face = -stage_lag(CELL_FLUX, sweep);
  Pair masses = pair_at(&in->mass, sweep, 0, face, 0);
  if (sweep.axis == AXIS_X ? place.near_x_wall : place.near_y_wall) {
    masses = with_ghost_masses(sweep, fluxes, &in->density, masses, place.nx, place.ny,
                               place.column, place.turn + face, 0, face);
  }
  const Thermal flux =
      cell_flux_at(sweep, fluxes.along, &in->density, &in->energy, masses, 0, face);
  set(&w->mass_flux, face, flux.mass);
  set(&w->energy_flux, face, flux.energy);

  const int j = -stage_lag(CELL_UPDATE, sweep);
  set_cell(&w->out, j,
           cell_update_at(sweep, fluxes.across, get(&in->mass, 0, j), get(&in->energy, 0, j),
                          &w->mass_flux, &w->energy_flux, 0, j));

  reflect_window(&w->mass_flux, stage_kind(CELL_FLUX, sweep), ghosts_for(sweep, GHOST_DEPTH, 1),
                 place, face);
  reflect_window(&w->out.density, CELL_FIELD,
                 ghosts_for(sweep, GHOST_DEPTH, sweep.first ? GHOST_DEPTH : 1), place, j);
  if (sweep.first) {
    reflect_window(&w->out.energy, CELL_FIELD, ghosts_for(sweep, 0, GHOST_DEPTH), place, j);
  }
}

TERCET_INLINE void link_nodes(Sweep sweep, StateWindows* in, SweepWindows* w, int j) {
  const Link link =
      momentum_flux_at(sweep, &w->mass_flux, &in->node_mass, &in->xvel, &in->yvel, 0, j);
  set(&w->node_flux, j, link.mass);
  set(&w->x_momentum_flux, j, link.momentum.x);
  set(&w->y_momentum_flux, j, link.momentum.y);
}

// One turn of a sweep's remap of momentum.
TERCET_INLINE void momentum_turn(Place place, Sweep sweep, Plane across_flux, StateWindows* in,
                                 SweepWindows* w) {
  const int j = -stage_lag(VELOCITY_UPDATE, sweep);
  if (place.near_x_wall || place.near_y_wall) {
    const int row = -stage_lag(NODE_MASS, sweep);
    set(&in->node_mass, row,
        with_wall_masses(sweep, across_flux, &w->out.density, &w->mass_flux,
                         get(&in->node_mass, 0, row), place.nx, place.ny, place.column,
                         place.turn + row, 0, row));
  }
  link_nodes(sweep, in, w, j);
  // The flux from below the low wall needs ghosts of row 2, which did not exist in its own turn.
  // Given `turn + j == 0`, nvcc would index the windows by the turn, and so keep them in memory.
  if (sweep.axis == AXIS_Y && place.near_y_wall && place.turn == VERTEX_LAG) {
    mirror_row(&in->xvel, X_VELOCITY, j);
    mirror_row(&in->yvel, Y_VELOCITY, j);
    mirror_row(across_flux, X_FLUX, j);
    set(&in->node_mass, j - 1,
        weighed_before(sweep, across_flux, &w->out.density, &w->mass_flux, 0, j - 1));
    link_nodes(sweep, in, w, j - 1);
  }
  set_node(&w->out, j,
           velocity_update_at(sweep, &in->node_mass, &w->node_flux, &w->x_momentum_flux,
                              &w->y_momentum_flux, &in->xvel, &in->yvel, 0, j));
  if (sweep.first) {
    reflect_window(&w->out.xvel, X_VELOCITY, ghosts_for(sweep, 0, GHOST_DEPTH), place, j);
    reflect_window(&w->out.yvel, Y_VELOCITY, ghosts_for(sweep, 0, GHOST_DEPTH), place, j);
  }
}

TERCET_INLINE bool holds(Box box, Place place, int j) {
  const int row = place.turn + j;
  return place.column >= box.i0 && place.column < box.i1 && row >= box.j0 && row < box.j1;
}

// One turn of the survey, which stores the rows that are finished in a strip's cells and vertices.
TERCET_INLINE void survey_turn(Place place, Grid grid, Factors k, Box cells, Box vertices,
                               NewState next, StepWindows* w) {
  StateWindows* out = &w->second.out;
  const Thermal cell = {get(&out->density, 0, -CELL_LAG), get(&out->energy, 0, -CELL_LAG)};
  if (holds(cells, place, -CELL_LAG)) {
    put(grid, next.density, place.column, place.turn - CELL_LAG, cell.mass);
    put(grid, next.energy, place.column, place.turn - CELL_LAG, cell.energy);
  }
  if (holds(vertices, place, -VERTEX_LAG)) {
    put(grid, next.xvel, place.column, place.turn - VERTEX_LAG, get(&out->xvel, 0, -VERTEX_LAG));
    put(grid, next.yvel, place.column, place.turn - VERTEX_LAG, get(&out->yvel, 0, -VERTEX_LAG));
  }
  set(&out->energy, -CELL_LAG, checked_energy(k, cell));
  set(&w->heat, -CELL_LAG, cell.mass * cell.energy);
  const Ghosts ghosts = {1, 1};
  reflect_window(&w->heat, CELL_FIELD, ghosts, place, -CELL_LAG);

  const int j = -SURVEY_LAG;
  const Quad u = corners_at(&out->xvel, 0, j), v = corners_at(&out->yvel, 0, j);
  const Pack viscosity = viscosity_at(k, &w->heat, u, v, 0, j);
  const Pack rate = squared_step_rate(k, get(&out->energy, 0, j), viscosity, u, v);
  if (holds(cells, place, j)) {
    put(grid, next.viscosity, place.column, place.turn + j, viscosity);
    w->largest_rate = greater(w->largest_rate, rate);
  }
}

TERCET_INLINE Place place_of(Team team, Grid grid, Box tile, int column, int turn) {
  const bool near_x_wall = tile.i0 < APRON || tile.i1 + APRON > grid.nx;
  const bool near_y_wall = turn <= CELL_LAG + GHOST_DEPTH || turn >= grid.ny;
  const Place place = {warp_lane(team), column, turn, grid.nx, grid.ny, near_x_wall, near_y_wall};
  return place;
}

// Beyond a wall, or beyond the apron of the strip `cells`, a lane's column is clamped so that loads
// stay in bounds. No result depends on those values.
TERCET_INLINE int loaded_column(Box cells, Place place) {
  return larger(smaller(place.column, smaller(cells.i1 + APRON - 1, place.nx)), 0);
}

// The old state, with points counted from the lane's column and the turn's row.
TERCET_INLINE State state_round(Grid grid, OldState old, Box cells, Place place) {
  const int column = loaded_column(cells, place);
  fetch_state(state_of(grid, old), column, smaller(place.turn + ROWS_AHEAD, cells.j1 + APRON));
  return state_of(grid_from(grid, column, smaller(place.turn, place.ny)), old);
}

// The masses that the first sweep starts from are found again from memory, which saves registers.
TERCET_INLINE void recall_masses(Place place, Sweep first, Array old_density, Box cells,
                                 StateWindows* moved) {
  const int j = -stage_lag(CELL_UPDATE, first), vertex_row = -stage_lag(NODE_MASS, first);
  old_density.grid = grid_from(old_density.grid, loaded_column(cells, place), place.turn + j);
  set(&moved->mass, j, at(old_density, 0, 0));
  if (first.axis == AXIS_Y) set(&moved->mass, j + 1, at(old_density, 0, 1));
  set(&moved->node_mass, vertex_row, node_mass_at(old_density, 0, vertex_row - j));
}

// One turn of all stages.
TERCET_INLINE void whole_turn(Place place, Sweep first, Grid grid, Factors k, OldState old,
                              Box cells, Box vertices, NewState next, StepWindows* w) {
  const Sweep second = sweep_of(1 - first.axis, false);
  lagrangian_turn(place, first, k, state_round(grid, old, cells, place), w);
  recall_masses(place, first, array_of(grid, old.density), cells, &w->moved);
  cell_turn(place, first, fluxes_for(first, w), &w->moved, &w->first);
  momentum_turn(place, first, fluxes_for(first, w).across, &w->moved, &w->first);
  cell_turn(place, second, fluxes_for(second, w), &w->first.out, &w->second);
  momentum_turn(place, second, fluxes_for(second, w).across, &w->first.out, &w->second);
  survey_turn(place, grid, k, cells, vertices, next, w);
  raise_step(w);
}

// Steps one tile, which the team's warps cut into strips. Returns the largest squared_step_rate()
// in the lane's column.
TERCET_INLINE Pack march(Team team, Grid grid, Box tile, int first_axis, Factors k, OldState old,
                         NewState next) {
  const Sweep first = sweep_of(first_axis, true);
  const int columns = TERCET_WARP_WIDTH - 2 * APRON;
  const int left = tile.i0 + warp_index(team) * columns;
  const Box cells = {left, smaller(left + columns, tile.i1), tile.j0, tile.j1};
  if (cells.i0 >= cells.i1) return splat(0.0);
  const Box vertices = stage_box(SURVEY, first, grid, cells);
  const int column = left - APRON + warp_lane(team);

  StepWindows w = {{{splat(0.0)}}};
  TERCET_UNROLL
  for (int row = 0; row < WINDOW_ROWS; ++row) raise_step(&w);

  // In the turns below the tile, the later stages would make only rows that nothing reads.
  TERCET_ROLLED
  for (int turn = stage_box(PREDICT, first, grid, cells).j0; turn < cells.j0; ++turn) {
    const Place place = place_of(team, grid, tile, column, turn);
    lagrangian_turn(place, first, k, state_round(grid, old, cells, place), &w);
    if (first_axis == AXIS_X) cell_turn(place, first, fluxes_for(first, &w), &w.moved, &w.first);
    raise_step(&w);
  }

  const int end = vertices.j1 + SURVEY_LAG;
  TERCET_ROLLED
  for (int turn = cells.j0; turn < end;) {
    Place place = place_of(team, grid, tile, column, turn);
    if (place.near_y_wall || !HAS_INNER_LOOP) {
      whole_turn(place, first, grid, k, old, cells, vertices, next, &w);
      ++turn;
      continue;
    }
    // The turns between the low and the high wall have a loop without those walls' branches.
    place.near_y_wall = false;
    TERCET_ROLLED
    for (; turn < smaller(end, grid.ny); place.turn = ++turn)
      whole_turn(place, first, grid, k, old, cells, vertices, next, &w);
  }
  return w.largest_rate;
}

// An odd step: the x sweep comes first.
TERCET_KERNEL_AT(RESIDENT_LANES)
step_xy(Team team, TERCET_IN(Box) tiles, Grid grid, Factors k, OldState old, NewState next,
        Index first_slot, TERCET_PARTIALS(double) team_rates) {
  const Pack rate = march(team, grid, tiles[team_index(team)], AXIS_X, k, old, next);
  store_team_max(team, rate, team_rates, first_slot);
}
TERCET_FLOPS(step_xy, STEP_FLOPS + 4 * SIGN_FLOPS)

// An even step: the y sweep comes first.
TERCET_KERNEL_AT(RESIDENT_LANES)
step_yx(Team team, TERCET_IN(Box) tiles, Grid grid, Factors k, OldState old, NewState next,
        Index first_slot, TERCET_PARTIALS(double) team_rates) {
  const Pack rate = march(team, grid, tiles[team_index(team)], AXIS_Y, k, old, next);
  store_team_max(team, rate, team_rates, first_slot);
}
TERCET_FLOPS(step_yx, STEP_FLOPS + 4 * SIGN_FLOPS)

TERCET_KERNELS_END
