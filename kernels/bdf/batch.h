// Finding one batch of elements in a field, and reducing over each of its elements.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/bdf/types.h"

#define BDF_UNROLLED(i, count) \
  TERCET_UNROLL                \
  for (int i = 0; (i) < (count); ++(i))

// The lanes share out the points of the team's batch. `at` is a point's place in component 0.
#define BDF_FOR_POINTS(team, layout, at)                                   \
  for (Index at = batch_start(layout, team_index(team)) + team_lane(team), \
             at##_end = batch_start(layout, team_index(team) + 1);         \
       (at) < at##_end; (at) += team_size(team) * TERCET_PACK_WIDTH)

TERCET_KERNELS_BEGIN(tercet::bdf)

typedef struct {
  Pack x, y, z;
} Vector;

TERCET_INLINE Index batch_start(Layout layout, Index batch) {
  return batch * layout.points * TERCET_PACK_WIDTH;
}

TERCET_INLINE Vector vector_of(Pack x, Pack y, Pack z) {
  const Vector v = {x, y, z};
  return v;
}

// Components first, first + 1 and first + 2.
TERCET_INLINE Vector load_vector(Layout layout, TERCET_IN(double) field, int first, Index at) {
  const Index x = at + first * layout.stride;
  return vector_of(load_pack(field, x), load_pack(field, x + layout.stride),
                   load_pack(field, x + 2 * layout.stride));
}

TERCET_INLINE void store_vector(Layout layout, TERCET_OUT(double) field, Index at, Vector v) {
  store_pack(field, at, v.x);
  store_pack(field, at + layout.stride, v.y);
  store_pack(field, at + 2 * layout.stride, v.z);
}

TERCET_INLINE Pack inner(Vector a, Vector b) { return fma(a.z, b.z, fma(a.y, b.y, a.x * b.x)); }
TERCET_INLINE Vector scaled(Pack s, Vector a) { return vector_of(s * a.x, s * a.y, s * a.z); }

// s a + b
TERCET_INLINE Vector add_scaled(Pack s, Vector a, Vector b) {
  return vector_of(fma(s, a.x, b.x), fma(s, a.y, b.y), fma(s, a.z, b.z));
}

// Adds, or takes the largest of, the values that the lanes hold for each element of a batch, and
// stores the results in part `part` of `results`. The order is fixed, so the bits do not depend on
// which elements share a batch. Every lane must call it. It overwrites the start of scratch.
TERCET_INLINE void reduce_elements(Team team, Layout layout, Index batch, Pack values, bool largest,
                                   TERCET_PARTIALS(double) results, int part) {
#if TERCET_PACK_WIDTH == 1
  // The first GROUP lanes take in all the others, and then the first takes in those.
  enum { GROUP = 16 };
  const Scratch scratch = team_scratch(team);
  const int lane = team_lane(team);
  team_barrier(team);
  scratch[lane] = values;
  team_barrier(team);
  if (lane < GROUP) {
    for (int other = lane + GROUP; other < team_size(team); other += GROUP) {
      values = largest ? greater(values, scratch[other]) : values + scratch[other];
    }
    scratch[lane] = values;
  }
  team_barrier(team);
  for (int other = 1; other < smaller(GROUP, team_size(team)) && lane == 0; ++other) {
    values = largest ? greater(values, scratch[other]) : values + scratch[other];
  }
  team_barrier(team);
#else
  (void)largest;
#endif
  for (int k = 0; k < TERCET_PACK_WIDTH && team_lane(team) == 0; ++k) {
    const Index element = batch * TERCET_PACK_WIDTH + k;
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
