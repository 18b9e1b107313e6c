// The plain schedule: the two passes of docs/vms.md, for any device. The tuned kernels call the
// same formulas and add in the same order, so they must give the same bits.
//
//   nodes     [node][NODE_SIZE]           (U, P), pi, x and 1/m
//   scratch   [value][vertex][element]    what each element of a block gives each of its vertices
//   partials  [partial][SUM_SIZE]         their sum over one block at one node
#pragma once

#include "kernels/vms/element_arrays.h"
#include "kernels/vms/node_physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// A team has one block. Its partial p is the sum of the corners partial_corners[first_corner[p]] to
// partial_corners[first_corner[p + 1] - 1], each given as 4 element + vertex.
typedef struct {
  TERCET_IN(BlockWork) blocks;
  TERCET_IN(int) corners;
  TERCET_IN(int) first_corner;
  TERCET_IN(ShortIndex) partial_corners;
} PlainLists;

TERCET_INLINE int corner_value(int v, int a, int e) { return (4 * v + a) * BLOCK_ELEMENTS + e; }

// Of the first `count` values in scratch.
TERCET_INLINE void sum_corners(Team team, BlockWork block, PlainLists lists, int count,
                               TERCET_OUT(double) partials) {
  team_barrier(team);
  TERCET_FOR_EACH(team, p, block.first_partial, block.end_partial) {
    for (int v = 0; v < count; ++v) {
      double sum = 0;
      TERCET_IN_ORDER
      for (int k = lists.first_corner[p]; k < lists.first_corner[p + 1]; ++k)
        sum += team_scratch(
            team)[corner_value(v, lists.partial_corners[k] % 4, lists.partial_corners[k] / 4)];
      partials[(Index)p * SUM_SIZE + v] = sum;
    }
  }
}

// Steps each element's subscales, and sums (Ru, Rp, B) at its vertices.
TERCET_KERNEL plain_elements(Team team, PlainLists lists, Driving driving, TERCET_IN(double) nodes,
                             TERCET_INOUT(double) subscales, TERCET_OUT(double) partials) {
  const BlockWork block = lists.blocks[team_index(team)];
  const Coefficients coefficients = single_coefficients(driving);
  TERCET_FOR_PACKS(team, e, 0, block.size) {
    Element at;
    read_element(&at, block, e, lists.corners, nodes, driving, subscales);
    const Shape shape = shape_of(at.x);            // V and g_a
    set_gradients(&at.flow, &shape, at.pressure);  // G and grad P
    update_subscales(coefficients, &shape, &at.flow, at.projection, at.subscale);
    Vector convection[4];  // q_a
    VMS_FOR_VERTICES(a) {
      store_subscale(subscales, block, e, a, at.subscale[a]);
      convection[a] = convection_at(&at.flow, at.subscale, a);
    }
    const Balance balance = balance_of(coefficients, &shape, &at.flow, at.subscale, convection);
    VMS_FOR_VERTICES(a) {
      const Residual residual = residual_at(&balance, shape.gradient[a], convection[a]);
      VMS_FOR_SUM_VALUES(v) {
        store_pack(team_scratch(team), corner_value(v, a, e), residual_value(residual, v));
      }
    }
  }
  sum_corners(team, block, lists, SUM_VALUES, partials);
}
TERCET_FLOPS(plain_elements, SHAPE_FLOPS + ELEMENT_FLOPS)

// Adds each node's partials, and steps it. Each team reports its largest scaled square of a speed.
TERCET_KERNEL plain_nodes(Team team, double dt, NodeSums sums, BoundaryArrays boundary,
                          TERCET_IN(double) fluids, TERCET_INOUT(double) state,
                          TERCET_INOUT(double) nodes, TERCET_PARTIALS(double) team_speeds) {
  double fastest = 0;
  TERCET_FOR_SHARE(team, node, sums.layout.nodes) {
    fastest = faster(fastest, step_node(node, dt, sums, boundary, state, nodes),
                     fluids[FLUID_SPEED_SCALE * BATCH_WIDTH]);
  }
  store_team_max(team, splat(fastest), team_speeds, 0);
}
TERCET_FLOPS(plain_nodes, NODE_FLOPS)

// For the set-up of every schedule: sums the lumped mass and the Laplacian's row sums, in place of
// the first two residuals.
TERCET_KERNEL element_geometry(Team team, PlainLists lists, TERCET_IN(double) nodes,
                               TERCET_OUT(double) partials) {
  const BlockWork block = lists.blocks[team_index(team)];
  TERCET_FOR_PACKS(team, e, 0, block.size) {
    Vector x[4];
    VMS_FOR_VERTICES(a)
      x[a] = first_three(at_vertex(nodes, lists.corners, block, e, a, NODE_PLACE));
    const Shape shape = shape_of(x);
    VMS_FOR_VERTICES(a) {
      store_pack(team_scratch(team), corner_value(0, a, e), 0.25 * shape.volume);
      store_pack(team_scratch(team), corner_value(1, a, e), laplacian_row_sum(&shape, a));
    }
  }
  sum_corners(team, block, lists, 2, partials);
}

TERCET_KERNELS_END
