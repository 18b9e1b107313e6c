// Shows the values that the element kernel keeps in registers.
#pragma once

#include "kernels/vms/fan_arrays.h"

TERCET_KERNELS_BEGIN(tercet::vms)

TERCET_INLINE Vector vector_in(TERCET_IN(double) values, int count, int e, int a) {
  return vector_of(load_pack(values, (3 * a) * count + e),
                   load_pack(values, (3 * a + 1) * count + e),
                   load_pack(values, (3 * a + 2) * count + e));
}

// Arrays run over vertex, component and then `count` elements. `work` holds a row of subscales for
// each element.
TERCET_KERNEL describe_elements(Team team, int count, double viscosity, TERCET_IN(double) places,
                                TERCET_IN(double) velocities, TERCET_IN(double) subscales,
                                TERCET_INOUT(double) work, TERCET_OUT(double) volumes,
                                TERCET_OUT(double) gradients, TERCET_OUT(double) taus) {
  TERCET_FOR_PACKS(team, e, 0, count) {
    Vertex fan[4];
    VMS_FOR(a, 4) {
      const Vector u = vector_in(velocities, count, e, a), s = vector_in(subscales, count, e, a);
      const Pack flow[FLOW_SIZE] = {u.x, u.y, u.z, u.x, u.x, u.x, u.x, u.x};
      set_flow(&fan[a], flow, splat(0));
      set_place(fan, a, vector_in(places, count, e, a));
      VMS_FOR(i, 3) set_subscale_value(row_of(work, e), a, i, component(&s, i));
    }
    Element element;
    find_gradients(fan, 0, &element);
    convect(fan, 0, &element, row_of(work, e), splat(viscosity), splat(1));
    store_pack(volumes, e, 1 / (6 * element.inverse));
    store_pack(taus, e, element.damping / (1 - element.damping));
    VMS_FOR(a, 4) {
      const Vector g =
          scaled(a % 2 == 0 ? -element.inverse : element.inverse, face_of(fan, 0, &element, a));
      VMS_FOR(i, 3) store_pack(gradients, (3 * a + i) * count + e, component(&g, i));
    }
  }
}

TERCET_KERNELS_END
