// Kernels that do nothing but move memory or multiply.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet::roof)

// How many independent chains of FMAs a lane runs: enough to hide the latency of two FMA pipes with
// 16 registers, or of four pipes with Arm's 32.
enum { CHAINS = 12, WIDE_CHAINS = 24 };

// a = b + c/2
TERCET_KERNEL stream_triad(Team team, Index packs, TERCET_IN(double) b, TERCET_IN(double) c,
                           TERCET_OUT(double) a) {
  TERCET_FOR_SHARE(team, pack, packs) {
    const Index at = pack * TERCET_PACK_WIDTH;
    store_pack(a, at, load_pack(b, at) + 0.5 * load_pack(c, at));
  }
}

// Adds 1 to each array in place. Every cache line that it writes is one that it reads, so unlike
// the triad it has no uncounted reads before stores.
TERCET_KERNEL stream_update(Team team, Index packs, TERCET_INOUT(double) a, TERCET_INOUT(double) b,
                            TERCET_INOUT(double) c) {
  TERCET_FOR_SHARE(team, pack, packs) {
    const Index at = pack * TERCET_PACK_WIDTH;
    store_pack(a, at, load_pack(a, at) + 1.0);
    store_pack(b, at, load_pack(b, at) + 1.0);
    store_pack(c, at, load_pack(c, at) + 1.0);
  }
}

// Each team's largest a + b + c.
TERCET_KERNEL stream_read(Team team, Index packs, TERCET_IN(double) a, TERCET_IN(double) b,
                          TERCET_IN(double) c, TERCET_PARTIALS(double) maxima) {
  Pack largest = splat(0.0);
  TERCET_FOR_SHARE(team, pack, packs) {
    const Index at = pack * TERCET_PACK_WIDTH;
    largest = greater(largest, load_pack(a, at) + load_pack(b, at) + load_pack(c, at));
  }
  store_team_max(team, largest, maxima, 0);
}

// Chain k starts at k, and `rounds` times becomes itself times `one`, plus `one`.
TERCET_INLINE void run_chains(Team team, int count, Index packs, int rounds, double one,
                              TERCET_PARTIALS(double) maxima) {
  Pack largest = splat(0.0);
  TERCET_FOR_SHARE(team, pack, packs) {
    Pack chains[WIDE_CHAINS];
    TERCET_UNROLL
    for (int k = 0; k < count; ++k) chains[k] = splat((double)(k + pack % 2));
    for (int round = 0; round < rounds; ++round) {
      TERCET_UNROLL
      for (int k = 0; k < count; ++k) chains[k] = fma(chains[k], splat(one), splat(one));
    }
    Pack sum = splat(0.0);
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
