// The kernels of the heat equation, for every backend and both precisions.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet::heat)

// Where a rank keeps its nodes: node (i, j) is element origin + j pitch + i.
typedef struct {
  Index origin, pitch;
} Layout;

TERCET_INLINE Index place(Layout layout, int i, int j) {
  return layout.origin + j * layout.pitch + i;
}

// One forward Euler step: next = now + r (the four neighbours - 4 now), where r = dt/h^2.
TERCET_KERNEL diffuse(Team team, TERCET_IN(Box) tiles, Layout layout, int nodes, double r,
                      TERCET_IN(Real) now, TERCET_OUT(Real) next) {
  const Box tile = tiles[team_index(team)];
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Index at = place(layout, i, j);
    const Pack centre = load_pack(now, at);
    const Pack around = (load_pack(now, at - 1) + load_pack(now, at + 1)) +
                        (load_pack(now, at - layout.pitch) + load_pack(now, at + layout.pitch));
    const Pack stepped = fma(splat(r), around - splat(4) * centre, centre);
    // The last Pack of a row may reach past the wall, which must stay cold.
    store_pack(next, at, choose(in_range(i, 0, nodes), stepped, splat(0)));
  }
}
TERCET_FLOPS(diffuse, 7)

// Each team's highest temperature.
TERCET_KERNEL find_hottest(Team team, TERCET_IN(Box) tiles, Layout layout, TERCET_IN(Real) now,
                           TERCET_PARTIALS(double) by_team) {
  const Box tile = tiles[team_index(team)];
  Pack hottest = splat(0);
  TERCET_FOR_BOX_PACKS(team, tile, i, j) {
    const Pack values = load_pack(now, place(layout, i, j));
    hottest = greater(hottest, choose(in_range(i, tile.i0, tile.i1), values, hottest));
  }
  store_team_max(team, hottest, by_team, 0);
}

TERCET_KERNELS_END
