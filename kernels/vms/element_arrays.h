// What every schedule of the element pass reads, and how a single run stores it.
//
// Elements lie in groups of GROUP_ELEMENTS, with each value side by side for the whole group:
//   corners    [group][vertex][element]             the node at each vertex
//   subscales  [group][vertex][component][element]  s_a
#pragma once

#include "kernels/vms/physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

typedef struct {
  double dt;
  TERCET_IN(double) fluids;       // [FLUID_VALUES][BATCH_WIDTH]
  Index forced_nodes;             // all of them, or 0 if there is no force
  TERCET_IN(double) minus_force;  // [member][node][4]
} Driving;

// The same with a constant 0, for which a GPU's compiler needs fewer registers.
TERCET_INLINE Driving without_force(Driving driving) {
  const Driving unforced = {driving.dt, driving.fluids, 0, driving.minus_force};
  return unforced;
}

TERCET_INLINE Coefficients single_coefficients(Driving driving) {
  const Coefficients coefficients = {splat(driving.fluids[FLUID_VISCOSITY * BATCH_WIDTH]),
                                     splat(driving.fluids[FLUID_SOUND_SPEED_SQUARED * BATCH_WIDTH]),
                                     driving.dt};
  return coefficients;
}

// Where a block's element e has value k of `count`, in an array stored by groups.
TERCET_INLINE Index grouped(BlockWork block, int e, int k, int count) {
  const Index group = block.first_group + (int)((unsigned)e / GROUP_ELEMENTS);
  return group * count * GROUP_ELEMENTS + (int)((unsigned)e % GROUP_ELEMENTS) + k * GROUP_ELEMENTS;
}

TERCET_INLINE Vector subscale_at(TERCET_IN(double) subscales, BlockWork block, int e, int a) {
  return vector_of(load_pack(subscales, grouped(block, e, 3 * a, SUBSCALE_SIZE)),
                   load_pack(subscales, grouped(block, e, 3 * a + 1, SUBSCALE_SIZE)),
                   load_pack(subscales, grouped(block, e, 3 * a + 2, SUBSCALE_SIZE)));
}

TERCET_INLINE void store_subscale(TERCET_OUT(double) subscales, BlockWork block, int e, int a,
                                  Vector s) {
  store_pack(subscales, grouped(block, e, 3 * a, SUBSCALE_SIZE), s.x);
  store_pack(subscales, grouped(block, e, 3 * a + 1, SUBSCALE_SIZE), s.y);
  store_pack(subscales, grouped(block, e, 3 * a + 2, SUBSCALE_SIZE), s.z);
}

// The record at `offset` in the node at vertex a of the Pack of elements at e.
TERCET_INLINE Records at_vertex(TERCET_IN(double) nodes, TERCET_IN(int) corners, BlockWork block,
                                int e, int a, int offset) {
  return gather_records(nodes, corners, grouped(block, e, a, 4), NODE_SIZE, offset);
}

// What the formulas read of an element.
typedef struct {
  Vector x[4];
  Flow flow;
  Pack pressure[4];
  Vector projection[4];  // pi
  Vector subscale[4];
} Element;

TERCET_INLINE void read_element(Element* element, BlockWork block, int e, TERCET_IN(int) corners,
                                TERCET_IN(double) nodes, Driving driving,
                                TERCET_IN(double) subscales) {
  Vector* force = element->flow.minus_force;
  VMS_FOR_VERTICES(a) {
    force[a] = vector_of(splat(0.0), splat(0.0), splat(0.0));
    if (driving.forced_nodes > 0)
      force[a] =
          first_three(gather_records(driving.minus_force, corners, grouped(block, e, a, 4), 4, 0));
  }
  VMS_FOR_VERTICES(a) {
    element->x[a] = first_three(at_vertex(nodes, corners, block, e, a, NODE_PLACE));
    const Records values = at_vertex(nodes, corners, block, e, a, NODE_FLOW);
    element->flow.velocity[a] = first_three(values);
    element->pressure[a] = values.d;
    element->projection[a] = first_three(at_vertex(nodes, corners, block, e, a, NODE_PROJECTION));
  }
  VMS_FOR_VERTICES(a) element->subscale[a] = subscale_at(subscales, block, e, a);
}

TERCET_KERNELS_END
