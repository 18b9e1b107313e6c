// Kernels over the nodes of a single run.
#pragma once

#include "kernels/vms/node_physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// plain_nodes, with a CPU's prefetch of the partials and a cap on a GPU's registers.
TERCET_KERNEL_AT(NODE_LANES)
node_step(Team team, double dt, NodeSums sums, BoundaryArrays boundary, TERCET_IN(double) fluids,
          TERCET_INOUT(double) state, TERCET_INOUT(double) nodes,
          TERCET_PARTIALS(double) team_speeds) {
  double fastest = 0;
  const int last = sums.first[sums.layout.nodes] - 1;
  TERCET_FOR_SHARE(team, node, sums.layout.nodes) {
    for (int k = sums.first[node]; TERCET_PACK_WIDTH > 1 && k < sums.first[node + 1]; ++k)
      fetch_ahead(sums.partials, (Index)sums.places[smaller(k + FETCH_PARTIALS, last)] * SUM_SIZE);
    fastest = faster(fastest, step_node(node, dt, sums, boundary, state, nodes),
                     fluids[FLUID_SPEED_SCALE * BATCH_WIDTH]);
  }
  store_team_max(team, splat(fastest), team_speeds, 0);
}
TERCET_FLOPS(node_step, NODE_FLOPS)

// One member's state and sums at a list of nodes, in a single run or a batch.
TERCET_KERNEL read_nodes(Team team, Index count, TERCET_IN(int) list, NodeSums sums, Index member,
                         TERCET_IN(double) state, TERCET_OUT(double) readings) {
  const MemberLayout layout = sums.layout;
  TERCET_FOR_SHARE(team, k, count) {
    const Index node = list[k];
    store_record(readings, k * READING_SIZE,
                 load_record(state, (member * layout.nodes + node) * STATE_SIZE));
    for (int v = 0; v < SUM_VALUES; ++v) {
      double sum = 0;
      for (int m = sums.first[node]; m < sums.first[node + 1]; ++m)
        sum += sums.partials[sums.places[m] * layout.partial_size + v * layout.width + member];
      readings[k * READING_SIZE + READING_RESIDUAL + v] = sum;
    }
  }
}

TERCET_KERNELS_END
