// Shows the values that the element kernel keeps in registers.
#pragma once

#include "kernels/vms/physics.h"

TERCET_KERNELS_BEGIN(tercet::vms)

TERCET_INLINE Vector vector_in(TERCET_IN(double) values, int count, int e, int a) {
  return vector_of(load_pack(values, (3 * a) * count + e),
                   load_pack(values, (3 * a + 1) * count + e),
                   load_pack(values, (3 * a + 2) * count + e));
}

// Arrays run over vertex, component and then `count` elements.
TERCET_KERNEL describe_elements(Team team, int count, double viscosity, TERCET_IN(double) places,
                                TERCET_IN(double) velocities, TERCET_IN(double) subscales,
                                TERCET_OUT(double) volumes, TERCET_OUT(double) gradients,
                                TERCET_OUT(double) taus) {
  TERCET_FOR_PACKS(team, e, 0, count) {
    Vector x[4];
    Vector subscale[4];
    Flow flow;
    VMS_FOR_VERTICES(a) {
      x[a] = vector_in(places, count, e, a);
      flow.velocity[a] = vector_in(velocities, count, e, a);
      subscale[a] = vector_in(subscales, count, e, a);
    }
    const Shape shape = shape_of(x);
    store_pack(volumes, e, shape.volume);
    store_pack(taus, e, 1.0 / subscale_rate(&shape, &flow, subscale, splat(viscosity)));
    VMS_FOR_VERTICES(a) {
      store_pack(gradients, (3 * a) * count + e, shape.gradient[a].x);
      store_pack(gradients, (3 * a + 1) * count + e, shape.gradient[a].y);
      store_pack(gradients, (3 * a + 2) * count + e, shape.gradient[a].z);
    }
  }
}

TERCET_KERNELS_END
