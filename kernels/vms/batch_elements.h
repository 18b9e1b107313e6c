// The element pass for a batch of samples. A Pack holds one element's value in several samples, so
// there are no gathers. A lane walks through one block and adds to its partials in the order of the
// elements, which gives the bits of a single run.
#pragma once

#include "kernels/vms/physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

// Values k, k + 1 and k + 2 of the item that begins at `first`.
TERCET_INLINE Vector batch_vector(TERCET_IN(double) values, Index first, int k) {
  return vector_of(load_pack(values, first + k * BATCH_WIDTH),
                   load_pack(values, first + (k + 1) * BATCH_WIDTH),
                   load_pack(values, first + (k + 2) * BATCH_WIDTH));
}

TERCET_INLINE void store_batch_vector(TERCET_OUT(double) values, Index first, int k, Vector v) {
  store_pack(values, first + k * BATCH_WIDTH, v.x);
  store_pack(values, first + (k + 1) * BATCH_WIDTH, v.y);
  store_pack(values, first + (k + 2) * BATCH_WIDTH, v.z);
}

// The block's partials stay in cache, so they count as written once.
TERCET_INLINE void add_to_partial(TERCET_OUT(double) partials, Index first, Residual r) {
  const Pack values[SUM_VALUES] = {r.momentum.x,   r.momentum.y,   r.momentum.z,  r.continuity,
                                   r.projection.x, r.projection.y, r.projection.z};
  TERCET_UNROLL
  for (int v = 0; v < SUM_VALUES; ++v) {
    store_pack(partials, first + v * BATCH_WIDTH,
               load_pack(partials, first + v * BATCH_WIDTH) + values[v]);
  }
}

// On a CPU, element e asks for a later one's subscales and shape, and for half of one of the next
// block's nodes and partials.
TERCET_INLINE void fetch_for_batch(TERCET_IN(double) subscales, TERCET_IN(double) flows,
                                   TERCET_IN(double) shapes, TERCET_IN(int) partial_nodes,
                                   TERCET_OUT(double) partials, Index element, int partial, int e) {
  if (TERCET_PACK_WIDTH == 1) return;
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

// A batch reads its shapes, since eight samples share the cost.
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

// `corner_partials` gives each corner's partial within its block. `minus_force` is by sample, then
// node.
TERCET_KERNEL batch_element_step(Team team, Index count, TERCET_IN(int) block_list,
                                 TERCET_IN(TetBlock) blocks, TERCET_IN(int) first_corner,
                                 TERCET_IN(ShortIndex) corner_partials,
                                 TERCET_IN(int) partial_nodes, TERCET_IN(double) shapes,
                                 TERCET_IN(double) flows, double dt, TERCET_IN(double) fluids,
                                 Index forced_nodes, TERCET_IN(double) minus_force,
                                 TERCET_INOUT(double) subscales, TERCET_OUT(double) partials) {
  TERCET_FOR_SHARE(team, item, count * BATCH_PACKS) {
    const int sample = (int)(item % BATCH_PACKS) * TERCET_PACK_WIDTH;
    const TetBlock block = blocks[block_list[item / BATCH_PACKS]];
    const int end_partial = blocks[block_list[item / BATCH_PACKS] + 1].first_partial;
    const Coefficients coefficients = {
        load_pack(fluids, FLUID_VISCOSITY * BATCH_WIDTH + sample),
        load_pack(fluids, FLUID_SOUND_SPEED_SQUARED * BATCH_WIDTH + sample), dt};
    for (Index k = (Index)block.first_partial * SUM_VALUES; k < (Index)end_partial * SUM_VALUES;
         ++k) {
      store_pack(partials, k * BATCH_WIDTH + sample, splat(0.0));
    }

    const int corner = first_corner[block.first_partial];
    const int size = (first_corner[end_partial] - corner) / 4;
    for (int e = 0; e < size; ++e) {
      const Index element = (Index)block.first_group * GROUP_ELEMENTS + e;
      const Index own = element * SUBSCALE_SIZE * BATCH_WIDTH + sample;
      fetch_for_batch(subscales, flows, shapes, partial_nodes, partials, element, end_partial, e);
      Flow flow;
      VMS_FOR_VERTICES(a) flow.minus_force[a] = vector_of(splat(0.0), splat(0.0), splat(0.0));
      if (forced_nodes > 0) {
        VMS_FOR_VERTICES(a) {
          const Index node =
              partial_nodes[block.first_partial + corner_partials[corner + 4 * e + a]];
          flow.minus_force[a] = first_three(
              load_records(minus_force, 4 * (sample * forced_nodes + node), 4 * forced_nodes));
        }
      }
      Shape shape;
      Vector projection[4];
      Vector subscale[4];
      Pack pressure[4];
      VMS_FOR_VERTICES(a) {
        const Index node = partial_nodes[block.first_partial + corner_partials[corner + 4 * e + a]];
        const Index gradient = element * SHAPE_SIZE + 3 * a;
        const Index values = node * BATCH_ITEM + sample;
        shape.gradient[a] = vector_of(splat(shapes[gradient]), splat(shapes[gradient + 1]),
                                      splat(shapes[gradient + 2]));
        flow.velocity[a] = batch_vector(flows, values, NODE_FLOW);
        pressure[a] = load_pack(flows, values + (NODE_FLOW + 3) * BATCH_WIDTH);
        projection[a] = batch_vector(flows, values, NODE_PROJECTION);
        subscale[a] = batch_vector(subscales, own, 3 * a);
      }
      shape.volume = splat(shapes[element * SHAPE_SIZE + SHAPE_VOLUME]);
      set_gradients(&flow, &shape, pressure);
      update_subscales(coefficients, &shape, &flow, projection, subscale);

      Vector convection[4];
      VMS_FOR_VERTICES(a) {
        store_batch_vector(subscales, own, 3 * a, subscale[a]);
        convection[a] = convection_at(&flow, subscale, a);
      }
      const Balance balance = balance_of(coefficients, &shape, &flow, subscale, convection);
      VMS_FOR_VERTICES(a) {
        const Index partial = block.first_partial + corner_partials[corner + 4 * e + a];
        add_to_partial(partials, partial * BATCH_ITEM + sample,
                       residual_at(&balance, shape.gradient[a], convection[a]));
      }
    }
  }
}

TERCET_KERNELS_END
