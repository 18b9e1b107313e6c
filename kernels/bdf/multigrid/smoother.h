// One level's smoother, built once for each degree. A team has one group of
// elements. `weights` are 1 over a node's number of copies, and 0 where it is masked.
#pragma once

#include "kernels/bdf/helmholtz.h"
#include "kernels/bdf/multigrid/direction.h"
#include "kernels/bdf/multigrid/schwarz.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Chebyshev's next direction (see direction.h) from each element's own Schwarz solve. The caller
// must still sum it over a node's copies and multiply it by the weights.
TERCET_KERNEL schwarz_direction(Team team, Layout layout, Real keep, Real gain,
                                TERCET_IN(Real) modes, TERCET_IN(Layer) layers,
                                TERCET_IN(Real) residual, TERCET_IN(Real) solution,
                                TERCET_INOUT(Real) direction) {
  const Index start = group_start(layout, team_index(team));
  solve_extended(team, start, modes, layers, residual);
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[NODES];
    read_line(team, own_point(line), WIDE_PLANE, NODES, x);
    BDF_UNROLLED(k, NODES) {
      store_direction(field_point(start, k, line), keep, gain, x[k], solution, direction);
    }
  }
}
TERCET_FLOPS(schwarz_direction, 2 + (double)BDF_SCHWARZ_FLOPS / (NODES * FACE))

// solution += direction and residual -= A direction, which leaves the residual unassembled. If a
// flag says that the direction or residual has been summed over copies, it is first multiplied by
// the weights.
TERCET_KERNEL smoothing_step(Team team, Layout layout, int is_first, int is_direction_summed,
                             int is_residual_summed, int has_mask,
                             TERCET_TABLE(BDF_DERIVATIVE_SLOTS* BDF_SLOT(NODES)) basis,
                             TERCET_IN(Real) stiffness, TERCET_IN(Real) weights,
                             TERCET_INOUT(Real) direction, TERCET_INOUT(Real) solution,
                             TERCET_INOUT(Real) residual) {
  const Index start = group_start(layout, team_index(team));
  TERCET_FOR_EACH(team, line, 0, FACE) {
    // All loads come before any store, so that a GPU waits for them once.
    Pack w[NODES], d[NODES], x[NODES], r[NODES];
    BDF_UNROLLED(k, NODES) {
      const Index at = field_point(start, k, line);
      w[k] = load_pack(weights, at);
      d[k] = load_pack(direction, at);
      x[k] = is_first != 0 ? splat(0) : load_pack(solution, at);
      r[k] = load_pack(residual, at);
    }
    BDF_UNROLLED(k, NODES) {
      const Index at = field_point(start, k, line);
      if (is_direction_summed != 0) store_pack(direction, at, d[k] *= w[k]);
      store_pack(solution, at, x[k] + d[k]);
      if (is_residual_summed != 0) store_pack(residual, at, r[k] * w[k]);
    }
  }
  team_array_barrier(team);
  apply_helmholtz(team, layout, start, 0, 1, -1, 0, true, basis, stiffness, weights, direction,
                  residual);
  if (has_mask == 0) return;
  TERCET_FOR_EACH(team, line, 0, FACE) {
    BDF_UNROLLED(k, NODES) {
      const Index at = field_point(start, k, line);
      store_pack(residual, at,
                 choose(load_pack(weights, at) > splat(0), load_pack(residual, at), splat(0)));
    }
  }
}
TERCET_FLOPS(smoothing_step, 6 * BDF_DERIVATIVE_FLOPS + 23)

TERCET_KERNELS_END
