// How many lanes find a block's elements, and the plan that sums its corners (see plan_layout.h).
#pragma once

#include "kernels/vms/element_arrays.h"
#include "kernels/vms/lanes/plan_layout.h"

TERCET_KERNELS_BEGIN(tercet::vms::lanes)

typedef struct {
  TERCET_IN(BlockWork) blocks;
  TERCET_IN(int) corners;
  TERCET_IN(Index) orders;  // [block][round][chain][step]
} PlanLists;

TERCET_INLINE int order_field(Index order, int field) {
  return (int)(order >> (field * ORDER_FIELD_BITS)) & ((1 << ORDER_FIELD_BITS) - 1);
}

// The team's lanes prefetch `count` values of an array, with one request for each 32-byte sector,
// which holds `per_sector` values.
#define VMS_FETCH_TOGETHER(team, array, first, count, per_sector) \
  TERCET_FOR_EACH(team, sector, 0, (count) / (per_sector))        \
  fetch_ahead(array, (first) + sector * (per_sector))

// A GPU holds too few of these teams to hide their waits for memory. So they prefetch the corners,
// orders and subscales of a block's first round, which has at most `most` elements. `width` is the
// number of members, or 1 for a single run.
TERCET_INLINE void fetch_elements(Team team, BlockWork block, int most, int width, PlanLists lists,
                                  TERCET_IN(double) subscales) {
  if (block.size <= 0) return;
  const Index first = (Index)block.first_group * GROUP_ELEMENTS;
  const int size = smaller(block.size, most);
  const int padded = (size + GROUP_ELEMENTS - 1) & -GROUP_ELEMENTS;
  VMS_FETCH_TOGETHER(team, lists.corners, first * 4, padded * 4, 8);
  VMS_FETCH_TOGETHER(team, lists.orders, (Index)block.first_step * CHAINS, block.steps * CHAINS, 4);
  // Only a single run stores its subscales by groups.
  VMS_FETCH_TOGETHER(team, subscales, first * SUBSCALE_SIZE * width,
                     (width == 1 ? padded : size) * SUBSCALE_SIZE * width, 4);
}

TERCET_KERNELS_END
