// Summing a block's corners to its partials, through scratch. A corner is one vertex of one
// element, and a partial is the sum of a block's corners at one node. One lane adds each corner to
// its node's slot in scratch, in the order of the elements. Many lanes leave their corners in
// scratch, and then add them up by a plan (see plan_layout.h).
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

// Leaves corner a of element e in scratch, for many lanes. One lane uses add_corners() instead,
// once it has all four, since it must add them element by element.
TERCET_INLINE void store_corner(Team team, int e, int a, Residual r) {
  if (TERCET_PACK_WIDTH > 1) return;
  VMS_FOR_SUM_VALUES(v)
  store_pack(team_scratch(team), v * PLANE_SIZE + a * BLOCK_ELEMENTS + e, residual_value(r, v));
}

// For one lane: adds the four corners of each element of the Pack at e to their nodes' slots.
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

TERCET_INLINE void finish_sums(Team team, BlockWork block, TERCET_IN(Index) orders,
                               TERCET_OUT(double) partials) {
  if (TERCET_PACK_WIDTH == 1) {
    stage_plan(team, block, orders);
    team_barrier(team);
    sum_by_plan(team, block, partials);
  } else {
    for (Index slot = 0; slot < block.end_partial - block.first_partial; ++slot) {
      TERCET_FOR_PACKS(team, k, 0, SUM_SIZE) {
        store_pack(partials, (block.first_partial + slot) * SUM_SIZE + k,
                   load_pack(team_scratch(team), slot * SLOT_SIZE + SLOT_SUMS + k));
      }
    }
  }
}

TERCET_KERNELS_END
