// The start of an iteration of conjugate gradients, on one group of elements.
#pragma once

#include "kernels/bdf/cg_state.h"
#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// The first two arrays are Jacobi's, and empty with any other preconditioner.
typedef struct {
  TERCET_IN(CgState) state;
  TERCET_IN(Real) scaling;  // [1]; the others have all components
  TERCET_IN(Real) residual;
  TERCET_INOUT(Real) direction;
  TERCET_INOUT(Real) solution;
} CgVectors;

// solution += alpha direction, and then direction = z + beta direction, for the components
// [first, end). The preconditioned residual z is scaling residual, or else `preconditioned`.
TERCET_INLINE void turn_direction(Team team, Layout layout, CgVectors cg, int first, int end,
                                  TERCET_IN(Real) preconditioned) {
  const Real alpha = (Real)cg.state[0].alpha, beta = (Real)cg.state[0].beta;
  const bool has_solution = cg.state[0].has_solution != 0;
  BDF_FOR_POINTS(team, layout, point) {
    for (Index at = point + first * layout.stride; at < end * layout.stride; at += layout.stride) {
      Pack turned = is_given(cg.scaling) ? load_pack(cg.scaling, point) * load_pack(cg.residual, at)
                                         : load_pack(preconditioned, at);
      if (alpha != 0 || beta != 0) {
        const Pack last = load_pack(cg.direction, at);
        const Pack solution = has_solution ? load_pack(cg.solution, at) : splat(0);
        store_pack(cg.solution, at, fma(splat(alpha), last, solution));
        turned = fma(splat(beta), last, turned);
      }
      store_pack(cg.direction, at, turned);
    }
  }
}

TERCET_KERNELS_END
