// How the element kernels find a block's data: its groups of elements, and its plan's orders.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/vms/plan_layout.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// Where a block's element e has value k of `count`, in an array stored by groups.
TERCET_INLINE Index grouped(BlockWork block, int e, int k, int count) {
  const Index group = block.first_group + (int)((unsigned)e / GROUP_ELEMENTS);
  return group * count * GROUP_ELEMENTS + (int)((unsigned)e % GROUP_ELEMENTS) + k * GROUP_ELEMENTS;
}

// Where element e has its four entries of `corner_slots`. Each is the offset in scratch of the slot
// of that corner's node: SLOT_SIZE times the number of its partial within the block. The elements
// that pad a group point to a spare slot after the block's last.
TERCET_INLINE Index corner_place(BlockWork block, int e) {
  return 4 * ((Index)block.first_group * GROUP_ELEMENTS + e);
}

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
TERCET_INLINE void fetch_elements(Team team, BlockWork block, int most, int width,
                                  TERCET_IN(int) corners, TERCET_IN(Index) orders,
                                  TERCET_IN(double) subscales) {
  if (block.size <= 0) return;
  const Index first = (Index)block.first_group * GROUP_ELEMENTS;
  const int size = smaller(block.size, most);
  const int padded = (size + GROUP_ELEMENTS - 1) & -GROUP_ELEMENTS;
  VMS_FETCH_TOGETHER(team, corners, first * 4, padded * 4, 8);
  VMS_FETCH_TOGETHER(team, orders, (Index)block.first_step * CHAINS, block.steps * CHAINS, 4);
  // Only a single run stores its subscales by groups.
  VMS_FETCH_TOGETHER(team, subscales, first * SUBSCALE_SIZE * width,
                     (width == 1 ? padded : size) * SUBSCALE_SIZE * width, 4);
}

TERCET_KERNELS_END
