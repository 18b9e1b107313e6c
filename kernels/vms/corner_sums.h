// Summing a block's corners to its partials, through scratch. One lane adds each corner to a sum
// there, in the order of the elements. Many lanes leave their corners there, and then follow a plan
// (see plan_layout.h).
#pragma once

#include "kernels/vms/groups.h"
#include "kernels/vms/physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// The record of a corner's values that lies at `offset` in a sum.
TERCET_INLINE Records summed_records(Residual r, int offset) {
  const Records residual = {r.momentum.x, r.momentum.y, r.momentum.z, r.continuity};
  const Records projection = {r.projection.x, r.projection.y, r.projection.z, r.projection.z};
  return offset == SUM_RESIDUAL ? residual : projection;
}

// For many lanes. One lane must wait for all four vertices, to keep the order of the elements.
TERCET_INLINE void store_corner(Team team, int e, int a, Residual r) {
  if (TERCET_PACK_WIDTH > 1) return;
  VMS_FOR_SUM_VALUES(v)
  store_pack(team_scratch(team), v * PLANE_SIZE + a * BLOCK_ELEMENTS + e, residual_value(r, v));
}

// For one lane.
TERCET_INLINE void add_corners(Team team, BlockWork block, TERCET_IN(ShortIndex) corner_slots,
                               int e, const Residual* corners) {
  if (TERCET_PACK_WIDTH == 1) return;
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

TERCET_INLINE void finish_sums(Team team, BlockWork block, TERCET_IN(Index) orders,
                               TERCET_OUT(double) partials) {
  if (TERCET_PACK_WIDTH == 1) {
    stage_plan(team, block, orders);
    team_barrier(team);
    sum_by_plan(team, block, partials);
    return;
  }
  for (Index slot = 0; slot < block.end_partial - block.first_partial; ++slot) {
    TERCET_FOR_PACKS(team, k, 0, SUM_SIZE) {
      store_pack(partials, (block.first_partial + slot) * SUM_SIZE + k,
                 load_pack(team_scratch(team), slot * SLOT_SIZE + SLOT_SUMS + k));
    }
  }
}

TERCET_KERNELS_END
