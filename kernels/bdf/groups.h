// Finding one group of elements in a field, in the precision of the kernel file.
#pragma once

#include "common/device/language/vectors.h"
#include "kernels/bdf/types.h"

#define BDF_UNROLLED(i, count) \
  TERCET_UNROLL                \
  for (int i = 0; (i) < (count); ++(i))

// Pack number `index` of scratch, or of a field from `start` on.
#define BDF_GET(array, start, index) load_pack(array, (start) + (Index)(index) * TERCET_PACK_WIDTH)
#define BDF_PUT(array, start, index, value) \
  store_pack(array, (start) + (Index)(index) * TERCET_PACK_WIDTH, value)

// The lanes share out the points of the team's group. `at` is a point's place in component 0.
#define BDF_FOR_POINTS(team, layout, at)                                   \
  for (Index at = group_start(layout, team_index(team)) + team_lane(team), \
             at##_end = group_start(layout, team_index(team) + 1);         \
       (at) < at##_end; (at) += team_size(team) * TERCET_PACK_WIDTH)

// `at` is that point's place in each component in turn.
#define BDF_FOR_COMPONENTS(layout, components, point, at) \
  TERCET_ACROSS_ARRAYS                                    \
  for (Index at = point; (at) < (components) * (layout).stride; (at) += (layout).stride)

TERCET_KERNELS_BEGIN(tercet::bdf)

TERCET_INLINE Index group_start(Layout layout, Index group) {
  return group * layout.points * TERCET_PACK_WIDTH;
}

TERCET_INLINE Index group_count(Layout layout) {
  return (layout.elements + TERCET_PACK_WIDTH - 1) / TERCET_PACK_WIDTH;
}

// From the group that begins at `start` to the next, or 0 from the last.
TERCET_INLINE Index step_to_next_group(Layout layout, Index start) {
  const Index step = group_start(layout, 1);
  return start + step < (Index)layout.elements * layout.points ? step : 0;
}

// Components first, first + 1 and first + 2.
TERCET_INLINE Vector load_vector(Layout layout, TERCET_IN(Real) field, int first, Index at) {
  const Index x = at + first * layout.stride;
  return vector_of(load_pack(field, x), load_pack(field, x + layout.stride),
                   load_pack(field, x + 2 * layout.stride));
}

TERCET_INLINE void store_vector(Layout layout, TERCET_OUT(Real) field, Index at, Vector v) {
  store_pack(field, at, v.x);
  store_pack(field, at + layout.stride, v.y);
  store_pack(field, at + 2 * layout.stride, v.z);
}

TERCET_KERNELS_END
