// Going through a field of Real and one of floats together. A team has one group of the first,
// which on a CPU is half a group of the floats if Real is double.
#pragma once

#include "common/device/language/singles.h"
#include "kernels/bdf/groups.h"

// As BDF_FOR_POINTS. `single` is the point's place in component 0 of the floats.
#define BDF_FOR_SINGLES(team, layout, at, single)                                \
  for (Index at = group_start(layout, team_index(team)) + team_lane(team),       \
             at##_end = group_start(layout, team_index(team) + 1),               \
             single = singles_start(layout, team_index(team)) + team_lane(team); \
       (at) < at##_end; (at) += team_size(team) * TERCET_PACK_WIDTH,             \
             (single) += team_size(team) * TERCET_PACK_WIDTH * GROUPS_IN_SINGLES)

TERCET_KERNELS_BEGIN(tercet::bdf)

enum { GROUPS_IN_SINGLES = TERCET_PACK_WIDTH > 1 ? sizeof(Real) / sizeof(float) : 1 };

TERCET_INLINE Index singles_start(Layout layout, Index group) {
  const Index part = group % GROUPS_IN_SINGLES;
  return group_start(layout, group - part) + part * TERCET_PACK_WIDTH;
}

TERCET_KERNELS_END
