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

// For a rank without stacks.
TERCET_KERNEL schwarz_direction(Team team, Layout layout, SchwarzSolve op) {
  const Index start = group_start(layout, team_index(team));
  load_extended(team, start, op);
  transform_along(team, 0, THERE);
  transform_along(team, 1, THERE);
  transform_along(team, 2, THERE_AND_BACK);
  transform_along(team, 1, BACK);
  transform_along(team, 0, BACK);
  store_directions(team, start, op);
}
TERCET_FLOPS(schwarz_direction, 2 + (double)BDF_SCHWARZ_FLOPS / (NODES * FACE))

// With stacks there are three launches: this, solve_joints() and stacked_direction(). An element
// outside the stacks gets the bits of schwarz_direction().
TERCET_KERNEL condense_stacks(Team team, Layout layout, SchwarzSolve op) {
  load_extended(team, group_start(layout, team_index(team)), op);
  TERCET_ROLLED
  for (int a = 0; a < 3; ++a) transform_along(team, a, THERE);
  divide_modes(team, extended_cube(), op);
  condense_modes(team, extended_cube(), op);
}
TERCET_FLOPS(condense_stacks, (double)((6 * WIDE + 3) * WIDE * WIDE * WIDE) / (NODES * FACE))

TERCET_KERNEL stacked_direction(Team team, Layout layout, SchwarzSolve op) {
  load_modes(team, op);
  expand_modes(team, extended_cube(), op);
  TERCET_ROLLED
  for (int a = 2; a >= 0; --a) transform_along(team, a, BACK);
  store_directions(team, group_start(layout, team_index(team)), op);
}
TERCET_FLOPS(stacked_direction,
             2 + (double)(BDF_SCHWARZ_FLOPS - (6 * WIDE - 7) * WIDE * WIDE * WIDE) / (NODES * FACE))

TERCET_KERNEL smoothing_step(Team team, Layout layout,
                             TERCET_TABLE(BDF_DERIVATIVE_SLOTS* BDF_SLOT(NODES)) basis,
                             HelmholtzTerms minus_a, SmoothingStep step) {
  const Index start = group_start(layout, team_index(team));
  TERCET_FOR_EACH(team, line, 0, FACE) {
    // All loads come before any store, so that a GPU waits for them once.
    StepValues values[NODES];
    BDF_UNROLLED(k, NODES) values[k] = load_step(step, field_point(start, k, line));
    BDF_UNROLLED(k, NODES) advance_solution(step, field_point(start, k, line), values[k]);
  }
  team_array_barrier(team);
  minus_a.components = 1;  // as the host gives them, but known to the compiler
  minus_a.h2 = 0;
  apply_helmholtz(team, layout, basis, minus_a, ADD, team_index(team), 0, step.direction,
                  step.residual);
  if (step.has_mask == 0) return;
  TERCET_FOR_EACH(team, line, 0, FACE) {
    BDF_UNROLLED(k, NODES) mask_residual(step, field_point(start, k, line));
  }
}
TERCET_FLOPS(smoothing_step, 6 * BDF_DERIVATIVE_FLOPS + 23)

TERCET_KERNELS_END
