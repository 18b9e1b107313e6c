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

// As node_step. Each member's `faces` are `face_values` long.
TERCET_KERNEL_AT(NODE_LANES)
batch_node_step(Team team, Index count, double dt, TERCET_IN(int) first_partial,
                TERCET_IN(int) node_partials, TERCET_IN(double) partials, TERCET_IN(int) first_term,
                TERCET_IN(int) term_faces, TERCET_IN(double) term_vectors, Index face_values,
                TERCET_IN(double) faces, TERCET_IN(double) fluids, TERCET_IN(double) nodes,
                TERCET_INOUT(double) state, TERCET_INOUT(double) flows,
                TERCET_PARTIALS(double) team_speeds) {
  double fastest = 0;
  const int last_partial = first_partial[count] - 1;
  TERCET_FOR_SHARE(team, item, count * BATCH_PACKS) {
    const Index node = item / BATCH_PACKS;
    const int first_member = (int)(item % BATCH_PACKS) * TERCET_PACK_WIDTH;
    Pack sums[SUM_VALUES];
    TERCET_UNROLL
    for (int v = 0; v < SUM_VALUES; ++v) sums[v] = splat(0.0);
    for (int k = first_partial[node]; k < first_partial[node + 1]; ++k) {
      const Index later = node_partials[smaller(k + FETCH_PARTIALS / 4, last_partial)];
      TERCET_UNROLL
      for (int v = 0; v < SUM_VALUES; ++v) {
        if (TERCET_PACK_WIDTH > 1) fetch_ahead(partials, later * BATCH_ITEM + v * BATCH_WIDTH);
        sums[v] += load_pack(partials,
                             (Index)node_partials[k] * BATCH_ITEM + v * BATCH_WIDTH + first_member);
      }
    }

    const Index first = node * BATCH_ITEM + first_member;
    const double inverse_mass = nodes[node * NODE_SIZE + NODE_INVERSE_MASS];
    const Records residuals = {sums[0], sums[1], sums[2], sums[3]};
    Record residual[TERCET_PACK_WIDTH];
    Record flow[TERCET_PACK_WIDTH];
    rows_of(residuals, residual);
    // Only boundary terms read the old flow.
    rows_of(first_term[node] < first_term[node + 1] ? batch_records(flows, first) : residuals,
            flow);
    TERCET_UNROLL
    for (int m = 0; m < TERCET_PACK_WIDTH; ++m) {
      const Index member = first_member + m;
      const Terms terms = {first_term[node], first_term[node + 1], member * face_values,
                           member * 4 * first_term[count]};
      const Record old = load_record(state, (member * count + node) * STATE_SIZE);
      const Record updated = stepped(old, flow[m], residual[m], dt * inverse_mass, 1, terms,
                                     term_faces, term_vectors, faces);
      store_record(state, (member * count + node) * STATE_SIZE, updated);
      flow[m] = extrapolated(old, updated);
      fastest = faster(fastest, updated, fluids[FLUID_SPEED_SCALE * BATCH_WIDTH + member]);
    }
    const Records next = packs_of(flow);
    const Pack values[SUM_VALUES] = {next.a,
                                     next.b,
                                     next.c,
                                     next.d,
                                     inverse_mass * sums[4],
                                     inverse_mass * sums[5],
                                     inverse_mass * sums[6]};
    TERCET_UNROLL
    for (int v = 0; v < SUM_VALUES; ++v) store_pack(flows, first + v * BATCH_WIDTH, values[v]);
  }
  store_team_max(team, splat(fastest), team_speeds, 0);
}
TERCET_FLOPS(batch_node_step, NODE_FLOPS)

TERCET_KERNELS_END
