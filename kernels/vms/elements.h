// Kernels over elements. A team takes one block: it leaves each corner's values in scratch, then
// sums them into the block's partials in a fixed order, so there are no races and no atomics.
#pragma once

#include "kernels/vms/corner_sums.h"

TERCET_KERNELS_BEGIN(tercet::vms)

TERCET_INLINE Records vertex_records(TERCET_IN(double) nodes, TERCET_IN(int) corners,
                                     BlockWork block, int e, int a, int offset) {
  return gather_records(nodes, corners, grouped(block, e, a, 4), NODE_SIZE, offset);
}

TERCET_INLINE Vector subscale_at(TERCET_IN(double) subscales, BlockWork block, int e, int a) {
  return vector_of(load_pack(subscales, grouped(block, e, 3 * a, SUBSCALE_SIZE)),
                   load_pack(subscales, grouped(block, e, 3 * a + 1, SUBSCALE_SIZE)),
                   load_pack(subscales, grouped(block, e, 3 * a + 2, SUBSCALE_SIZE)));
}

// A CPU's own prefetcher falls behind this kernel. Each Pack asks for its share of the cache lines
// of later subscales, of the next block's nodes, and of the partials that its block will store.
TERCET_INLINE void fetch_for_later(TERCET_IN(double) subscales, TERCET_IN(double) nodes,
                                   TERCET_IN(int) partial_nodes, TERCET_OUT(double) partials,
                                   BlockWork block, int e) {
  if (TERCET_PACK_WIDTH == 1) return;
  const Index element = (Index)block.first_group * GROUP_ELEMENTS + e + FETCH_ELEMENTS;
  TERCET_UNROLL
  for (int k = 0; k < TERCET_PACK_WIDTH * SUBSCALE_SIZE; k += 8)
    fetch_ahead(subscales, element * SUBSCALE_SIZE + k);
  TERCET_UNROLL
  for (int k = 0; k < TERCET_PACK_WIDTH / 2; ++k) {
    const Index partial = smaller(block.first_partial + e / 2 + k, block.end_partial - 1);
    fetch_for_store(partials, partial * SUM_SIZE);
    const Index node = partial_nodes[block.end_partial + e / 2 + k];
    fetch_ahead(nodes, node * NODE_SIZE);
    fetch_ahead(nodes, node * NODE_SIZE + NODE_SIZE - 1);
  }
}

// Sums the lumped mass and the Laplacian's row sums, in place of the first two residuals.
TERCET_KERNEL element_geometry(Team team, TERCET_IN(BlockWork) blocks, TERCET_IN(int) corners,
                               TERCET_IN(int) first_corner, TERCET_IN(ShortIndex) partial_corners,
                               TERCET_IN(Index) orders, TERCET_IN(double) nodes,
                               TERCET_OUT(double) partials) {
  const BlockWork block = blocks[team_index(team)];
  const Pack zero = splat(0.0);
  TERCET_FOR_PACKS(team, e, 0, block.size) {
    Vector x[4];
    VMS_FOR_VERTICES(a) {
      x[a] = first_three(vertex_records(nodes, corners, block, e, a, NODE_PLACE));
    }
    const Shape shape = shape_of(x);
    VMS_FOR_VERTICES(a) {
      const Residual sums = {vector_of(0.25 * shape.volume, laplacian_row_sum(&shape, a), zero),
                             zero, vector_of(zero, zero, zero)};
      store_corner(team, e, a, sums);
    }
  }
  sum_corners(team, block, first_corner, partial_corners, orders, partials);
}

// Updates the subscales, and leaves the residuals in scratch. The geometry is recomputed from the
// nodes, which costs less than reading it.
TERCET_INLINE void step_elements(Team team, BlockWork block, TERCET_IN(int) corners,
                                 TERCET_IN(double) nodes, TERCET_OUT(double) partials, double dt,
                                 TERCET_IN(double) fluids, Index forced_nodes,
                                 TERCET_IN(double) minus_force, TERCET_IN(int) partial_nodes,
                                 TERCET_INOUT(double) subscales) {
  const Coefficients coefficients = {splat(fluids[FLUID_VISCOSITY * BATCH_WIDTH]),
                                     splat(fluids[FLUID_SOUND_SPEED_SQUARED * BATCH_WIDTH]), dt};
  TERCET_FOR_PACKS(team, e, 0, block.size) {
    fetch_for_later(subscales, nodes, partial_nodes, partials, block, e);
    Vector x[4];
    Vector projection[4];
    Pack pressure[4];
    Flow flow;
    VMS_FOR_VERTICES(a) {
      flow.minus_force[a] = vector_of(splat(0.0), splat(0.0), splat(0.0));
      if (forced_nodes > 0) {
        flow.minus_force[a] =
            first_three(gather_records(minus_force, corners, grouped(block, e, a, 4), 4, 0));
      }
    }
    VMS_FOR_VERTICES(a) {
      x[a] = first_three(vertex_records(nodes, corners, block, e, a, NODE_PLACE));
      const Records values = vertex_records(nodes, corners, block, e, a, NODE_FLOW);
      flow.velocity[a] = first_three(values);
      pressure[a] = values.d;
      projection[a] = first_three(vertex_records(nodes, corners, block, e, a, NODE_PROJECTION));
    }
    Vector subscale[4];
    VMS_FOR_VERTICES(a) subscale[a] = subscale_at(subscales, block, e, a);
    const Shape shape = shape_of(x);
    set_gradients(&flow, &shape, pressure);
    update_subscales(coefficients, &shape, &flow, projection, subscale);

    Vector convection[4];
    VMS_FOR_VERTICES(a) {
      store_pack(subscales, grouped(block, e, 3 * a, SUBSCALE_SIZE), subscale[a].x);
      store_pack(subscales, grouped(block, e, 3 * a + 1, SUBSCALE_SIZE), subscale[a].y);
      store_pack(subscales, grouped(block, e, 3 * a + 2, SUBSCALE_SIZE), subscale[a].z);
      convection[a] = convection_at(&flow, subscale, a);
    }
    const Balance balance = balance_of(coefficients, &shape, &flow, subscale, convection);
    VMS_FOR_VERTICES(a) {
      store_corner(team, e, a, residual_at(&balance, shape.gradient[a], convection[a]));
    }
  }
}

// A GPU holds `lead` teams at once, so that many later comes the team that takes this one's place.
TERCET_KERNEL_AT(ELEMENT_LANES)
element_step(Team team, TERCET_IN(BlockWork) blocks, TERCET_IN(int) corners,
             TERCET_IN(int) first_corner, TERCET_IN(ShortIndex) partial_corners,
             TERCET_IN(Index) orders, TERCET_IN(double) nodes, TERCET_OUT(double) partials,
             double dt, TERCET_IN(double) fluids, Index forced_nodes, TERCET_IN(double) minus_force,
             TERCET_IN(int) partial_nodes, int lead, TERCET_INOUT(double) subscales) {
  const BlockWork block = blocks[team_index(team)];
  if (TERCET_PACK_WIDTH == 1 && team_index(team) + lead < team_count(team)) {
    fetch_elements(team, blocks[team_index(team) + lead], BLOCK_ELEMENTS, 1, corners, orders,
                   subscales);
  }
  // On a GPU, a copy without a force has registers to spare.
  if (TERCET_PACK_WIDTH > 1 || forced_nodes > 0) {
    step_elements(team, block, corners, nodes, partials, dt, fluids, forced_nodes, minus_force,
                  partial_nodes, subscales);
  } else {
    step_elements(team, block, corners, nodes, partials, dt, fluids, 0, minus_force, partial_nodes,
                  subscales);
  }
  sum_corners(team, block, first_corner, partial_corners, orders, partials);
}

TERCET_KERNELS_END
