// One element, for as many members of a batch as a Pack holds, from `member` on. Each member's sums
// follow the order of the elements, which gives the bits of a single run.
//
//   flows, partials  [node or partial][value][member]
//   subscales        [element][vertex][component][member]
#pragma once

#include "kernels/vms/element_arrays.h"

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

TERCET_INLINE Coefficients batch_coefficients(Driving driving, int member) {
  const Coefficients coefficients = {
      load_pack(driving.fluids, FLUID_VISCOSITY * BATCH_WIDTH + member),
      load_pack(driving.fluids, FLUID_SOUND_SPEED_SQUARED * BATCH_WIDTH + member), driving.dt};
  return coefficients;
}

// What an element reads.
typedef struct {
  int nodes[4];
  Index first_subscale;
  Flow flow;
  Pack pressure[4];
  Vector projection[4];
  Vector subscale[4];
} BatchElement;

// Fills in the rest of an element whose nodes are set.
TERCET_INLINE void read_batch_element(BatchElement* element, Index number, int member,
                                      TERCET_IN(double) flows, Driving driving,
                                      TERCET_INOUT(double) subscales) {
  Vector* force = element->flow.minus_force;
  VMS_FOR_VERTICES(a) force[a] = vector_of(splat(0.0), splat(0.0), splat(0.0));
  const Index forced_nodes = driving.forced_nodes;
  if (forced_nodes > 0) {
    VMS_FOR_VERTICES(a) {
      force[a] = first_three(load_records(
          driving.minus_force, 4 * (member * forced_nodes + element->nodes[a]), 4 * forced_nodes));
    }
  }
  element->first_subscale = number * SUBSCALE_SIZE * BATCH_WIDTH + member;
  VMS_FOR_VERTICES(a) {
    const Index values = (Index)element->nodes[a] * BATCH_ITEM + member;
    element->flow.velocity[a] = batch_vector(flows, values, NODE_FLOW);
    element->pressure[a] = load_pack(flows, values + (NODE_FLOW + 3) * BATCH_WIDTH);
    element->projection[a] = batch_vector(flows, values, NODE_PROJECTION);
    element->subscale[a] = batch_vector(subscales, element->first_subscale, 3 * a);
  }
}

// Updates the element's subscales, and gives q_a and the balance.
TERCET_INLINE Balance step_batch_element(BatchElement* element, Coefficients coefficients,
                                         const Shape* shape, TERCET_INOUT(double) subscales,
                                         Vector* convection) {
  Flow* flow = &element->flow;
  Vector* subscale = element->subscale;
  set_gradients(flow, shape, element->pressure);
  update_subscales(coefficients, shape, flow, element->projection, subscale);
  VMS_FOR_VERTICES(a) {
    store_batch_vector(subscales, element->first_subscale, 3 * a, subscale[a]);
    convection[a] = convection_at(flow, subscale, a);
  }
  return balance_of(coefficients, shape, flow, subscale, convection);
}

TERCET_KERNELS_END
