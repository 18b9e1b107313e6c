// Kernels over nodes. Each adds its partials in the order of the whole mesh's blocks.
#pragma once

#include "kernels/vms/node_physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

typedef struct {
  Record residual, projection;
} Sums;

TERCET_INLINE Sums sums_at(Index node, TERCET_IN(int) first_partial, TERCET_IN(int) node_partials,
                           TERCET_IN(double) partials) {
  Sums sums = {record_of(0, 0, 0, 0), record_of(0, 0, 0, 0)};
  const int end = first_partial[node + 1];
  for (int k = first_partial[node]; k < end; ++k) {
    const Index first = (Index)node_partials[k] * SUM_SIZE;
    sums.residual = sums.residual + load_record(partials, first + SUM_RESIDUAL);
    sums.projection = sums.projection + load_record(partials, first + SUM_PROJECTION);
  }
  return sums;
}

// Steps u and p, applies the boundary terms, and leaves pi and the extrapolated flow for the next
// element pass. Each team reports its largest scaled square of a speed.
TERCET_KERNEL_AT(NODE_LANES)
node_step(Team team, Index count, double dt, TERCET_IN(int) first_partial,
          TERCET_IN(int) node_partials, TERCET_IN(double) partials, TERCET_IN(int) first_term,
          TERCET_IN(int) term_faces, TERCET_IN(double) term_vectors, TERCET_IN(double) faces,
          TERCET_IN(double) fluids, TERCET_INOUT(double) state, TERCET_INOUT(double) nodes,
          TERCET_PARTIALS(double) team_speeds) {
  double fastest = 0;
  const int last_partial = first_partial[count] - 1;
  TERCET_FOR_SHARE(team, node, count) {
    if (TERCET_PACK_WIDTH > 1) {
      for (int k = first_partial[node]; k < first_partial[node + 1]; ++k) {
        fetch_ahead(partials,
                    (Index)node_partials[smaller(k + FETCH_PARTIALS, last_partial)] * SUM_SIZE);
      }
    }
    const Sums sums = sums_at(node, first_partial, node_partials, partials);
    const Record old = load_record(state, node * STATE_SIZE);
    const double inverse_mass = nodes[node * NODE_SIZE + NODE_INVERSE_MASS];
    const Terms terms = {first_term[node], first_term[node + 1], 0, 0};
    Record flow = old;  // only boundary terms read it
    if (terms.first < terms.end) flow = load_record(nodes, node * NODE_SIZE + NODE_FLOW);
    const Record updated = stepped(old, flow, sums.residual, dt * inverse_mass, 1, terms,
                                   term_faces, term_vectors, faces);
    store_record(state, node * STATE_SIZE, updated);
    store_record(nodes, node * NODE_SIZE + NODE_FLOW, extrapolated(old, updated));
    store_record(nodes, node * NODE_SIZE + NODE_PROJECTION, inverse_mass * sums.projection);
    fastest = faster(fastest, updated, fluids[FLUID_SPEED_SCALE * BATCH_WIDTH]);
  }
  store_team_max(team, splat(fastest), team_speeds, 0);
}
TERCET_FLOPS(node_step, NODE_FLOPS)

// The state and the sums of the last element pass, at a list of nodes, in one of `width` members.
// The member's state begins at record `first`.
TERCET_KERNEL read_nodes(Team team, Index count, TERCET_IN(int) list, TERCET_IN(int) first_partial,
                         TERCET_IN(int) node_partials, TERCET_IN(double) partials,
                         Index partial_size, int width, int member, Index first,
                         TERCET_IN(double) state, TERCET_OUT(double) readings) {
  TERCET_FOR_SHARE(team, k, count) {
    const Index node = list[k];
    store_record(readings, k * READING_SIZE, load_record(state, (first + node) * STATE_SIZE));
    for (int v = 0; v < SUM_VALUES; ++v) {
      double sum = 0;
      for (int m = first_partial[node]; m < first_partial[node + 1]; ++m)
        sum += partials[node_partials[m] * partial_size + v * width + member];
      readings[k * READING_SIZE + READING_RESIDUAL + v] = sum;
    }
  }
}

TERCET_KERNELS_END
