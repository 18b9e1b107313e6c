// The formulas of the BDF and EXT updates, in either precision.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/bdf/types.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// A field or term at the new time, from its three latest levels.
TERCET_INLINE Pack extrapolated(Levels ab, Pack newest, Pack older, Pack oldest) {
  return splat(ab.newest) * newest + splat(ab.older) * older + splat(ab.oldest) * oldest;
}

// q B bd2 + q1 B bd3 + q2 B bd4. Only order 3 uses q2. At order 1, bd3 must be 0 and q1 finite.
TERCET_INLINE Pack lagged(int order, Levels bd, Pack mass, Pack q, Pack q1, Pack q2) {
  const Pack sum = q * mass * splat(bd.newest) + q1 * mass * splat(bd.older);
  return order == 3 ? sum + q2 * mass * splat(bd.oldest) : sum;
}

TERCET_KERNELS_END
