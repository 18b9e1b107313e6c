// Summing a block's corners to its partials, through scratch. One lane keeps each corner as two
// records and follows the lists of TetPart. Many lanes follow a plan (see plan_layout.h).
#pragma once

#include "kernels/vms/groups.h"
#include "kernels/vms/physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

TERCET_INLINE void store_corner(Team team, int e, int a, Residual r) {
  const Scratch scratch = team_scratch(team);
  if (TERCET_PACK_WIDTH == 1) {
    VMS_FOR_SUM_VALUES(v)
    store_pack(scratch, v * PLANE_SIZE + a * BLOCK_ELEMENTS + e, residual_value(r, v));
  } else {
    const Index first = ((Index)e * 4 + a) * SUM_SIZE;
    const Records residual = {r.momentum.x, r.momentum.y, r.momentum.z, r.continuity};
    const Records projection = {r.projection.x, r.projection.y, r.projection.z, r.projection.z};
    store_records(scratch, first + SUM_RESIDUAL, 4 * SUM_SIZE, residual);
    store_records(scratch, first + SUM_PROJECTION, 4 * SUM_SIZE, projection);
  }
}

TERCET_INLINE void sum_by_lists(Team team, BlockWork block, TERCET_IN(int) first_corner,
                                TERCET_IN(ShortIndex) partial_corners,
                                TERCET_OUT(double) partials) {
  const Scratch scratch = team_scratch(team);
  for (int partial = block.first_partial; partial < block.end_partial; ++partial) {
    Record residual = record_of(0, 0, 0, 0);
    Record projection = residual;
    const int end = first_corner[partial + 1];
    for (int k = first_corner[partial]; k < end; ++k) {
      const int first = partial_corners[k] * SUM_SIZE;
      residual = residual + load_scratch_record(scratch, first + SUM_RESIDUAL);
      projection = projection + load_scratch_record(scratch, first + SUM_PROJECTION);
    }
    store_record(partials, (Index)partial * SUM_SIZE + SUM_RESIDUAL, residual);
    store_record(partials, (Index)partial * SUM_SIZE + SUM_PROJECTION, projection);
  }
}

// Each lane copies two orders, so that one wait for memory serves a whole block.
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

// The last lane of a chain fills the spare value, so that whole sectors are written.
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

TERCET_INLINE void sum_corners(Team team, BlockWork block, TERCET_IN(int) first_corner,
                               TERCET_IN(ShortIndex) partial_corners, TERCET_IN(Index) orders,
                               TERCET_OUT(double) partials) {
  if (TERCET_PACK_WIDTH == 1) {
    stage_plan(team, block, orders);
    team_barrier(team);
    sum_by_plan(team, block, partials);
  } else {
    sum_by_lists(team, block, first_corner, partial_corners, partials);
  }
}

TERCET_KERNELS_END
