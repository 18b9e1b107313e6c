// A batch's schedule for one lane. It walks through a block one element at a time, with a Pack of
// members, and adds to the partials in the order of the elements.
#pragma once

#include "kernels/vms/batch_element.h"
#include "kernels/vms/groups.h"

TERCET_KERNELS_BEGIN(tercet::vms)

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

TERCET_INLINE void walk_block(BlockWork block, int member, TERCET_IN(ShortIndex) corner_slots,
                              TERCET_IN(int) partial_nodes, TERCET_IN(double) shapes,
                              TERCET_IN(double) flows, double dt, TERCET_IN(double) fluids,
                              Index forced_nodes, TERCET_IN(double) minus_force,
                              TERCET_INOUT(double) subscales, TERCET_OUT(double) partials) {
  const Coefficients coefficients = batch_coefficients(fluids, member, dt);
  for (Index k = (Index)block.first_partial * SUM_VALUES; k < (Index)block.end_partial * SUM_VALUES;
       ++k) {
    store_pack(partials, k * BATCH_WIDTH + member, splat(0.0));
  }
  const Index corner = corner_place(block, 0);
  for (int e = 0; e < block.size; ++e) {
    const Index element = (Index)block.first_group * GROUP_ELEMENTS + e;
    fetch_for_batch(subscales, flows, shapes, partial_nodes, partials, element, block.end_partial,
                    e);
    Shape shape;
    BatchElement values;
    VMS_FOR_VERTICES(a) {
      const Index gradient = element * SHAPE_SIZE + 3 * a;
      values.nodes[a] =
          partial_nodes[block.first_partial + corner_slots[corner + 4 * e + a] / SLOT_SIZE];
      shape.gradient[a] = vector_of(splat(shapes[gradient]), splat(shapes[gradient + 1]),
                                    splat(shapes[gradient + 2]));
    }
    shape.volume = splat(shapes[element * SHAPE_SIZE + SHAPE_VOLUME]);
    read_batch_element(&values, element, member, flows, forced_nodes, minus_force, subscales);
    Vector convection[4];
    const Balance balance =
        step_batch_element(&values, coefficients, &shape, subscales, convection);
    VMS_FOR_VERTICES(a) {
      const Index partial = block.first_partial + corner_slots[corner + 4 * e + a] / SLOT_SIZE;
      add_to_partial(partials, partial * BATCH_ITEM + member,
                     residual_at(&balance, shape.gradient[a], convection[a]));
    }
  }
}

TERCET_KERNELS_END
