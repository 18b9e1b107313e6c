// Kernels over elements. A team takes one block: it leaves each corner's values in scratch, then
// sums them into the block's partials in a fixed order, so there are no races and no atomics.
#pragma once

#include "common/device/language/records.h"
#include "kernels/vms/physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

enum {
  ELEMENT_STRIDE = TERCET_PACK_WIDTH > 1 ? PACKS_ELEMENT_STRIDE : LANES_ELEMENT_STRIDE,
  CORNER_STRIDE = ELEMENT_STRIDE / 4
};

// Where a block's element e has value k of `count`, in an array stored by groups.
TERCET_INLINE Index grouped(TetBlock block, int e, int k, int count) {
  const Index group = block.first_group + (int)((unsigned)e / GROUP_ELEMENTS);
  return group * count * GROUP_ELEMENTS + (int)((unsigned)e % GROUP_ELEMENTS) + k * GROUP_ELEMENTS;
}

TERCET_INLINE Records vertex_records(TERCET_IN(double) nodes, TERCET_IN(int) corners,
                                     TetBlock block, int e, int a, int offset) {
  return gather_records(nodes, corners, grouped(block, e, a, 4), NODE_SIZE, offset);
}

TERCET_INLINE Vector subscale_at(TERCET_IN(double) subscales, TetBlock block, int e, int a) {
  return vector_of(load_pack(subscales, grouped(block, e, 3 * a, SUBSCALE_SIZE)),
                   load_pack(subscales, grouped(block, e, 3 * a + 1, SUBSCALE_SIZE)),
                   load_pack(subscales, grouped(block, e, 3 * a + 2, SUBSCALE_SIZE)));
}

// A CPU's own prefetcher falls behind this kernel. Each Pack asks for its share of the cache lines
// of later subscales, of the next block's nodes, and of the partials that its block will store.
TERCET_INLINE void fetch_for_later(TERCET_IN(double) subscales, TERCET_IN(double) nodes,
                                   TERCET_IN(int) partial_nodes, TERCET_OUT(double) partials,
                                   TetBlock block, TetBlock next, int e) {
  if (TERCET_PACK_WIDTH == 1) return;
  const Index element = (Index)block.first_group * GROUP_ELEMENTS + e + FETCH_ELEMENTS;
  TERCET_UNROLL
  for (int k = 0; k < TERCET_PACK_WIDTH * SUBSCALE_SIZE; k += 8)
    fetch_ahead(subscales, element * SUBSCALE_SIZE + k);
  TERCET_UNROLL
  for (int k = 0; k < TERCET_PACK_WIDTH / 2; ++k) {
    const Index partial = smaller(block.first_partial + e / 2 + k, next.first_partial - 1);
    fetch_for_store(partials, partial * SUM_SIZE);
    const Index node = partial_nodes[next.first_partial + e / 2 + k];
    fetch_ahead(nodes, node * NODE_SIZE);
    fetch_ahead(nodes, node * NODE_SIZE + NODE_SIZE - 1);
  }
}

// The vertices of an element must be stored in ascending order.
TERCET_INLINE void store_corner(Team team, int e, int a, Residual r) {
  const Index first = (Index)e * ELEMENT_STRIDE + a * CORNER_STRIDE;
  const Records residual = {r.momentum.x, r.momentum.y, r.momentum.z, r.continuity};
  const Records projection = {r.projection.x, r.projection.y, r.projection.z, r.projection.z};
  store_records(team_scratch(team), first + SUM_RESIDUAL, ELEMENT_STRIDE, residual);
  store_records(team_scratch(team), first + SUM_PROJECTION, ELEMENT_STRIDE, projection);
}

TERCET_INLINE void sum_corners(Team team, int first_partial, int end_partial,
                               TERCET_IN(int) first_corner, TERCET_IN(ShortIndex) partial_corners,
                               TERCET_OUT(double) partials) {
  const Scratch scratch = team_scratch(team);
  team_barrier(team);
  TERCET_FOR_EACH(team, partial, first_partial, end_partial) {
    Record residual = record_of(0, 0, 0, 0);
    Record projection = residual;
    const int end = first_corner[partial + 1];
    for (int k = first_corner[partial]; k < end; ++k) {
      const int corner = partial_corners[k];
      const int first = corner * CORNER_STRIDE + corner / 4 * (ELEMENT_STRIDE - 4 * CORNER_STRIDE);
      residual = residual + load_record(scratch, first + SUM_RESIDUAL);
      projection = projection + load_record(scratch, first + SUM_PROJECTION);
    }
    store_record(partials, (Index)partial * SUM_SIZE + SUM_RESIDUAL, residual);
    store_record(partials, (Index)partial * SUM_SIZE + SUM_PROJECTION, projection);
  }
}

// Sums the lumped mass and the Laplacian's row sums, in place of the first two residuals.
TERCET_KERNEL element_geometry(Team team, TERCET_IN(int) block_list, TERCET_IN(TetBlock) blocks,
                               TERCET_IN(int) corners, TERCET_IN(int) first_corner,
                               TERCET_IN(ShortIndex) partial_corners, TERCET_IN(double) nodes,
                               TERCET_OUT(double) partials) {
  const TetBlock block = blocks[block_list[team_index(team)]];
  const TetBlock next = blocks[block_list[team_index(team)] + 1];
  const Pack zero = splat(0.0);
  TERCET_FOR_PACKS(team, e, 0, (next.first_group - block.first_group) * GROUP_ELEMENTS) {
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
  sum_corners(team, block.first_partial, next.first_partial, first_corner, partial_corners,
              partials);
}

// Updates the subscales, and sums the residuals. The geometry is recomputed from the nodes, which
// costs less than reading it.
TERCET_KERNEL element_step(Team team, TERCET_IN(int) block_list, TERCET_IN(TetBlock) blocks,
                           TERCET_IN(int) corners, TERCET_IN(int) first_corner,
                           TERCET_IN(ShortIndex) partial_corners, TERCET_IN(double) nodes,
                           TERCET_OUT(double) partials, double dt, TERCET_IN(double) fluids,
                           Index forced_nodes, TERCET_IN(double) minus_force,
                           TERCET_IN(int) partial_nodes, TERCET_INOUT(double) subscales) {
  const TetBlock block = blocks[block_list[team_index(team)]];
  const TetBlock next = blocks[block_list[team_index(team)] + 1];
  const Coefficients coefficients = {splat(fluids[FLUID_VISCOSITY * BATCH_WIDTH]),
                                     splat(fluids[FLUID_SOUND_SPEED_SQUARED * BATCH_WIDTH]), dt};
  TERCET_FOR_PACKS(team, e, 0, (next.first_group - block.first_group) * GROUP_ELEMENTS) {
    fetch_for_later(subscales, nodes, partial_nodes, partials, block, next, e);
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
    const Shape shape = shape_of(x);
    set_gradients(&flow, &shape, pressure);
    Vector subscale[4];
    VMS_FOR_VERTICES(a) {
      subscale[a] = subscale_at(subscales, block, e, a);
    }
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
  sum_corners(team, block.first_partial, next.first_partial, first_corner, partial_corners,
              partials);
}

TERCET_KERNELS_END
