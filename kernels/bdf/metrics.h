// Formulas at one point, from the geometry there. `d` holds a field's derivatives D_a.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// C_a = J grad r_a, stored as components 3a to 3a + 2.
typedef struct {
  Vector r, s, t;
} Cofactors;

TERCET_INLINE Cofactors load_cofactors(Layout layout, TERCET_IN(Real) cofactors, Index at) {
  const Cofactors c = {load_vector(layout, cofactors, 0, at), load_vector(layout, cofactors, 3, at),
                       load_vector(layout, cofactors, 6, at)};
  return c;
}

// J grad q = sum of C_a D_a q
TERCET_INLINE Vector scaled_gradient(Cofactors c, Vector d) {
  return add_scaled(d.z, c.t, add_scaled(d.y, c.s, scaled(d.x, c.r)));
}

// C_a . v for each a
TERCET_INLINE Vector contravariant(Cofactors c, Vector v) {
  return vector_of(inner(c.r, v), inner(c.s, v), inner(c.t, v));
}

// J curl v
TERCET_INLINE Vector scaled_curl(Cofactors c, Vector du, Vector dv, Vector dw) {
  const Vector u = scaled_gradient(c, du);
  const Vector v = scaled_gradient(c, dv);
  const Vector w = scaled_gradient(c, dw);
  return vector_of(w.y - v.z, u.z - w.x, v.x - u.y);
}

// The sum over b of G_ab D_b q. G is stored as 11, 22, 33, 12, 13, 23.
TERCET_INLINE Vector stiffness_flux(Layout layout, TERCET_IN(Real) stiffness, Index at, Vector d) {
  const Vector on = load_vector(layout, stiffness, 0, at);
  const Vector off = load_vector(layout, stiffness, 3, at);
  return vector_of(inner(vector_of(on.x, off.x, off.y), d), inner(vector_of(off.x, on.y, off.z), d),
                   inner(vector_of(off.y, off.z, on.z), d));
}

TERCET_KERNELS_END
