// The element pass for a batch. Each member's sums follow the order of the elements, which gives
// the bits of a single run.
#pragma once

#include "kernels/vms/batch_rounds.h"
#include "kernels/vms/batch_walk.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// Stores each element's shape, for a batch on a CPU. One read then serves all eight members, which
// costs less than recomputing it.
TERCET_KERNEL store_shapes(Team team, Index count, TERCET_IN(int) corners, TERCET_IN(double) nodes,
                           TERCET_OUT(double) shapes) {
  TERCET_FOR_SHARE(team, element, count) {
    Vector x[4];
    VMS_FOR_VERTICES(a) {
      const Index node =
          corners[(element / GROUP_ELEMENTS * 4 + a) * GROUP_ELEMENTS + element % GROUP_ELEMENTS];
      const Index place = node * NODE_SIZE + NODE_PLACE;
      x[a] = vector_of(splat(nodes[place]), splat(nodes[place + 1]), splat(nodes[place + 2]));
    }
    const Shape shape = shape_of(x);
    VMS_FOR_VERTICES(a) {
      shapes[element * SHAPE_SIZE + 3 * a] = pack_element(shape.gradient[a].x, 0);
      shapes[element * SHAPE_SIZE + 3 * a + 1] = pack_element(shape.gradient[a].y, 0);
      shapes[element * SHAPE_SIZE + 3 * a + 2] = pack_element(shape.gradient[a].z, 0);
    }
    shapes[element * SHAPE_SIZE + SHAPE_VOLUME] = pack_element(shape.volume, 0);
  }
}

// One lane walks through blocks (batch_walk.h), and `geometry` is the shapes from store_shapes.
// Many lanes take one block a team, in rounds (batch_rounds.h), and `geometry` is the nodes'
// positions. The lists that only the other schedule reads are empty. `minus_force` is by member,
// then node.
TERCET_KERNEL_AT(ELEMENT_LANES)
batch_element_step(Team team, Index count, TERCET_IN(BlockWork) blocks, TERCET_IN(int) corners,
                   TERCET_IN(Index) orders, TERCET_IN(ShortIndex) corner_slots,
                   TERCET_IN(int) partial_nodes, TERCET_IN(double) geometry,
                   TERCET_IN(double) flows, double dt, TERCET_IN(double) fluids, Index forced_nodes,
                   TERCET_IN(double) minus_force, TERCET_INOUT(double) subscales,
                   TERCET_OUT(double) partials) {
  if (TERCET_PACK_WIDTH == 1) {
    step_in_rounds(team, blocks[team_index(team)], corners, orders, partial_nodes, geometry, flows,
                   dt, fluids, forced_nodes, minus_force, subscales, partials);
  } else {
    TERCET_FOR_SHARE(team, item, count * BATCH_PACKS) {
      walk_block(blocks[item / BATCH_PACKS], (int)(item % BATCH_PACKS) * TERCET_PACK_WIDTH,
                 corner_slots, partial_nodes, geometry, flows, dt, fluids, forced_nodes,
                 minus_force, subscales, partials);
    }
  }
}
TERCET_FLOPS(batch_element_step, ELEMENT_FLOPS)  // without the shape, which members have in common

TERCET_KERNELS_END
