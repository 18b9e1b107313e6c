// Chebyshev's next direction, which both smoothers end with.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// direction = keep direction + gain smoothed, plus the solution unless that is empty. `smoothed` is
// S r: the smoother S, Jacobi's or Schwarz's, applied to the residual.
TERCET_INLINE void store_direction(Index at, Real keep, Real gain, Pack smoothed,
                                   TERCET_IN(Real) solution, TERCET_INOUT(Real) direction) {
  Pack sum = gain * smoothed;
  if (keep != 0) sum = fma(splat(keep), load_pack(direction, at), sum);
  store_pack(direction, at, is_given(solution) ? sum + load_pack(solution, at) : sum);
}

TERCET_KERNELS_END
