// One level's tuned smoother, built once for each degree. A team has one group of elements.
// multigrid/pointwise.h says what the kernels compute.
#pragma once

#include "kernels/bdf/helmholtz.h"
#include "kernels/bdf/multigrid/schwarz.h"

#if TERCET_PACK_WIDTH == 1
#include "kernels/bdf/operators_lanes.h"
#else
#include "kernels/bdf/operators_packs.h"
#endif

TERCET_KERNELS_BEGIN(tercet::bdf)

TERCET_KERNEL schwarz_direction(Team team, Layout layout, SchwarzSolve op) {
  const Index start = group_start(layout, team_index(team));
  solve_extended(team, start, op.modes, op.layers, op.residual);
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[NODES];
    read_line(team, own_point(line), WIDE_PLANE, NODES, x);
    BDF_UNROLLED(k, NODES) {
      store_direction(field_point(start, k, line), op.keep, op.gain, x[k], op.solution,
                      op.direction);
    }
  }
}
TERCET_FLOPS(schwarz_direction, 2 + (double)BDF_SCHWARZ_FLOPS / (NODES * FACE))

TERCET_KERNEL smoothing_step(Team team, Layout layout,
                             TERCET_TABLE(BDF_DERIVATIVE_SLOTS* BDF_SLOT(NODES)) basis,
                             TERCET_IN(Real) stiffness, SmoothingStep step) {
  const Index start = group_start(layout, team_index(team));
  TERCET_FOR_EACH(team, line, 0, FACE) {
    // All loads come before any store, so that a GPU waits for them once.
    StepValues values[NODES];
    BDF_UNROLLED(k, NODES) values[k] = load_step(step, field_point(start, k, line));
    BDF_UNROLLED(k, NODES) advance_solution(step, field_point(start, k, line), values[k]);
  }
  team_array_barrier(team);
  const HelmholtzTerms minus_a = {.components = 1, .h1 = -1, .h2 = 0, .stiffness = stiffness};
  apply_helmholtz(team, layout, basis, minus_a, ADD, start, 0, step.direction, step.residual);
  if (step.has_mask == 0) return;
  TERCET_FOR_EACH(team, line, 0, FACE) {
    BDF_UNROLLED(k, NODES) mask_residual(step, field_point(start, k, line));
  }
}
TERCET_FLOPS(smoothing_step, 6 * BDF_DERIVATIVE_FLOPS + 23)

TERCET_KERNELS_END
