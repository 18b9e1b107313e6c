// How many rows each field of the ring march must keep.
#pragma once

#include "kernels/hydro/rings.h"
#include "kernels/hydro/stages.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// The lag of the oldest row that a stage reads, if its stencil reaches so far back along the sweep
// and across it.
TERCET_INLINE int read_lag(int stage, Sweep sweep, int along, int across) {
  return stage_lag(stage, sweep) + (sweep.axis == AXIS_Y ? along : across);
}

// The lag of the oldest row of cells or faces with which vertices are weighed. A y sweep makes the
// vertices and links of row -1 late, together with the links of row 0.
TERCET_INLINE int weighing_lag(Sweep sweep) { return read_lag(MOMENTUM_FLUX, sweep, 2, 1); }

// The state between two phases of the step.
typedef struct {
  Ring mass, density, energy;
  Ring node_mass, xvel, yvel;
} StateRings;

typedef struct {
  Ring mass_flux, energy_flux;
  Ring node_flux, x_momentum_flux, y_momentum_flux;
  StateRings out;  // of the second sweep, no masses
} SweepRings;

typedef struct {
  Ring pressure, x_flux, y_flux;
  StateRings moved;  // but the cells' masses, which are the old densities
  SweepRings first, second;
  Ring heat;
} StepRings;

// Takes the rings of the state that the sweep `reader` starts from. Its cells and vertices are made
// at the given lags. The density has an earlier reader too, which needs it until `density_lag`.
TERCET_INLINE void take_state(Ring* unused, int cell_lag, int vertex_lag, int density_lag,
                              Sweep reader, StateRings* rings) {
  const int thermal_lag = read_lag(CELL_FLUX, reader, 2, 0);
  rings->mass =
      reader.first ? *unused : take_rows(unused, cell_lag, stage_lag(CELL_UPDATE, reader));
  rings->density = take_rows(unused, cell_lag, larger(density_lag, thermal_lag));
  rings->energy = take_rows(unused, cell_lag, thermal_lag);
  rings->node_mass = take_rows(unused, vertex_lag, read_lag(MOMENTUM_FLUX, reader, 1, 0));
  rings->xvel = take_rows(unused, vertex_lag, read_lag(MOMENTUM_FLUX, reader, 2, 0));
  rings->yvel = take_rows(unused, vertex_lag, read_lag(MOMENTUM_FLUX, reader, 2, 0));
}

TERCET_INLINE void take_sweep(Ring* unused, Sweep sweep, SweepRings* rings) {
  const int faces = stage_lag(CELL_FLUX, sweep), cells = stage_lag(CELL_UPDATE, sweep);
  const int vertices = stage_lag(VELOCITY_UPDATE, sweep);
  const int links = read_lag(VELOCITY_UPDATE, sweep, 1, 0);
  rings->mass_flux = take_rows(unused, faces, weighing_lag(sweep));
  rings->energy_flux = take_rows(unused, faces, cells);
  rings->node_flux = take_rows(unused, vertices, links);
  rings->x_momentum_flux = take_rows(unused, vertices, links);
  rings->y_momentum_flux = take_rows(unused, vertices, links);
  StateRings* out = &rings->out;
  if (sweep.first) {
    take_state(unused, cells, vertices, weighing_lag(sweep), sweep_of(1 - sweep.axis, false), out);
    return;
  }
  out->mass = out->node_mass = *unused;
  out->density = take_rows(unused, cells, larger(weighing_lag(sweep), SURVEY_LAG));
  out->energy = take_rows(unused, cells, SURVEY_LAG);
  out->xvel = take_rows(unused, vertices, SURVEY_LAG);
  out->yvel = take_rows(unused, vertices, SURVEY_LAG);
}

// The lag of the oldest row that is read of the volume flux along `axis`: by the sweep along that
// axis, and by the first sweep even if it runs across.
TERCET_INLINE int volume_flux_lag(int axis, Sweep first) {
  const int along = read_lag(CELL_FLUX, sweep_of(axis, axis == first.axis), 1, 0);
  return axis == first.axis ? along : larger(along, weighing_lag(first));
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
  rings->heat = take_rows(unused, CELL_LAG, SURVEY_LAG + 1);
}

// The rows that all rings of a step fill.
TERCET_INLINE int ring_rows(Scratch any, int first_axis) {
  Ring unused = {any, 0, 0, 0, 0, 0, 0};
  StepRings rings;
  take_step(&unused, first_axis, &rings);
  return unused.depth;
}

TERCET_KERNELS_END
