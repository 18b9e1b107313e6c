// The stages of a step, and the points at which each must be evaluated.
#pragma once

#include "kernels/hydro/walls.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

enum {
  // The Lagrangian phase
  PREDICT,
  ACCELERATE,
  X_VOLUME_FLUX,
  Y_VOLUME_FLUX,
  CORRECT,
  // Each of the remap's two sweeps
  CELL_FLUX,
  CELL_UPDATE,
  NODE_MASS,
  MOMENTUM_FLUX,
  VELOCITY_UPDATE,
  // The new state's viscosity, and its limit on the next time step
  SURVEY
};

// The floating-point operations of each stage, for one cell. The two sweeps differ, so the counts
// of their stages are means over both.
enum { PREDICT_FLOPS = 19, ACCELERATE_FLOPS = 14, VOLUME_FLUXES_FLOPS = 8, CORRECT_FLOPS = 15 };
enum { CELL_FLUX_FLOPS = 30, CELL_UPDATE_FLOPS = 13 };
enum { MOMENTUM_FLUX_FLOPS = 29, VELOCITY_UPDATE_FLOPS = 13 };
enum { HEAT_FLOPS = 1, VISCOSITY_FLOPS = 42, LIMIT_FLOPS = 12 };
enum { SIGN_FLOPS = 4 };  // that many lanes add to each flux, in add_slope()
enum {
  SURVEY_FLOPS = HEAT_FLOPS + VISCOSITY_FLOPS + LIMIT_FLOPS,
  STEP_FLOPS =
      PREDICT_FLOPS + ACCELERATE_FLOPS + VOLUME_FLUXES_FLOPS + CORRECT_FLOPS +
      2 * (CELL_FLUX_FLOPS + CELL_UPDATE_FLOPS + MOMENTUM_FLUX_FLOPS + VELOCITY_UPDATE_FLOPS) +
      SURVEY_FLOPS
};

// The direction of a sweep, and whether it is the step's first.
typedef struct {
  int axis;
  bool first;
} Sweep;

typedef struct {
  int low, high;
} Margin;

TERCET_INLINE Sweep sweep_of(int axis, bool first) {
  const Sweep sweep = {axis, first};
  return sweep;
}

TERCET_INLINE Margin margin_of(int low, int high) {
  const Margin margin = {low, high};
  return margin;
}

// How many rows behind the first stage a march runs a stage. In a y sweep each waits for the rows
// above that its stencil reads. An x sweep waits only for row 1 of its mass flux, which the first
// ghost row copies.
enum { CELL_LAG = 3, VERTEX_LAG = 4, SURVEY_LAG = 5 };

TERCET_INLINE int stage_lag(int stage, Sweep sweep) {
  if (stage < CELL_FLUX) return stage == X_VOLUME_FLUX || stage == CORRECT ? 1 : 0;
  if (stage == SURVEY) return SURVEY_LAG;
  if (sweep.axis == AXIS_X) return (sweep.first ? 1 : CELL_LAG) + (stage >= NODE_MASS ? 1 : 0);
  if (stage == CELL_FLUX) return CELL_LAG - 1;
  return stage <= NODE_MASS ? CELL_LAG : VERTEX_LAG;
}

// The kind of field that a stage makes (the first, for a stage that makes both velocities). A
// march's survey stores the whole state, and so runs over vertices.
TERCET_INLINE int stage_kind(int stage, Sweep sweep) {
  if (stage == X_VOLUME_FLUX) return X_FLUX;
  if (stage == Y_VOLUME_FLUX) return Y_FLUX;
  if (stage == CELL_FLUX) return sweep.axis == AXIS_X ? X_FLUX : Y_FLUX;
  return stage == PREDICT || stage == CORRECT || stage == CELL_UPDATE ? CELL_FIELD : X_VELOCITY;
}

// How far past a box, along `axis`, later stages read a stage's output when the step is to
// yield the new state on that box.
TERCET_INLINE Margin stage_margin(int stage, Sweep sweep, int axis) {
  if (stage == SURVEY) return margin_of(0, 0);
  if (stage == PREDICT) return margin_of(5, 5);
  if (stage < CELL_FLUX) return margin_of(4, on_walls(stage_kind(stage, sweep), axis) ? 5 : 4);
  if (axis != sweep.axis) {
    if (stage <= CELL_UPDATE) return sweep.first ? margin_of(4, 4) : margin_of(1, 1);
    return sweep.first ? margin_of(2, 3) : margin_of(0, 1);
  }
  if (stage == CELL_FLUX) return margin_of(2, 3);
  if (stage == CELL_UPDATE) return margin_of(2, 2);
  if (stage == NODE_MASS) return margin_of(1, 2);
  return margin_of(stage == MOMENTUM_FLUX ? 1 : 0, 1);
}

// The points [low, high) along one axis at which a stage runs, for the cells [first, end).
TERCET_INLINE Margin stage_span(int stage, Sweep sweep, int axis, int cells, int first, int end) {
  const Margin margin = stage_margin(stage, sweep, axis);
  // Vertex masses and momentum fluxes have no wall rule: their formulas run on past the wall.
  const bool past_wall = axis == sweep.axis && (stage == NODE_MASS || stage == MOMENTUM_FLUX);
  const int lowest = past_wall ? -margin.low : 0;
  const int limit = real_points(stage_kind(stage, sweep), axis, cells) +
                    (past_wall && stage == NODE_MASS ? 1 : 0);
  return margin_of(larger(first - margin.low, lowest), end == cells ? limit : end + margin.high);
}

// The points at which a stage runs, so that the step yields the new state on the cells `box`,
// their lower left vertices, and any of their vertices on the high walls. Each side of the box
// lies on a wall or at least HALO_DEPTH cells from both.
TERCET_INLINE Box stage_box(int stage, Sweep sweep, Grid grid, Box box) {
  const Margin x = stage_span(stage, sweep, AXIS_X, grid.nx, box.i0, box.i1);
  const Margin y = stage_span(stage, sweep, AXIS_Y, grid.ny, box.j0, box.j1);
  const Box points = {x.low, x.high, y.low, y.high};
  return points;
}

TERCET_KERNELS_END
