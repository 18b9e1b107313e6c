// D_a and D_a^T on a group of elements. A kernel differentiates along z first, and then takes slabs
// of planes in turn: along x and y, its own work at each point, and the transposes back. Each shape
// of team has its own form of these passes:
//   differentiate_z     the slot's z = D_3 q
//   differentiate_slab  its x = D_1 q and its y = D_2 q, in the slab that begins at plane k
//   weaken_slab         its x = D_1^T x and its y = D_2^T y
//   add_weak_z          field += D_3^T z
#pragma once

// OpenCL's text has each file once, so what both shapes include must come before the choice.
#include "kernels/bdf/slots.h"

#if TERCET_PACK_WIDTH == 1
#include "kernels/bdf/derivatives_lanes.h"
#else
#include "kernels/bdf/derivatives_packs.h"
#endif

// The lanes share out the points of the slab that begins at plane k.
#define BDF_FOR_SLAB(team, layout, k, p) TERCET_FOR_EACH(team, p, 0, planes_from(layout, k) * FACE)

TERCET_KERNELS_BEGIN(tercet::bdf)

// One of several slots, each of which has `tall` Packs for its z.
TERCET_INLINE Slot slot_of(Layout layout, int number, int tall) {
  const int slab = slab_of(layout);
  const int z = number * (tall + BDF_SLAB_PACKS(NODES, slab, TERCET_PACK_WIDTH));
  const Slot slot = {z + tall, z + tall + NODES * slab * ROW, z};
  return slot;
}

TERCET_INLINE Slot only_slot(Layout layout) { return slot_of(layout, 0, BDF_TALL_PACKS(NODES)); }

TERCET_KERNELS_END
