// The start of an iteration of conjugate gradients, on one group of elements.
#pragma once

#include "kernels/bdf/cg_state.h"
#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// solution += alpha direction, and then direction = z + beta direction, for the components
// [first, end). z is the preconditioned residual.
TERCET_INLINE void turn_direction(Team team, Layout layout, CgState state, int first, int end,
                                  TERCET_IN(double) z, TERCET_INOUT(double) direction,
                                  TERCET_INOUT(double) solution) {
  if (state.has_direction != 0) return;
  BDF_FOR_POINTS(team, layout, point) {
    for (Index at = point + first * layout.stride; at < end * layout.stride; at += layout.stride) {
      Pack turned = load_pack(z, at);
      if (state.iterations > 0) {
        const Pack last = load_pack(direction, at);
        store_pack(solution, at, fma(splat(state.alpha), last, load_pack(solution, at)));
        turned = fma(splat(state.beta), last, turned);
      }
      store_pack(direction, at, turned);
    }
  }
}

TERCET_KERNELS_END
