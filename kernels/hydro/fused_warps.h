// The fused step for devices with shuffles: no scratch and no barriers.
//
// A warp marches up a strip of the mesh, a lane to each column. On each turn every stage makes one
// row, a fixed number of rows (its lag) behind the first stage, and keeps it in a window.
#pragma once

#define HYDRO_IN_REGISTERS
#include "kernels/hydro/windows.h"

// After windows.h, which defines Plane.
#include "kernels/hydro/stencils.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

enum {
  LOW_APRON = 5,   // columns left of a strip that its first stage makes too (see stage_margin)
  HIGH_APRON = 4,  // and right of it
  CELL_LAG = 3,    // the lag of the new density and energy
  VERTEX_LAG = 4,  // and of the new velocities
  ROWS_AHEAD = 2,  // how far ahead of the first stage memory is fetched
  // A multiprocessor holds this many lanes at 168 registers each. To hold more, each could have
  // only 128, and would spill.
  RESIDENT_LANES = 384,
  // A loop for the turns between the walls is 6% faster on NVIDIA's GPUs. On AMD's wider warps
  // it takes up to 53 more registers.
  HAS_INNER_LOOP = TERCET_WARP_WIDTH == 32
};

typedef struct {
  Window density, energy, xvel, yvel;
} StateWindows;

typedef struct {
  Window mass_flux, energy_flux;
  Window node_flux, mass_before, mass_after, x_momentum_flux, y_momentum_flux;
  StateWindows out;
} SweepWindows;

typedef struct {
  Window pressure, x_flux, y_flux;
  StateWindows moved;
  SweepWindows first, second;
} StepWindows;

TERCET_INLINE void raise_state(StateWindows* state) {
  raise_window(&state->density);
  raise_window(&state->energy);
  raise_window(&state->xvel);
  raise_window(&state->yvel);
}

TERCET_INLINE void raise_sweep(SweepWindows* sweep) {
  raise_window(&sweep->mass_flux);
  raise_window(&sweep->energy_flux);
  raise_window(&sweep->node_flux);
  raise_window(&sweep->mass_before);
  raise_window(&sweep->mass_after);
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
TERCET_INLINE void lagrangian_turn(Place place, Sweep first, double dt, State old, StepWindows* w) {
  const Grid grid = old.density.grid;
  const Ghosts swept = ghosts_for(first, GHOST_DEPTH, 0);
  StateWindows* out = &w->moved;

  set(&w->pressure, 0,
      predict_at(grid, old.density, old.xvel, old.yvel, pressure_at(old, 0, 0),
                 viscosity_at(grid, old, 0, 0), dt, 0, 0));
  reflect_window(&w->pressure, CELL_FIELD, ghosts_for(first, 1, 1), place, 0);

  const Vector velocity =
      accelerate_at(grid, old.density, old.xvel, old.yvel, &w->pressure, dt, 0, 0);
  set(&out->xvel, 0, velocity.x);
  set(&out->yvel, 0, velocity.y);
  set(&w->x_flux, -1, volume_flux_at(grid, AXIS_X, old.xvel, &out->xvel, dt, 0, -1));
  set(&w->y_flux, 0, volume_flux_at(grid, AXIS_Y, old.yvel, &out->yvel, dt, 0, 0));
  const Thermal cell =
      correct_at(old.density, old.energy, &w->pressure, &w->x_flux, &w->y_flux, 0, -1);
  set(&out->density, -1, cell.mass);
  set(&out->energy, -1, cell.energy);

  reflect_window(&out->xvel, X_VELOCITY, swept, place, 0);
  reflect_window(&out->yvel, Y_VELOCITY, swept, place, 0);
  reflect_window(&w->x_flux, X_FLUX, volume_flux_ghosts(AXIS_X, first), place, -1);
  reflect_window(&w->y_flux, Y_FLUX, volume_flux_ghosts(AXIS_Y, first), place, 0);
  reflect_window(&out->density, CELL_FIELD, swept, place, -1);
  reflect_window(&out->energy, CELL_FIELD, swept, place, -1);
}

// The lag of a sweep's stages. In a y sweep each waits for the rows above that its stencil reads.
// An x sweep waits only for row 1 of its mass flux, which ghost row -1 copies.
TERCET_INLINE int stage_lag(int stage, Sweep sweep) {
  if (sweep.axis == AXIS_X) return (sweep.first ? 1 : CELL_LAG) + (stage >= NODE_MASS ? 1 : 0);
  if (stage == CELL_FLUX) return CELL_LAG - 1;
  return stage <= NODE_MASS ? CELL_LAG : VERTEX_LAG;
}

// One turn of a sweep's remap of mass and energy.
TERCET_INLINE void cell_turn(Place place, Sweep sweep, VolumeFluxes fluxes, StateWindows* in,
                             SweepWindows* w) {
  const int face = -stage_lag(CELL_FLUX, sweep);
  const Thermal flux = cell_flux_at(sweep, fluxes, &in->density, &in->energy, 0, face);
  set(&w->mass_flux, face, flux.mass);
  set(&w->energy_flux, face, flux.energy);

  const int j = -stage_lag(CELL_UPDATE, sweep);
  const Thermal cell = cell_update_at(sweep, fluxes, &in->density, &in->energy, &w->mass_flux,
                                      &w->energy_flux, 0, j);
  set(&w->out.density, j, cell.mass);
  set(&w->out.energy, j, cell.energy);

  reflect_window(&w->mass_flux, stage_kind(CELL_FLUX, sweep), ghosts_for(sweep, GHOST_DEPTH, 1),
                 place, face);
  reflect_window(&w->out.density, CELL_FIELD,
                 ghosts_for(sweep, GHOST_DEPTH, sweep.first ? GHOST_DEPTH : 1), place, j);
  if (sweep.first) {
    reflect_window(&w->out.energy, CELL_FIELD, ghosts_for(sweep, 0, GHOST_DEPTH), place, j);
  }
}

TERCET_INLINE void weigh_nodes(Sweep sweep, Plane across_flux, SweepWindows* w, int j) {
  const NodeMass node = node_mass_at(sweep, across_flux, &w->out.density, &w->mass_flux, 0, j);
  set(&w->node_flux, j, node.flux);
  set(&w->mass_before, j, node.before);
  set(&w->mass_after, j, node.after);
}

TERCET_INLINE void link_nodes(Sweep sweep, StateWindows* in, SweepWindows* w, int j) {
  const Vector flux =
      momentum_flux_at(sweep, &w->node_flux, &w->mass_before, &in->xvel, &in->yvel, 0, j);
  set(&w->x_momentum_flux, j, flux.x);
  set(&w->y_momentum_flux, j, flux.y);
}

// One turn of a sweep's remap of momentum.
TERCET_INLINE void momentum_turn(Place place, Sweep sweep, Plane across_flux, StateWindows* in,
                                 SweepWindows* w) {
  const int j = -stage_lag(VELOCITY_UPDATE, sweep);
  weigh_nodes(sweep, across_flux, w, -stage_lag(NODE_MASS, sweep));
  link_nodes(sweep, in, w, j);
  // The flux from below the low wall needs ghosts of row 2, which did not exist in its own turn.
  // Given `turn + j == 0`, nvcc would index the windows by the turn, and so keep them in memory.
  if (sweep.axis == AXIS_Y && place.near_y_wall && place.turn == VERTEX_LAG) {
    weigh_nodes(sweep, across_flux, w, j - 1);
    link_nodes(sweep, in, w, j - 1);
  }
  const Vector velocity =
      velocity_update_at(sweep, &w->mass_before, &w->mass_after, &w->x_momentum_flux,
                         &w->y_momentum_flux, &in->xvel, &in->yvel, 0, j);
  set(&w->out.xvel, j, velocity.x);
  set(&w->out.yvel, j, velocity.y);
  if (sweep.first) {
    reflect_window(&w->out.xvel, X_VELOCITY, ghosts_for(sweep, 0, GHOST_DEPTH), place, j);
    reflect_window(&w->out.yvel, Y_VELOCITY, ghosts_for(sweep, 0, GHOST_DEPTH), place, j);
  }
}

// Stores row j of a window if that point is in `box`.
TERCET_INLINE void store_row(Grid grid, TERCET_OUT(double) values, Box box, Place place,
                             Plane plane, int j) {
  const int row = place.turn + j;
  if (place.column >= box.i0 && place.column < box.i1 && row >= box.j0 && row < box.j1) {
    put(grid, values, place.column, row, get(plane, 0, j));
  }
}

TERCET_INLINE Place place_of(Team team, Grid grid, Box tile, int column, int turn) {
  const bool near_x_wall = tile.i0 < LOW_APRON || tile.i1 + HIGH_APRON > grid.nx;
  const bool near_y_wall = turn <= CELL_LAG + GHOST_DEPTH || turn >= grid.ny;
  const Place place = {warp_lane(team), column, turn, grid.nx, grid.ny, near_x_wall, near_y_wall};
  return place;
}

// The old state, with points counted from the lane's column and the turn's row. Beyond a wall, or
// beyond the apron of the strip `cells`, the position is clamped so that loads stay in bounds. No
// result depends on those values.
TERCET_INLINE State state_round(State old, Box cells, Place place) {
  const int last_column = smaller(cells.i1 + HIGH_APRON - 1, place.nx);
  const int column = larger(smaller(place.column, last_column), 0);
  fetch_state(old, column, smaller(place.turn + ROWS_AHEAD, cells.j1 + VERTEX_LAG));
  State near = state_from(old, column, smaller(place.turn, place.ny));
  near.xvel = holding(near.xvel);  // to hold the density too would spill
  near.yvel = holding(near.yvel);
  return near;
}

// One turn of all stages, which stores the rows that it finishes in a strip's cells and vertices.
TERCET_INLINE void whole_turn(Place place, Sweep first, double dt, State old, Box cells,
                              Box vertices, NewState next, StepWindows* w) {
  const Grid grid = old.density.grid;
  const Sweep second = sweep_of(1 - first.axis, false);
  lagrangian_turn(place, first, dt, state_round(old, cells, place), w);
  cell_turn(place, first, fluxes_for(first, w), &w->moved, &w->first);
  momentum_turn(place, first, fluxes_for(first, w).across, &w->moved, &w->first);
  cell_turn(place, second, fluxes_for(second, w), &w->first.out, &w->second);
  momentum_turn(place, second, fluxes_for(second, w).across, &w->first.out, &w->second);
  store_row(grid, next.density, cells, place, &w->second.out.density, -CELL_LAG);
  store_row(grid, next.energy, cells, place, &w->second.out.energy, -CELL_LAG);
  store_row(grid, next.xvel, vertices, place, &w->second.out.xvel, -VERTEX_LAG);
  store_row(grid, next.yvel, vertices, place, &w->second.out.yvel, -VERTEX_LAG);
  raise_step(w);
}

// Steps one tile, which the team's warps cut into strips.
TERCET_INLINE void march(Team team, Grid grid, Box tile, int first_axis, double dt, State old,
                         NewState next) {
  const Sweep first = sweep_of(first_axis, true);
  const int columns = TERCET_WARP_WIDTH - LOW_APRON - HIGH_APRON;
  const int left = tile.i0 + warp_index(team) * columns;
  const Box cells = {left, smaller(left + columns, tile.i1), tile.j0, tile.j1};
  if (cells.i0 >= cells.i1) return;
  const Box vertices = stage_box(VELOCITY_UPDATE, sweep_of(1 - first_axis, false), grid, cells);
  const int column = left - LOW_APRON + warp_lane(team);

  StepWindows w = {{{splat(0.0)}}};
  TERCET_UNROLL
  for (int k = 0; k < WINDOW_ROWS; ++k) raise_step(&w);

  // In the turns below the tile, the later stages would make only rows that nothing reads.
  TERCET_ROLLED
  for (int turn = stage_box(PREDICT, first, grid, cells).j0; turn < cells.j0; ++turn) {
    const Place place = place_of(team, grid, tile, column, turn);
    lagrangian_turn(place, first, dt, state_round(old, cells, place), &w);
    if (first_axis == AXIS_X) cell_turn(place, first, fluxes_for(first, &w), &w.moved, &w.first);
    raise_step(&w);
  }

  const int end = vertices.j1 + VERTEX_LAG;
  TERCET_ROLLED
  for (int turn = cells.j0; turn < end;) {
    Place place = place_of(team, grid, tile, column, turn);
    if (place.near_y_wall || !HAS_INNER_LOOP) {
      whole_turn(place, first, dt, old, cells, vertices, next, &w);
      ++turn;
      continue;
    }
    // The turns between the low and the high wall have a loop without those walls' branches.
    place.near_y_wall = false;
    TERCET_ROLLED
    for (; turn < smaller(end, grid.ny); place.turn = ++turn)
      whole_turn(place, first, dt, old, cells, vertices, next, &w);
  }
}

// An odd step: the x sweep comes first.
TERCET_KERNEL_AT(RESIDENT_LANES)
step_xy(Team team, TERCET_IN(Box) tiles, Grid grid, double dt, TERCET_IN(double) density,
        TERCET_IN(double) energy, TERCET_IN(double) xvel, TERCET_IN(double) yvel,
        TERCET_OUT(double) new_density, TERCET_OUT(double) new_energy, TERCET_OUT(double) new_xvel,
        TERCET_OUT(double) new_yvel) {
  const NewState next = {new_density, new_energy, new_xvel, new_yvel};
  march(team, grid, tiles[team_index(team)], AXIS_X, dt,
        state_of(grid, density, energy, xvel, yvel), next);
}
TERCET_FLOPS(step_xy, STEP_FLOPS + PRESSURE_FLOPS + VISCOSITY_FLOPS)

// An even step: the y sweep comes first.
TERCET_KERNEL_AT(RESIDENT_LANES)
step_yx(Team team, TERCET_IN(Box) tiles, Grid grid, double dt, TERCET_IN(double) density,
        TERCET_IN(double) energy, TERCET_IN(double) xvel, TERCET_IN(double) yvel,
        TERCET_OUT(double) new_density, TERCET_OUT(double) new_energy, TERCET_OUT(double) new_xvel,
        TERCET_OUT(double) new_yvel) {
  const NewState next = {new_density, new_energy, new_xvel, new_yvel};
  march(team, grid, tiles[team_index(team)], AXIS_Y, dt,
        state_of(grid, density, energy, xvel, yvel), next);
}
TERCET_FLOPS(step_yx, STEP_FLOPS + PRESSURE_FLOPS + VISCOSITY_FLOPS)

TERCET_KERNELS_END
