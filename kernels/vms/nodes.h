// The kernels that read the sums at nodes, with those of walls.h.
#pragma once

#include "kernels/vms/walls.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// A CPU prefetches as many partials as the node has, from further on in the list.
TERCET_INLINE void fetch_partials(NodeSums sums, Index node, Index member) {
  const int last = sums.first_partial[sums.nodes] - 1;
  for (int k = sums.first_partial[node]; k < sums.first_partial[node + 1]; ++k) {
    const int partial = sums.node_partials[smaller(k + FETCH_PARTIALS, last)];
    fetch_near(sums.partials, (member * sums.partial_count + partial) * SUM_SIZE);
  }
}

// Adds each node's partials, and steps it. Each team reports its largest scaled square of a speed.
TERCET_KERNEL_AT(NODE_LANES)
node_step(Team team, int members, double dt, NodeSums sums, BoundaryArrays boundary,
          TERCET_INOUT(double) state, TERCET_INOUT(Real) flows,
          TERCET_PARTIALS(double) team_speeds) {
  double fastest = 0;
  for (int member = 0; member < members; ++member) {
    const double scale = sums.fluids[member * FLUID_SIZE + FLUID_SPEED_SCALE];
    TERCET_FOR_SHARE(team, node, sums.nodes) {
      if (TERCET_PACK_WIDTH > 1) fetch_partials(sums, node, member);
      fastest = faster(fastest, step_node(node, member, dt, sums, boundary, state, flows), scale);
    }
  }
  store_team_max(team, splat(fastest), team_speeds, 0);
}
TERCET_FLOPS(node_step, NODE_FLOPS)

// One member's state and residual at a list of nodes.
TERCET_KERNEL read_nodes(Team team, Index count, TERCET_IN(int) list, NodeSums sums, Index member,
                         TERCET_IN(double) state, TERCET_OUT(double) readings) {
  TERCET_FOR_SHARE(team, k, count) {
    store_record(readings, k * READING_SIZE,
                 load_record(state, (member * sums.nodes + list[k]) * STATE_SIZE));
    store_record(readings, k * READING_SIZE + READING_RESIDUAL,
                 totals_at(sums, list[k], member).residual);
  }
}

typedef struct {
  Index count;
  TERCET_IN(int) items;       // [item][3]: a node, a member, and the place of its term
  TERCET_IN(double) normals;  // [item][4]: n_A
  TERCET_OUT(double) terms;
} FlowItems;

// The terms n_A . u*_A of the flows through faces, where u* is what the node pass would give if the
// outlets had no load.
TERCET_KERNEL unloaded_flows(Team team, FlowItems list, double dt, NodeSums sums,
                             BoundaryArrays boundary, TERCET_IN(double) state,
                             TERCET_IN(Real) flows) {
  TERCET_FOR_SHARE(team, k, list.count) {
    const Index node = list.items[3 * k], member = list.items[3 * k + 1],
                term = boundary.first_term[node];
    const Record face = face_of_term(boundary, member, term);
    Record unloaded = record_element(face, FACE_VALUE) * vector_of_term(boundary, member, term);
    if ((int)record_element(face, FACE_KIND) != FACE_IS_GIVEN) {
      const Index own = member * sums.nodes + node;
      const double factor = dt * inverse_mass_at(sums, node);
      unloaded = with_boundary(
          load_record(state, own * STATE_SIZE) - factor * totals_at(sums, node, member).residual,
          load_real_record(flows, own * FLOW_SIZE), factor, 0, boundary, node, member);
    }
    list.terms[list.items[3 * k + 2]] = dot_of_three(unloaded, load_record(list.normals, k * 4));
  }
}
TERCET_FLOPS(unloaded_flows, 29)  // the mean of 9 at a given node and 49 at an outlet

TERCET_KERNELS_END
