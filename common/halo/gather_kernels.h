// Summing and moving the doubles that lists of addresses pick out.
#pragma once

#define HALO_PRECISION tercet
#define HALO_REAL double
#include "common/halo/copy_sums.h"
#undef HALO_PRECISION
#undef HALO_REAL

TERCET_KERNELS_BEGIN(tercet)

// Pair k of `moves` is an address in `from`, then one in `to`.
TERCET_KERNEL move_values(Team team, Index count, TERCET_IN(int) halt, TERCET_IN(int) moves,
                          TERCET_IN(double) from, TERCET_OUT(double) to) {
  if (is_halted(halt)) return;
  TERCET_FOR_SHARE(team, k, count) {
    to[moves[2 * k + 1]] = from[moves[2 * k]];
  }
}

TERCET_KERNELS_END
