// Kernels that do nothing but multiply and add, in either precision.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet::roof)

// How many independent chains of FMAs a lane runs: enough to hide the latency of two FMA pipes with
// 16 registers, or of four pipes with Arm's 32.
enum { CHAINS = 12, WIDE_CHAINS = 24 };

// Chain k starts at k, and `rounds` times becomes itself times `one`, plus `one`.
TERCET_INLINE void run_chains(Team team, int count, Index packs, int rounds, double one,
                              TERCET_PARTIALS(double) maxima) {
  Pack largest = splat(0);
  TERCET_FOR_SHARE(team, pack, packs) {
    Pack chains[WIDE_CHAINS];
    TERCET_UNROLL
    for (int k = 0; k < count; ++k) chains[k] = splat((Real)(k + pack % 2));
    for (int round = 0; round < rounds; ++round) {
      TERCET_UNROLL
      for (int k = 0; k < count; ++k)
        chains[k] = fma(chains[k], splat((Real)one), splat((Real)one));
    }
    Pack sum = splat(0);
    TERCET_UNROLL
    for (int k = 0; k < count; ++k) sum += chains[k];
    largest = greater(largest, sum);
  }
  store_team_max(team, largest, maxima, 0);
}

TERCET_KERNEL peak_fma(Team team, Index packs, int rounds, double one,
                       TERCET_PARTIALS(double) maxima) {
  run_chains(team, CHAINS, packs, rounds, one, maxima);
}

TERCET_KERNEL peak_fma_wide(Team team, Index packs, int rounds, double one,
                            TERCET_PARTIALS(double) maxima) {
  run_chains(team, WIDE_CHAINS, packs, rounds, one, maxima);
}

TERCET_KERNELS_END
