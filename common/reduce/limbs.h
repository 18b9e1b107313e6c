// The layout of an exact sum of doubles: a long integer in units of 2^-1074, the smallest double.
#pragma once

#include "common/base/types.h"

TERCET_TYPES_BEGIN(tercet)

// Limb k counts units of 2^(32 k) in 64 signed bits, so 2^31 terms can be added before carrying.
// The last three entries count the terms that are not finite.
enum {
  LIMB_BITS = 32,
  VALUE_LIMBS = 68,
  PLUS_INFINITIES = VALUE_LIMBS,
  MINUS_INFINITIES,
  NOT_NUMBERS,
  SUM_ENTRIES
};

// A team on a GPU has this many lanes, each with a whole sum in scratch.
enum { GPU_SUM_LANES = 32 };

// An array of `parts` runs of `count` values. Teams take each run in `shares` pieces.
typedef struct {
  Index count, share_size;
  int parts, shares;
} SumShape;

TERCET_TYPES_END
