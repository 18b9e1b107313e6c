// How one lane finds a block's nodes: each has a slot, in the order of the block's partials.
#pragma once

#include "kernels/vms/element_arrays.h"

TERCET_KERNELS_BEGIN(tercet::vms::packs)

typedef struct {
  TERCET_IN(BlockWork) blocks;
  TERCET_IN(ShortIndex) corner_slots;  // [element][vertex]
  TERCET_IN(int) partial_nodes;        // [partial]
} SlotLists;

// Where element e has its four entries of `corner_slots`. Each is the offset in scratch of the slot
// of that corner's node: SLOT_SIZE times the number of its partial within the block. The elements
// that pad a group point to a spare slot after the block's last.
TERCET_INLINE Index corner_place(BlockWork block, int e) {
  return 4 * ((Index)block.first_group * GROUP_ELEMENTS + e);
}

TERCET_KERNELS_END
