// When each stage of the ring march runs, and so how many rows each of its fields must keep.
#pragma once

#include "kernels/hydro/rings.h"
#include "kernels/hydro/stages.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// How many rows behind the first stage a stage runs. In a y sweep each waits for the rows above
// that its stencil reads, and for those that the ghosts below the low wall copy. An x sweep waits
// only for row 1 of its mass flux, which ghost row -1 copies; when it comes second, it runs just in
// time for the velocities of the y sweep.
enum { LAST_LAG = 6 };

TERCET_INLINE int stage_lag(int stage, Sweep sweep) {
  if (stage < CELL_FLUX) return stage == X_VOLUME_FLUX || stage == CORRECT ? 1 : 0;
  if (sweep.axis == AXIS_X) return (sweep.first ? 1 : LAST_LAG - 1) + (stage >= NODE_MASS ? 1 : 0);
  if (stage == CELL_FLUX) return 2;
  if (stage == CELL_UPDATE) return 3;
  return stage == NODE_MASS ? LAST_LAG - 1 : LAST_LAG;
}

// The lag of the oldest row that a stage reads, if its stencil reaches so far back along the sweep
// and across it.
TERCET_INLINE int read_lag(int stage, Sweep sweep, int along, int across) {
  return stage_lag(stage, sweep) + (sweep.axis == AXIS_Y ? along : across);
}

// The lag of the oldest row that a sweep reads of each of its inputs, from the stencils of
// stencils.h. A ring must keep its rows that long.
TERCET_INLINE int along_flux_lag(Sweep sweep) {
  return larger(read_lag(CELL_FLUX, sweep, 1, 0), read_lag(CELL_UPDATE, sweep, 0, 0));
}
TERCET_INLINE int thermal_lag(Sweep sweep) {
  return larger(read_lag(CELL_FLUX, sweep, 2, 0), read_lag(CELL_UPDATE, sweep, 0, 0));
}
TERCET_INLINE int node_cells_lag(Sweep sweep) { return read_lag(NODE_MASS, sweep, 1, 1); }
TERCET_INLINE int velocity_lag(Sweep sweep) { return read_lag(MOMENTUM_FLUX, sweep, 1, 0); }

// Density, energy and velocity between two phases of the step.
typedef struct {
  Ring density, energy, xvel, yvel;
} StateRings;

typedef struct {
  Ring mass_flux, energy_flux;
  Ring node_flux, mass_before, mass_after, x_momentum_flux, y_momentum_flux;
  StateRings out;  // of the second sweep, only the density
} SweepRings;

typedef struct {
  Ring pressure, x_flux, y_flux;
  StateRings moved;
  SweepRings first, second;
} StepRings;

// Takes the rings of the state that the sweep `reader` starts from. Its cells and vertices are made
// at the given lags. The density has an earlier reader too, which needs it until `density_lag`.
TERCET_INLINE void take_state(Ring* unused, int cell_lag, int vertex_lag, int density_lag,
                              Sweep reader, StateRings* rings) {
  rings->density = take_rows(unused, cell_lag, larger(density_lag, thermal_lag(reader)));
  rings->energy = take_rows(unused, cell_lag, thermal_lag(reader));
  rings->xvel = take_rows(unused, vertex_lag, velocity_lag(reader));
  rings->yvel = take_rows(unused, vertex_lag, velocity_lag(reader));
}

TERCET_INLINE void take_sweep(Ring* unused, Sweep sweep, SweepRings* rings) {
  const int faces = stage_lag(CELL_FLUX, sweep), cells = stage_lag(CELL_UPDATE, sweep);
  const int nodes = stage_lag(NODE_MASS, sweep), links = stage_lag(MOMENTUM_FLUX, sweep);
  const int vertices = stage_lag(VELOCITY_UPDATE, sweep);
  rings->mass_flux = take_rows(unused, faces, node_cells_lag(sweep));
  rings->energy_flux = take_rows(unused, faces, cells);
  rings->node_flux = take_rows(unused, nodes, links);
  rings->mass_before = take_rows(unused, nodes, vertices);
  rings->mass_after = take_rows(unused, nodes, vertices);
  rings->x_momentum_flux = take_rows(unused, links, read_lag(VELOCITY_UPDATE, sweep, 1, 0));
  rings->y_momentum_flux = take_rows(unused, links, read_lag(VELOCITY_UPDATE, sweep, 1, 0));
  if (sweep.first) {
    take_state(unused, cells, vertices, node_cells_lag(sweep), sweep_of(1 - sweep.axis, false),
               &rings->out);
  } else {
    rings->out.density = take_rows(unused, cells, node_cells_lag(sweep));
    rings->out.energy = rings->out.xvel = rings->out.yvel = *unused;
  }
}

// The lag of the oldest row that is read of the volume flux along `axis`: by the sweep along that
// axis, and by the first sweep even if it runs across.
TERCET_INLINE int volume_flux_lag(int axis, Sweep first) {
  if (axis == first.axis) return along_flux_lag(first);
  return larger(along_flux_lag(sweep_of(axis, false)), node_cells_lag(first));
}

TERCET_INLINE void take_step(Ring* unused, int first_axis, StepRings* rings) {
  const Sweep first = sweep_of(first_axis, true);
  const int cells = stage_lag(CORRECT, first);
  rings->pressure = take_rows(unused, stage_lag(PREDICT, first), cells);
  rings->x_flux =
      take_rows(unused, stage_lag(X_VOLUME_FLUX, first), volume_flux_lag(AXIS_X, first));
  rings->y_flux =
      take_rows(unused, stage_lag(Y_VOLUME_FLUX, first), volume_flux_lag(AXIS_Y, first));
  take_state(unused, cells, stage_lag(ACCELERATE, first), cells, first, &rings->moved);
  take_sweep(unused, first, &rings->first);
  take_sweep(unused, sweep_of(1 - first_axis, false), &rings->second);
}

// The rows that all rings of a step fill.
TERCET_INLINE int ring_rows(Scratch any, int first_axis) {
  Ring unused = {any, 0, 0, 0, 0, 0, 0};
  StepRings rings;
  take_step(&unused, first_axis, &rings);
  return unused.depth;
}

TERCET_KERNELS_END
