// The element pass of a batch, for many lanes. A team takes a block in rounds, with a lane for each
// element and member, and keeps the unfinished sums in scratch (see plan_layout.h).
#pragma once

#include "kernels/vms/batch_element.h"
#include "kernels/vms/lanes/plan.h"

TERCET_KERNELS_BEGIN(tercet::vms::lanes)

// What is left of a block after its first round.
TERCET_INLINE BlockWork after_round(BlockWork block) {
  block.first_group += ROUND_ELEMENTS / GROUP_ELEMENTS;
  block.size -= ROUND_ELEMENTS;
  block.first_step += block.steps;
  return block;
}

// Steps the elements of the block's first round, and leaves the residuals at their corners in
// scratch. The geometry is recomputed from the nodes' positions, since memory is what limits a GPU.
TERCET_INLINE void step_round(Team team, BlockWork block, TERCET_IN(int) corners,
                              TERCET_IN(double) places, TERCET_IN(double) flows, Driving driving,
                              TERCET_INOUT(double) subscales) {
  TERCET_FOR_EACH(team, lane, 0, smaller(block.size, ROUND_ELEMENTS) * BATCH_WIDTH) {
    const int member = (int)((unsigned)lane % BATCH_WIDTH);
    const int e = (int)((unsigned)lane / BATCH_WIDTH);
    BatchElement element;
    Vector x[4];
    VMS_FOR_VERTICES(a) {
      element.nodes[a] = corners[grouped(block, e, a, 4)];
      x[a] = first_three(load_records(places, (Index)element.nodes[a] * 4, 0));
    }
    read_batch_element(&element, (Index)block.first_group * GROUP_ELEMENTS + e, member, flows,
                       driving, subscales);
    const Shape shape = shape_of(x);
    Vector convection[4];
    const Balance balance = step_batch_element(&element, batch_coefficients(driving, member),
                                               &shape, subscales, convection);
    VMS_FOR_VERTICES(a) {
      const Residual residual = residual_at(&balance, shape.gradient[a], convection[a]);
      const int item = (a * ROUND_ELEMENTS + e) * BATCH_ITEM + member;
      VMS_FOR_SUM_VALUES(v)
      store_pack(team_scratch(team), item + v * BATCH_WIDTH, residual_value(residual, v));
    }
  }
}

// Carries out one order of the plan on one member's `sums`.
TERCET_INLINE void follow_order(Scratch scratch, Index order, int first_partial, int member,
                                double* sums, TERCET_OUT(double) partials) {
  const int flags = order_field(order, ORDER_FLAGS);
  const int target = order_field(order, ORDER_TARGET);
  const Index partial = (Index)(first_partial + target) * BATCH_ITEM + member;
  if (flags & ORDER_RESUMES) {
    VMS_FOR_SUM_VALUES(v) sums[v] = partials[partial + v * BATCH_WIDTH];
  }
  TERCET_UNROLL
  for (int k = 0; k < ORDER_SLOTS; ++k) {
    const int slot = order_field(order, k);
    if (slot == NO_SLOT) break;
    VMS_FOR_SUM_VALUES(v) sums[v] += scratch[slot * BATCH_ITEM + v * BATCH_WIDTH + member];
  }
  if (flags & ORDER_STORES) {
    VMS_FOR_SUM_VALUES(v) partials[partial + v * BATCH_WIDTH] = sums[v];
  }
  if (flags & ORDER_CARRIES) {
    VMS_FOR_SUM_VALUES(v) scratch[target * BATCH_ITEM + v * BATCH_WIDTH + member] = sums[v];
  }
  if (flags & (ORDER_STORES | ORDER_CARRIES)) {
    VMS_FOR_SUM_VALUES(v) sums[v] = 0;
  }
}

TERCET_INLINE void sum_round(Team team, BlockWork block, TERCET_IN(Index) orders,
                             TERCET_OUT(double) partials) {
  const Index first_order = (Index)block.first_step * CHAINS;
  TERCET_FOR_EACH(team, lane, 0, PLAN_LANES) {
    const int chain = (int)((unsigned)lane / CHAIN_LANES);
    const int member = (int)((unsigned)lane % CHAIN_LANES);
    double sums[SUM_VALUES] = {0};
    for (int step = 0; step < block.steps; ++step) {
      follow_order(team_scratch(team), orders[first_order + chain * block.steps + step],
                   block.first_partial, member, sums, partials);
    }
  }
}

// Prefetches the position and the flow of each of the block's nodes, with two lanes to a node.
TERCET_INLINE void fetch_nodes(Team team, BlockWork block, TERCET_IN(int) partial_nodes,
                               TERCET_IN(double) places, TERCET_IN(double) flows) {
  TERCET_FOR_EACH(team, k, 0, (block.end_partial - block.first_partial) * 2) {
    const Index node = partial_nodes[block.first_partial + k / 2];
    fetch_ahead(places, node * 4);
    VMS_FOR_SUM_VALUES(v) fetch_ahead(flows, node * BATCH_ITEM + v * BATCH_WIDTH + k % 2 * 4);
  }
}

// `places` has a record of each node's position.
TERCET_KERNEL_AT(ELEMENT_LANES)
batch_element_step(Team team, PlanLists lists, TERCET_IN(int) partial_nodes, Driving driving,
                   TERCET_IN(double) places, TERCET_IN(double) flows,
                   TERCET_INOUT(double) subscales, TERCET_OUT(double) partials) {
  const BlockWork block = lists.blocks[team_index(team)];
  fetch_elements(team, block, ROUND_ELEMENTS, BATCH_WIDTH, lists, subscales);
  fetch_nodes(team, block, partial_nodes, places, flows);
  for (BlockWork rest = block; rest.size > 0; rest = after_round(rest)) {
    if (driving.forced_nodes > 0) {
      step_round(team, rest, lists.corners, places, flows, driving, subscales);
    } else {
      step_round(team, rest, lists.corners, places, flows, without_force(driving), subscales);
    }
    fetch_elements(team, after_round(rest), ROUND_ELEMENTS, BATCH_WIDTH, lists, subscales);
    team_barrier(team);
    sum_round(team, rest, lists.orders, partials);
    team_array_barrier(team);
  }
}
TERCET_FLOPS(batch_element_step, ELEMENT_FLOPS)  // without the shape, which members have in common

TERCET_KERNELS_END
