// Kernels that do nothing but move memory.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet::roof)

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

TERCET_KERNELS_END
