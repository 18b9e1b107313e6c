// The element pass of a single run, for one lane whose Pack holds elements. A team copies its
// block's nodes to slots in scratch, and adds each corner to its node's slot in the order of the
// elements.
#pragma once

#include "kernels/vms/packs/slots.h"

TERCET_KERNELS_BEGIN(tercet::vms::packs)

// Copies the block's nodes to their slots in scratch, and clears the slots' sums. One
// more slot, of zeros, serves the elements that pad the last group.
TERCET_INLINE void fill_slots(Team team, BlockWork block, TERCET_IN(int) partial_nodes,
                              TERCET_IN(double) nodes, Driving driving) {
  const Scratch scratch = team_scratch(team);
  const int count = block.end_partial - block.first_partial;
  for (int slot = 0; slot < count; ++slot) {
    const Index node = partial_nodes[block.first_partial + slot], first = (Index)slot * SLOT_SIZE;
    TERCET_UNROLL
    for (int k = 0; k < NODE_SIZE; k += 4)
      store_scratch_record(scratch, first + k, load_record(nodes, node * NODE_SIZE + k));
    if (driving.forced_nodes > 0)
      store_scratch_record(scratch, first + SLOT_FORCE, load_record(driving.minus_force, 4 * node));
    TERCET_FOR_PACKS(team, k, 0, SUM_SIZE) store_pack(scratch, first + SLOT_SUMS + k, splat(0.0));
  }
  TERCET_FOR_PACKS(team, k, 0, SLOT_SIZE) store_pack(scratch, count * SLOT_SIZE + k, splat(0.0));
}

// The record at `offset` in the slot of vertex a, for the Pack of elements at e.
TERCET_INLINE Records in_slot(Team team, TERCET_IN(ShortIndex) corner_slots, BlockWork block, int e,
                              int a, int offset) {
  Index slots[TERCET_PACK_WIDTH];
  TERCET_UNROLL
  for (int m = 0; m < TERCET_PACK_WIDTH; ++m)
    slots[m] = corner_slots[corner_place(block, e) + 4 * m + a];
  return gather_scratch_records(team_scratch(team), slots, offset);
}

// The record of a corner's values that lies at `offset` in a sum.
TERCET_INLINE Records summed_records(Residual r, int offset) {
  const Records residual = {r.momentum.x, r.momentum.y, r.momentum.z, r.continuity};
  const Records projection = {r.projection.x, r.projection.y, r.projection.z, r.projection.z};
  return offset == SUM_RESIDUAL ? residual : projection;
}

// Adds the four corners of each element of the Pack at e to their nodes' slots.
TERCET_INLINE void add_corners(Team team, BlockWork block, TERCET_IN(ShortIndex) corner_slots,
                               int e, const Residual* corners) {
  const Scratch scratch = team_scratch(team);
  const Index first = corner_place(block, e);
#ifdef TERCET_PAIRS_RECORDS
  Pack rows[4][TERCET_PACK_WIDTH];
  VMS_FOR_VERTICES(a) {
    pairs_of(summed_records(corners[a], SUM_RESIDUAL), summed_records(corners[a], SUM_PROJECTION),
             rows[a]);
  }
  TERCET_UNROLL
  for (int k = 0; k < 4 * TERCET_PACK_WIDTH; ++k) {
    const Index sum = (Index)corner_slots[first + k] + SLOT_SUMS;
    store_pack(scratch, sum, load_pack(scratch, sum) + rows[k % 4][k / 4]);
  }
#else
  TERCET_UNROLL
  for (int offset = 0; offset < SUM_SIZE; offset += 4) {
    Record rows[4][TERCET_PACK_WIDTH];
    VMS_FOR_VERTICES(a) rows_of(summed_records(corners[a], offset), rows[a]);
    TERCET_UNROLL
    for (int k = 0; k < 4 * TERCET_PACK_WIDTH; ++k) {
      const Index sum = (Index)corner_slots[first + k] + SLOT_SUMS + offset;
      store_scratch_record(scratch, sum, load_scratch_record(scratch, sum) + rows[k % 4][k / 4]);
    }
  }
#endif
}

// A CPU's own prefetcher falls behind this kernel, and many requests at once would stall it. So the
// subscales FETCH_ELEMENTS ahead are fetched one cache line at a time: at each vertex a of three of
// the kernel's loops, which `pass` numbers.
TERCET_INLINE void fetch_subscales(TERCET_IN(double) subscales, BlockWork block, int e, int pass,
                                   int a) {
  const Index element = (Index)block.first_group * GROUP_ELEMENTS + e + FETCH_ELEMENTS;
  const int value = 8 * (3 * a + pass);
  if (value < TERCET_PACK_WIDTH * SUBSCALE_SIZE)
    fetch_ahead(subscales, element * SUBSCALE_SIZE + value);
}

// Likewise, for every two elements a CPU prefetches one node of the next block, and with
// fetch_partial() one partial of this block.
TERCET_INLINE void fetch_node(TERCET_IN(double) nodes, TERCET_IN(int) partial_nodes,
                              BlockWork block, int e, int a) {
  if (a >= TERCET_PACK_WIDTH / 2) return;
  const Index node = partial_nodes[block.end_partial + e / 2 + a];
  fetch_ahead(nodes, node * NODE_SIZE);
  fetch_ahead(nodes, node * NODE_SIZE + NODE_SIZE - 1);
}

TERCET_INLINE void fetch_partial(TERCET_OUT(double) partials, BlockWork block, int e, int a) {
  const Index partial = smaller(block.first_partial + e / 2 + a, block.end_partial - 1);
  if (a < TERCET_PACK_WIDTH / 2) fetch_for_store(partials, partial * SUM_SIZE);
}

// plain_elements, with the prefetches spread among the formulas. The
// geometry is recomputed from the nodes, which costs less than reading it.
TERCET_KERNEL element_step(Team team, SlotLists lists, Driving driving, TERCET_IN(double) nodes,
                           TERCET_INOUT(double) subscales, TERCET_OUT(double) partials) {
  const BlockWork block = lists.blocks[team_index(team)];
  const Coefficients coefficients = single_coefficients(driving);
  fill_slots(team, block, lists.partial_nodes, nodes, driving);
  TERCET_FOR_PACKS(team, e, 0, block.size) {
    Element at;
    VMS_FOR_VERTICES(a) {
      at.flow.minus_force[a] = vector_of(splat(0.0), splat(0.0), splat(0.0));
      if (driving.forced_nodes > 0)
        at.flow.minus_force[a] =
            first_three(in_slot(team, lists.corner_slots, block, e, a, SLOT_FORCE));
    }
    VMS_FOR_VERTICES(a) {
      at.x[a] = first_three(in_slot(team, lists.corner_slots, block, e, a, NODE_PLACE));
      const Records values = in_slot(team, lists.corner_slots, block, e, a, NODE_FLOW);
      fetch_subscales(subscales, block, e, 0, a);
      at.flow.velocity[a] = first_three(values);
      at.pressure[a] = values.d;
      at.projection[a] =
          first_three(in_slot(team, lists.corner_slots, block, e, a, NODE_PROJECTION));
    }
    VMS_FOR_VERTICES(a) at.subscale[a] = subscale_at(subscales, block, e, a);
    const Shape shape = shape_of(at.x);
    set_gradients(&at.flow, &shape, at.pressure);
    update_subscales(coefficients, &shape, &at.flow, at.projection, at.subscale);

    Vector convection[4];
    VMS_FOR_VERTICES(a) {
      store_subscale(subscales, block, e, a, at.subscale[a]);
      convection[a] = convection_at(&at.flow, at.subscale, a);
      fetch_subscales(subscales, block, e, 1, a);
      fetch_node(nodes, lists.partial_nodes, block, e, a);
    }
    const Balance balance = balance_of(coefficients, &shape, &at.flow, at.subscale, convection);
    Residual corners[4];
    VMS_FOR_VERTICES(a) {
      fetch_subscales(subscales, block, e, 2, a);
      fetch_partial(partials, block, e, a);
      corners[a] = residual_at(&balance, shape.gradient[a], convection[a]);
    }
    add_corners(team, block, lists.corner_slots, e, corners);
  }
  for (Index slot = 0; slot < block.end_partial - block.first_partial; ++slot) {
    TERCET_FOR_PACKS(team, k, 0, SUM_SIZE) {
      store_pack(partials, (block.first_partial + slot) * SUM_SIZE + k,
                 load_pack(team_scratch(team), slot * SLOT_SIZE + SLOT_SUMS + k));
    }
  }
}
TERCET_FLOPS(element_step, SHAPE_FLOPS + ELEMENT_FLOPS)

TERCET_KERNELS_END
