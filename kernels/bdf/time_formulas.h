// Extrapolation in time, in either precision.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/bdf/types.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// A field or term at the new time, from its three latest levels.
TERCET_INLINE Pack extrapolated(Levels ab, Pack newest, Pack older, Pack oldest) {
  return splat(ab.newest) * newest + splat(ab.older) * older + splat(ab.oldest) * oldest;
}

TERCET_KERNELS_END
