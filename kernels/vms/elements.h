// Kernels over elements. A team takes one block: it sums its corners' values into the block's
// partials in a fixed order, so there are no races and no atomics.
#pragma once

#include "kernels/vms/corner_sums.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// For one lane: copies the block's nodes to their slots in scratch, and clears the slots' sums. One
// more slot, of zeros, serves the elements that pad the last group.
TERCET_INLINE void fill_slots(Team team, BlockWork block, TERCET_IN(int) partial_nodes,
                              TERCET_IN(double) nodes, bool is_forced,
                              TERCET_IN(double) minus_force) {
  if (TERCET_PACK_WIDTH == 1) return;
  const Scratch scratch = team_scratch(team);
  const int count = block.end_partial - block.first_partial;
  for (int slot = 0; slot < count; ++slot) {
    const Index node = partial_nodes[block.first_partial + slot], first = (Index)slot * SLOT_SIZE;
    TERCET_UNROLL
    for (int k = 0; k < NODE_SIZE; k += 4)
      store_scratch_record(scratch, first + k, load_record(nodes, node * NODE_SIZE + k));
    if (is_forced)
      store_scratch_record(scratch, first + SLOT_FORCE, load_record(minus_force, 4 * node));
    TERCET_FOR_PACKS(team, k, 0, SUM_SIZE) store_pack(scratch, first + SLOT_SUMS + k, splat(0.0));
  }
  TERCET_FOR_PACKS(team, k, 0, SLOT_SIZE) store_pack(scratch, count * SLOT_SIZE + k, splat(0.0));
}

// Where the elements of a Pack find their corners.
typedef struct {
  TERCET_IN(int) nodes;         // for many lanes
  TERCET_IN(ShortIndex) slots;  // for one
  BlockWork block;
  int e;
} CornerLists;

// The record at vertex a: that at `offset` in an array by node, or at `slot_offset` in its slot.
TERCET_INLINE Records records_at(Team team, CornerLists lists, int a, TERCET_IN(double) array,
                                 int stride, int offset, int slot_offset) {
  if (TERCET_PACK_WIDTH > 1) {
    Index slots[TERCET_PACK_WIDTH];
    TERCET_UNROLL
    for (int m = 0; m < TERCET_PACK_WIDTH; ++m)
      slots[m] = lists.slots[corner_place(lists.block, lists.e) + 4 * m + a];
    return gather_scratch_records(team_scratch(team), slots, slot_offset);
  }
  return gather_records(array, lists.nodes, grouped(lists.block, lists.e, a, 4), stride, offset);
}

TERCET_INLINE Records vertex_records(Team team, CornerLists lists, int a, TERCET_IN(double) nodes,
                                     int offset) {
  return records_at(team, lists, a, nodes, NODE_SIZE, offset, offset);
}

TERCET_INLINE Vector subscale_at(TERCET_IN(double) subscales, BlockWork block, int e, int a) {
  return vector_of(load_pack(subscales, grouped(block, e, 3 * a, SUBSCALE_SIZE)),
                   load_pack(subscales, grouped(block, e, 3 * a + 1, SUBSCALE_SIZE)),
                   load_pack(subscales, grouped(block, e, 3 * a + 2, SUBSCALE_SIZE)));
}

// A CPU's own prefetcher falls behind this kernel, and many requests at once would stall it. So the
// subscales FETCH_ELEMENTS ahead are fetched one cache line at a time: at each vertex a of three of
// the kernel's loops, which `pass` numbers.
TERCET_INLINE void fetch_subscales(TERCET_IN(double) subscales, BlockWork block, int e, int pass,
                                   int a) {
  const Index element = (Index)block.first_group * GROUP_ELEMENTS + e + FETCH_ELEMENTS;
  const int value = 8 * (3 * a + pass);
  if (TERCET_PACK_WIDTH > 1 && value < TERCET_PACK_WIDTH * SUBSCALE_SIZE)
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

// Sums the lumped mass and the Laplacian's row sums, in place of the first two residuals.
TERCET_KERNEL element_geometry(Team team, TERCET_IN(BlockWork) blocks, TERCET_IN(int) corners,
                               TERCET_IN(ShortIndex) corner_slots, TERCET_IN(Index) orders,
                               TERCET_IN(double) nodes, TERCET_OUT(double) partials,
                               TERCET_IN(int) partial_nodes) {
  const BlockWork block = blocks[team_index(team)];
  const Pack zero = splat(0.0);
  fill_slots(team, block, partial_nodes, nodes, false, nodes);
  TERCET_FOR_PACKS(team, e, 0, block.size) {
    const CornerLists lists = {corners, corner_slots, block, e};
    Vector x[4];
    VMS_FOR_VERTICES(a) {
      x[a] = first_three(vertex_records(team, lists, a, nodes, NODE_PLACE));
    }
    const Shape shape = shape_of(x);
    Residual own[4];
    VMS_FOR_VERTICES(a) {
      const Residual sums = {vector_of(0.25 * shape.volume, laplacian_row_sum(&shape, a), zero),
                             zero, vector_of(zero, zero, zero)};
      own[a] = sums;
      store_corner(team, e, a, sums);
    }
    add_corners(team, block, corner_slots, e, own);
  }
  finish_sums(team, block, orders, partials);
}

// Updates the subscales, and sums the residuals. The geometry is recomputed from the
// nodes, which costs less than reading it.
TERCET_INLINE void step_elements(Team team, BlockWork block, TERCET_IN(int) corners,
                                 TERCET_IN(ShortIndex) corner_slots, TERCET_IN(double) nodes,
                                 TERCET_OUT(double) partials, double dt, TERCET_IN(double) fluids,
                                 Index forced_nodes, TERCET_IN(double) minus_force,
                                 TERCET_IN(int) partial_nodes, TERCET_INOUT(double) subscales) {
  const Coefficients coefficients = {splat(fluids[FLUID_VISCOSITY * BATCH_WIDTH]),
                                     splat(fluids[FLUID_SOUND_SPEED_SQUARED * BATCH_WIDTH]), dt};
  TERCET_FOR_PACKS(team, e, 0, block.size) {
    const CornerLists lists = {corners, corner_slots, block, e};
    Vector x[4];
    Vector projection[4];
    Pack pressure[4];
    Flow flow;
    VMS_FOR_VERTICES(a) {
      flow.minus_force[a] = vector_of(splat(0.0), splat(0.0), splat(0.0));
      if (forced_nodes > 0) {
        flow.minus_force[a] =
            first_three(records_at(team, lists, a, minus_force, 4, 0, SLOT_FORCE));
      }
    }
    VMS_FOR_VERTICES(a) {
      x[a] = first_three(vertex_records(team, lists, a, nodes, NODE_PLACE));
      const Records values = vertex_records(team, lists, a, nodes, NODE_FLOW);
      fetch_subscales(subscales, block, e, 0, a);
      flow.velocity[a] = first_three(values);
      pressure[a] = values.d;
      projection[a] = first_three(vertex_records(team, lists, a, nodes, NODE_PROJECTION));
    }
    Vector subscale[4];
    VMS_FOR_VERTICES(a) subscale[a] = subscale_at(subscales, block, e, a);
    const Shape shape = shape_of(x);
    set_gradients(&flow, &shape, pressure);
    update_subscales(coefficients, &shape, &flow, projection, subscale);

    Vector convection[4];
    VMS_FOR_VERTICES(a) {
      store_pack(subscales, grouped(block, e, 3 * a, SUBSCALE_SIZE), subscale[a].x);
      store_pack(subscales, grouped(block, e, 3 * a + 1, SUBSCALE_SIZE), subscale[a].y);
      store_pack(subscales, grouped(block, e, 3 * a + 2, SUBSCALE_SIZE), subscale[a].z);
      convection[a] = convection_at(&flow, subscale, a);
      fetch_subscales(subscales, block, e, 1, a);
      fetch_node(nodes, partial_nodes, block, e, a);
    }
    const Balance balance = balance_of(coefficients, &shape, &flow, subscale, convection);
    Residual own[4];
    VMS_FOR_VERTICES(a) {
      fetch_subscales(subscales, block, e, 2, a);
      fetch_partial(partials, block, e, a);
      own[a] = residual_at(&balance, shape.gradient[a], convection[a]);
      store_corner(team, e, a, own[a]);
    }
    add_corners(team, block, corner_slots, e, own);
  }
}

// A GPU runs `lead` teams at once, so team index + lead is about the one that will take this one's
// place. This team prefetches that one's block.
TERCET_KERNEL_AT(ELEMENT_LANES)
element_step(Team team, TERCET_IN(BlockWork) blocks, TERCET_IN(int) corners,
             TERCET_IN(ShortIndex) corner_slots, TERCET_IN(Index) orders, TERCET_IN(double) nodes,
             TERCET_OUT(double) partials, double dt, TERCET_IN(double) fluids, Index forced_nodes,
             TERCET_IN(double) minus_force, TERCET_IN(int) partial_nodes, int lead,
             TERCET_INOUT(double) subscales) {
  const BlockWork block = blocks[team_index(team)];
  if (TERCET_PACK_WIDTH == 1 && team_index(team) + lead < team_count(team)) {
    fetch_elements(team, blocks[team_index(team) + lead], BLOCK_ELEMENTS, 1, corners, orders,
                   subscales);
  }
  fill_slots(team, block, partial_nodes, nodes, forced_nodes > 0, minus_force);
  // With a constant 0 for `forced_nodes`, the second call compiles to code that needs fewer of a
  // GPU's registers.
  if (TERCET_PACK_WIDTH > 1 || forced_nodes > 0) {
    step_elements(team, block, corners, corner_slots, nodes, partials, dt, fluids, forced_nodes,
                  minus_force, partial_nodes, subscales);
  } else {
    step_elements(team, block, corners, corner_slots, nodes, partials, dt, fluids, 0, minus_force,
                  partial_nodes, subscales);
  }
  finish_sums(team, block, orders, partials);
}
TERCET_FLOPS(element_step, SHAPE_FLOPS + ELEMENT_FLOPS)

TERCET_KERNELS_END
