// Reducing over each element of a group.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Adds, or takes the largest of, the values that the lanes hold for each element of a group, and
// stores the results in part `part` of `results`. The order is fixed, so the bits do not depend on
// which elements share a group. Every lane must call it. It overwrites the start of scratch.
TERCET_INLINE void reduce_elements(Team team, Layout layout, Index group, Pack values, bool largest,
                                   TERCET_PARTIALS(double) results, int part) {
#if TERCET_PACK_WIDTH == 1
  // Each of the first LEADERS lanes combines every LEADERS-th value, and lane 0 combines theirs.
  enum { LEADERS = 16 };
  const Scratch scratch = team_scratch(team);
  const int lane = team_lane(team);
  team_barrier(team);
  scratch[lane] = values;
  team_barrier(team);
  if (lane < LEADERS) {
    for (int other = lane + LEADERS; other < team_size(team); other += LEADERS) {
      values = largest ? greater(values, scratch[other]) : values + scratch[other];
    }
    scratch[lane] = values;
  }
  team_barrier(team);
  for (int other = 1; other < smaller(LEADERS, team_size(team)) && lane == 0; ++other) {
    values = largest ? greater(values, scratch[other]) : values + scratch[other];
  }
  team_barrier(team);
#else
  (void)largest;
#endif
  for (int k = 0; k < TERCET_PACK_WIDTH && team_lane(team) == 0; ++k) {
    const Index element = group * TERCET_PACK_WIDTH + k;
    if (element < layout.elements) {
      results[(Index)part * layout.elements + element] = pack_element(values, k);
    }
  }
}

TERCET_INLINE void store_sums(Team team, Layout layout, Pack values, TERCET_PARTIALS(double) sums,
                              int part) {
  reduce_elements(team, layout, team_index(team), values, false, sums, part);
}

TERCET_KERNELS_END
