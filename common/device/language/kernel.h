// What every kernel file includes: the prelude, and the loops and team operations built on it.
#pragma once

#include "common/device/language/prelude.h"

// The team's lanes share out first <= i < end, one point at a time.
#define TERCET_FOR_EACH(team, i, first, end) \
  for (int i = (first) + team_lane(team); (i) < (end); (i) += team_size(team))

// The same, one Pack at a time. Packs start at multiples of their width, so the first and last
// may reach up to TERCET_PACK_WIDTH - 1 points outside the range: pad the arrays, and mask
// reductions with in_range().
#define TERCET_FOR_PACKS(team, i, first, end)                                 \
  for (int i = ((first) & -TERCET_PACK_WIDTH) + team_lane(team); (i) < (end); \
       (i) += team_size(team) * TERCET_PACK_WIDTH)

// All teams share out 0 <= k < count in equal, contiguous pieces (see teams_sharing()).
#define TERCET_FOR_SHARE(team, k, count)                                          \
  for (Index k = (count) * team_index(team) / team_count(team) + team_lane(team), \
             k##_end = (count) * (team_index(team) + 1) / team_count(team);       \
       (k) < k##_end; (k) += team_size(team))

#define TERCET_FOR_BOX(team, box, i, j)         \
  for (int j = (box).j0; (j) < (box).j1; ++(j)) \
    TERCET_FOR_EACH(team, i, (box).i0, (box).i1)

#define TERCET_FOR_BOX_PACKS(team, box, i, j)   \
  for (int j = (box).j0; (j) < (box).j1; ++(j)) \
    TERCET_FOR_PACKS(team, i, (box).i0, (box).i1)

TERCET_KERNELS_BEGIN(tercet)

TERCET_INLINE int smaller(int a, int b) { return a < b ? a : b; }
TERCET_INLINE int larger(int a, int b) { return a > b ? a : b; }

// A kernel that the host may queue before it knows whether there is work for it takes a `halt`
// flag, which an earlier kernel may have set, and returns at once if so. An empty flag is never
// set.
TERCET_INLINE bool is_halted(TERCET_IN(int) halt) { return is_given(halt) && halt[0] != 0; }

// Whether this lane is the one that visits `point` in a loop that begins at `first`.
TERCET_INLINE bool lane_visits(Team team, int point, int first) {
  return (point - first) % team_size(team) == team_lane(team);
}

// Which elements of the Pack at i lie in [first, end).
TERCET_INLINE Mask in_range(int i, int first, int end) {
  const Pack indices = pack_indices(i);
  return (indices >= splat(first)) & (indices < splat(end));
}

// Stores the largest element of all lanes' Packs in maxima[first_slot + team_index()]. Every lane
// must call it, with no NaN. It overwrites the first team_size() values of scratch.
TERCET_INLINE void store_team_max(Team team, Pack values, TERCET_PARTIALS(double) maxima,
                                  Index first_slot) {
  const Scratch scratch = team_scratch(team);
  const int lane = team_lane(team);
  double largest = pack_element(values, 0);
  for (int k = 1; k < TERCET_PACK_WIDTH; ++k) {
    if (pack_element(values, k) > largest) largest = pack_element(values, k);
  }
  scratch[lane] = largest;
  for (int active = team_size(team); active > 1; active = (active + 1) / 2) {
    const int partner = lane + (active + 1) / 2;
    team_barrier(team);
    if (partner < active && scratch[partner] > scratch[lane]) scratch[lane] = scratch[partner];
  }
  if (lane == 0) maxima[first_slot + team_index(team)] = scratch[0];
}

TERCET_KERNELS_END
