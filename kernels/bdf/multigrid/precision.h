// Between fields of doubles and of floats. A team has one group of the doubles, which on a CPU is
// half a group of the floats.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

TERCET_INLINE Index single_address(Team team, Layout layout, int point) {
  const Index ratio = TERCET_PACK_WIDTH > 1 ? 2 : 1, group = team_index(team);
  return ((group / ratio * layout.points + point) * ratio + group % ratio) * TERCET_PACK_WIDTH;
}

TERCET_KERNEL narrow_field(Team team, Layout layout, TERCET_IN(double) field,
                           TERCET_OUT(float) singles) {
  const Index start = group_start(layout, team_index(team));
  TERCET_FOR_EACH(team, p, 0, layout.points) {
    const Index at = single_address(team, layout, p);
    BDF_UNROLLED(k, TERCET_PACK_WIDTH)
      singles[at + k] = (float)field[start + p * TERCET_PACK_WIDTH + k];
  }
}

// field = weights singles
TERCET_KERNEL widen_field(Team team, Layout layout, TERCET_IN(float) weights,
                          TERCET_IN(float) singles, TERCET_OUT(double) field) {
  const Index start = group_start(layout, team_index(team));
  TERCET_FOR_EACH(team, p, 0, layout.points) {
    const Index at = single_address(team, layout, p);
    BDF_UNROLLED(k, TERCET_PACK_WIDTH)
      field[start + p * TERCET_PACK_WIDTH + k] = weights[at + k] * singles[at + k];
  }
}
TERCET_FLOPS(widen_field, 1)

TERCET_KERNELS_END
