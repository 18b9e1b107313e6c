// Reducing over each element of a group.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

typedef enum { SUM, LARGEST } Reduction;

TERCET_INLINE Pack combined(Reduction reduction, Pack a, Pack b) {
  return reduction == LARGEST ? greater(a, b) : a + b;
}

// Lane 0 gets the reduction of all lanes' values. Each of the first LEADERS lanes combines every
// LEADERS-th value, and lane 0 combines theirs.
TERCET_INLINE Pack reduce_lanes(Team team, Reduction reduction, Pack values) {
  enum { LEADERS = 16 };
  const Scratch scratch = team_scratch(team);
  const int lane = team_lane(team);
  team_barrier(team);
  store_pack(scratch, lane, values);
  team_barrier(team);
  if (lane < LEADERS) {
    for (int other = lane + LEADERS; other < team_size(team); other += LEADERS)
      values = combined(reduction, values, load_pack(scratch, other));
    store_pack(scratch, lane, values);
  }
  team_barrier(team);
  for (int other = 1; other < smaller(LEADERS, team_size(team)) && lane == 0; ++other)
    values = combined(reduction, values, load_pack(scratch, other));
  team_barrier(team);
  return values;
}

// Reduces the values that the lanes hold for each element of a group, and stores the results in
// part `part` of `results`. The order is fixed, so the bits do not depend on which elements share a
// group. Every lane must call it. It overwrites the start of scratch.
TERCET_INLINE void reduce_elements(Team team, Layout layout, Index group, Pack values,
                                   Reduction reduction, TERCET_PARTIALS(double) results, int part) {
  if (TERCET_PACK_WIDTH == 1) values = reduce_lanes(team, reduction, values);
  for (int k = 0; k < TERCET_PACK_WIDTH && team_lane(team) == 0; ++k) {
    const Index element = group * TERCET_PACK_WIDTH + k;
    if (element < layout.elements) {
      results[(Index)part * layout.elements + element] = pack_element(values, k);
    }
  }
}

TERCET_INLINE void store_sums(Team team, Layout layout, Pack values, TERCET_PARTIALS(double) sums,
                              int part) {
  reduce_elements(team, layout, team_index(team), values, SUM, sums, part);
}

TERCET_KERNELS_END
