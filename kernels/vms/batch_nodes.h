// The node pass for a batch of samples.
#pragma once

#include "kernels/vms/node_physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// The first four values of the item that begins at `first`.
TERCET_INLINE Records batch_records(TERCET_IN(double) values, Index first) {
  const Records records = {load_pack(values, first), load_pack(values, first + BATCH_WIDTH),
                           load_pack(values, first + 2 * BATCH_WIDTH),
                           load_pack(values, first + 3 * BATCH_WIDTH)};
  return records;
}

// As node_step, with a Pack of members at a time.
TERCET_KERNEL_AT(NODE_LANES)
batch_node_step(Team team, double dt, NodeSums sums, BoundaryArrays boundary,
                TERCET_IN(double) fluids, TERCET_IN(double) nodes, TERCET_INOUT(double) state,
                TERCET_INOUT(double) flows, TERCET_PARTIALS(double) team_speeds) {
  double fastest = 0;
  const Index count = sums.layout.nodes;
  const int last = sums.first[count] - 1;
  TERCET_FOR_SHARE(team, item, count * BATCH_PACKS) {
    const Index node = item / BATCH_PACKS;
    const int first_member = (int)(item % BATCH_PACKS) * TERCET_PACK_WIDTH;
    Pack total[SUM_VALUES];
    TERCET_UNROLL
    for (int v = 0; v < SUM_VALUES; ++v) total[v] = splat(0.0);
    for (int k = sums.first[node]; k < sums.first[node + 1]; ++k) {
      const Index later = sums.places[smaller(k + FETCH_PARTIALS / 4, last)];
      TERCET_UNROLL
      for (int v = 0; v < SUM_VALUES; ++v) {
        if (TERCET_PACK_WIDTH > 1) fetch_ahead(sums.partials, later * BATCH_ITEM + v * BATCH_WIDTH);
        total[v] += load_pack(sums.partials,
                              (Index)sums.places[k] * BATCH_ITEM + v * BATCH_WIDTH + first_member);
      }
    }

    const Index first = node * BATCH_ITEM + first_member;
    const double inverse_mass = nodes[node * NODE_SIZE + NODE_INVERSE_MASS];
    const bool has_terms = boundary.first_term[node] < boundary.first_term[node + 1];
    Records projections = {total[4], total[5], total[6], total[6]};
    Record residual[TERCET_PACK_WIDTH], flow[TERCET_PACK_WIDTH];
    if (has_terms) {
      rows_of(projections, flow);
      for (int m = 0; m < TERCET_PACK_WIDTH; ++m)
        flow[m] = along_slip_faces(flow[m], boundary, node);
      projections = packs_of(flow);
    }
    store_pack(flows, first + 4 * BATCH_WIDTH, inverse_mass * projections.a);
    store_pack(flows, first + 5 * BATCH_WIDTH, inverse_mass * projections.b);
    store_pack(flows, first + 6 * BATCH_WIDTH, inverse_mass * projections.c);

    const Records residuals = {total[0], total[1], total[2], total[3]};
    rows_of(residuals, residual);
    rows_of(has_terms ? batch_records(flows, first) : residuals, flow);
    TERCET_UNROLL
    for (int m = 0; m < TERCET_PACK_WIDTH; ++m) {
      const Index member = first_member + m;
      const Record old = load_record(state, (member * count + node) * STATE_SIZE);
      const Record updated =
          stepped(old, flow[m], residual[m], dt * inverse_mass, 1, boundary, node, member);
      store_record(state, (member * count + node) * STATE_SIZE, updated);
      flow[m] = extrapolated(old, updated);
      fastest = faster(fastest, updated, fluids[FLUID_SPEED_SCALE * BATCH_WIDTH + member]);
    }
    const Records next = packs_of(flow);
    store_pack(flows, first, next.a);
    store_pack(flows, first + BATCH_WIDTH, next.b);
    store_pack(flows, first + 2 * BATCH_WIDTH, next.c);
    store_pack(flows, first + 3 * BATCH_WIDTH, next.d);
  }
  store_team_max(team, splat(fastest), team_speeds, 0);
}
TERCET_FLOPS(batch_node_step, NODE_FLOPS)

TERCET_KERNELS_END
