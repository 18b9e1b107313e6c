// Formulas at one point, from the geometry there. `d` holds a field's derivatives D_a.
//
// The cofactors C, 1/J and the stiffness G are fields. On an affine mesh they are instead
// [group][component] Packs, with G/W in place of G, where W is a point's quadrature weight.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Point p of a group's elements, and its place in component 0 of a field.
typedef struct {
  Index group, at;
  int p;
} Site;

TERCET_INLINE Site site_of(Layout layout, Index group, int p) {
  const Site site = {group, group_start(layout, group) + (Index)p * TERCET_PACK_WIDTH, p};
  return site;
}

// Where component c lies, of the `count` in an array of the geometry.
TERCET_INLINE Index metric_place(Layout layout, Site site, int count, int c) {
  const Index step = layout.is_affine != 0 ? TERCET_PACK_WIDTH : layout.stride;
  return (layout.is_affine != 0 ? site.group * count * TERCET_PACK_WIDTH : site.at) + c * step;
}

// Components c, c + 1 and c + 2.
TERCET_INLINE Vector load_metrics(Layout layout, TERCET_IN(Real) array, Site site, int count,
                                  int c) {
  return vector_of(load_pack(array, metric_place(layout, site, count, c)),
                   load_pack(array, metric_place(layout, site, count, c + 1)),
                   load_pack(array, metric_place(layout, site, count, c + 2)));
}

// C_a = J grad r_a, stored as components 3a to 3a + 2.
typedef struct {
  Vector r, s, t;
} Cofactors;

TERCET_INLINE Cofactors load_cofactors(Layout layout, TERCET_IN(Real) cofactors, Site site) {
  const Cofactors c = {load_metrics(layout, cofactors, site, 9, 0),
                       load_metrics(layout, cofactors, site, 9, 3),
                       load_metrics(layout, cofactors, site, 9, 6)};
  return c;
}

TERCET_INLINE Pack load_inverse_jacobian(Layout layout, TERCET_IN(Real) inverses, Site site) {
  return load_pack(inverses, metric_place(layout, site, 1, 0));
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
TERCET_INLINE Vector stiffness_flux(Layout layout, TERCET_IN(Real) stiffness, Site site, Vector d) {
  const Vector on = load_metrics(layout, stiffness, site, 6, 0);
  const Vector off = load_metrics(layout, stiffness, site, 6, 3);
  return vector_of(inner(vector_of(on.x, off.x, off.y), d), inner(vector_of(off.x, on.y, off.z), d),
                   inner(vector_of(off.y, off.z, on.z), d));
}

TERCET_KERNELS_END
