// The element pass of a batch, for one lane. It walks through a block one element at a time, with a
// Pack of members, and adds to the partials in the order of the elements.
#pragma once

#include "kernels/vms/batch_element.h"
#include "kernels/vms/packs/slots.h"

TERCET_KERNELS_BEGIN(tercet::vms::packs)

// Stores each element's shape. One read then serves all eight members, which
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

// Adds a corner's residual to a partial. A block's partials stay in cache, so they reach memory
// only once, and the kernel declares them as OUT.
TERCET_INLINE void add_to_partial(TERCET_OUT(double) partials, Index first, Residual r) {
  VMS_FOR_SUM_VALUES(v) {
    store_pack(partials, first + v * BATCH_WIDTH,
               load_pack(partials, first + v * BATCH_WIDTH) + residual_value(r, v));
  }
}

// Prefetches during element e of a block: the subscales and shape of the element eight further on,
// and half of the flow and of the partial at node e/2 of the next block, which begins at `partial`.
TERCET_INLINE void fetch_for_batch(TERCET_IN(double) subscales, TERCET_IN(double) flows,
                                   TERCET_IN(double) shapes, TERCET_IN(int) partial_nodes,
                                   TERCET_OUT(double) partials, Index element, int partial, int e) {
  const Index node = partial_nodes[partial + e / 2];
  TERCET_UNROLL
  for (int k = 0; k < SUBSCALE_SIZE; ++k)
    fetch_ahead(subscales, ((element + 8) * SUBSCALE_SIZE + k) * BATCH_WIDTH);
  TERCET_UNROLL
  for (int k = 0; k < 4; ++k) {
    const int line = (e % 2 * 3 + k) * BATCH_WIDTH;
    fetch_ahead(flows, node * BATCH_ITEM + line);
    fetch_for_store(partials, (Index)(partial + e / 2) * BATCH_ITEM + line);
  }
  fetch_ahead(shapes, (element + 8) * SHAPE_SIZE);
  fetch_ahead(shapes, (element + 8) * SHAPE_SIZE + 8);
}

TERCET_INLINE void walk_block(BlockWork block, int member, SlotLists lists, Driving driving,
                              TERCET_IN(double) shapes, TERCET_IN(double) flows,
                              TERCET_INOUT(double) subscales, TERCET_OUT(double) partials) {
  const Coefficients coefficients = batch_coefficients(driving, member);
  for (Index k = (Index)block.first_partial * SUM_VALUES; k < (Index)block.end_partial * SUM_VALUES;
       ++k) {
    store_pack(partials, k * BATCH_WIDTH + member, splat(0.0));
  }
  const Index corner = corner_place(block, 0);
  for (int e = 0; e < block.size; ++e) {
    const Index element = (Index)block.first_group * GROUP_ELEMENTS + e;
    fetch_for_batch(subscales, flows, shapes, lists.partial_nodes, partials, element,
                    block.end_partial, e);
    Shape shape;
    BatchElement values;
    VMS_FOR_VERTICES(a) {
      const Index gradient = element * SHAPE_SIZE + 3 * a;
      values.nodes[a] = lists.partial_nodes[block.first_partial +
                                            lists.corner_slots[corner + 4 * e + a] / SLOT_SIZE];
      shape.gradient[a] = vector_of(splat(shapes[gradient]), splat(shapes[gradient + 1]),
                                    splat(shapes[gradient + 2]));
    }
    shape.volume = splat(shapes[element * SHAPE_SIZE + SHAPE_VOLUME]);
    read_batch_element(&values, element, member, flows, driving, subscales);
    Vector convection[4];
    const Balance balance =
        step_batch_element(&values, coefficients, &shape, subscales, convection);
    VMS_FOR_VERTICES(a) {
      const Index partial =
          block.first_partial + lists.corner_slots[corner + 4 * e + a] / SLOT_SIZE;
      add_to_partial(partials, partial * BATCH_ITEM + member,
                     residual_at(&balance, shape.gradient[a], convection[a]));
    }
  }
}

// The teams share out `count` blocks, and the Packs of members in each.
TERCET_KERNEL batch_element_step(Team team, Index count, SlotLists lists, Driving driving,
                                 TERCET_IN(double) shapes, TERCET_IN(double) flows,
                                 TERCET_INOUT(double) subscales, TERCET_OUT(double) partials) {
  TERCET_FOR_SHARE(team, item, count * BATCH_PACKS) {
    walk_block(lists.blocks[item / BATCH_PACKS], (int)(item % BATCH_PACKS) * TERCET_PACK_WIDTH,
               lists, driving, shapes, flows, subscales, partials);
  }
}
TERCET_FLOPS(batch_element_step, ELEMENT_FLOPS)  // without the shape, which members have in common

TERCET_KERNELS_END
