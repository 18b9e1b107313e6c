// The element pass of a single run, for many lanes with an element each. They leave their corners
// in scratch, and then add them up by a plan, in the order that one lane would.
#pragma once

#include "kernels/vms/lanes/plan.h"

TERCET_KERNELS_BEGIN(tercet::vms::lanes)

// The loop of plain_elements, with a plane of scratch for each value.
TERCET_INLINE void step_elements(Team team, BlockWork block, TERCET_IN(int) corners,
                                 Driving driving, TERCET_IN(double) nodes,
                                 TERCET_INOUT(double) subscales) {
  const Coefficients coefficients = single_coefficients(driving);
  TERCET_FOR_PACKS(team, e, 0, block.size) {
    Element at;
    read_element(&at, block, e, corners, nodes, driving, subscales);
    Vector convection[4];
    const Shape shape = shape_of(at.x);
    set_gradients(&at.flow, &shape, at.pressure);
    update_subscales(coefficients, &shape, &at.flow, at.projection, at.subscale);
    VMS_FOR_VERTICES(a) {
      store_subscale(subscales, block, e, a, at.subscale[a]);
      convection[a] = convection_at(&at.flow, at.subscale, a);
    }
    const Balance balance = balance_of(coefficients, &shape, &at.flow, at.subscale, convection);
    VMS_FOR_VERTICES(a) {
      const Residual residual = residual_at(&balance, shape.gradient[a], convection[a]);
      VMS_FOR_SUM_VALUES(v) {
        store_pack(team_scratch(team), v * PLANE_SIZE + a * BLOCK_ELEMENTS + e,
                   residual_value(residual, v));
      }
    }
  }
}

// Copies the block's orders to scratch, two to a lane, so that the team waits for memory only once.
TERCET_INLINE void stage_plan(Team team, BlockWork block, TERCET_IN(Index) orders) {
  const IndexScratch staged = team_index_scratch(team);
  TERCET_FOR_EACH(team, pair, 0, block.steps * (CHAINS / 2)) {
    const Index first = (Index)block.first_step * CHAINS + 2 * pair;
    staged[PLANES_SIZE + 2 * pair] = orders[first];
    staged[PLANES_SIZE + 2 * pair + 1] = orders[first + 1];
  }
  if (team_lane(team) == 0) {
    VMS_FOR_SUM_VALUES(v) team_scratch(team)[v * PLANE_SIZE + NO_SLOT] = 0;
  }
}

// Each lane of a chain sums one of the seven values. The eighth repeats the seventh into the
// partial's spare place, so that the GPU writes whole 32-byte sectors.
TERCET_INLINE void sum_by_plan(Team team, BlockWork block, TERCET_OUT(double) partials) {
  const Scratch scratch = team_scratch(team);
  TERCET_FOR_EACH(team, lane, 0, PLAN_LANES) {
    const int chain = (int)((unsigned)lane / CHAIN_LANES);
    const int value = (int)((unsigned)lane % CHAIN_LANES);
    const int plane = smaller(value, SUM_VALUES - 1) * PLANE_SIZE;
    double sum = 0;
    for (int step = 0; step < block.steps; ++step) {
      const Index order = team_index_scratch(team)[PLANES_SIZE + chain * block.steps + step];
      TERCET_UNROLL
      for (int k = 0; k < ORDER_SLOTS; ++k) sum += scratch[plane + order_field(order, k)];
      if (order_field(order, ORDER_FLAGS) == ORDER_STORES) {
        partials[(Index)(block.first_partial + order_field(order, ORDER_TARGET)) * SUM_SIZE +
                 value] = sum;
        sum = 0;
      }
    }
  }
}

// A GPU runs `lead` teams at once, so team index + lead is about the one that will take this one's
// place. This team prefetches that one's block.
TERCET_KERNEL_AT(ELEMENT_LANES)
element_step(Team team, PlanLists lists, int lead, Driving driving, TERCET_IN(double) nodes,
             TERCET_INOUT(double) subscales, TERCET_OUT(double) partials) {
  const BlockWork block = lists.blocks[team_index(team)];
  if (team_index(team) + lead < team_count(team))
    fetch_elements(team, lists.blocks[team_index(team) + lead], BLOCK_ELEMENTS, 1, lists,
                   subscales);
  if (driving.forced_nodes > 0) {
    step_elements(team, block, lists.corners, driving, nodes, subscales);
  } else {
    step_elements(team, block, lists.corners, without_force(driving), nodes, subscales);
  }
  stage_plan(team, block, lists.orders);
  team_barrier(team);
  sum_by_plan(team, block, partials);
}
TERCET_FLOPS(element_step, SHAPE_FLOPS + ELEMENT_FLOPS)

TERCET_KERNELS_END
