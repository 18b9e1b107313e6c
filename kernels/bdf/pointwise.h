// What each element operator is given, and what it does at one point. The plain kernels and the
// tuned ones both call these, and differ only in how they find the derivatives.
//
// A shape such as [3] is that of a field with three components (see Layout). `d` holds a field's
// derivatives D_a at the site. A is the stiffness matrix, B = W J each element's own diagonal mass,
// and Bbar is B summed over a node's copies. metrics.h has the geometry's symbols. All results are
// unassembled: the copies of a shared node are not yet summed.
#pragma once

#include "kernels/bdf/element_sums.h"
#include "kernels/bdf/metrics.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// The Helmholtz operator H = h1 A + h2 B, where A is the sum over a and b of D_a^T G_ab D_b.
typedef struct {
  int components;  // of the fields that it acts on
  Real h1;
  Real h2;
  TERCET_IN(Real) weights;    // the quadrature weight W at each point of one element
  TERCET_IN(Real) stiffness;  // [6] G
  TERCET_IN(Real) mass;       // [1] B, which may be empty if h2 is 0
} HelmholtzTerms;

TERCET_INLINE Vector helmholtz_flux(Layout layout, HelmholtzTerms h, Site site, Vector d) {
  const Real factor = layout.is_affine != 0 ? h.h1 * h.weights[site.p] : h.h1;
  return scaled(splat(factor), stiffness_flux(layout, h.stiffness, site, d));
}

TERCET_INLINE Pack helmholtz_inertia(HelmholtzTerms h, Index at, Pack value) {
  return h.h2 * load_pack(h.mass, at) * value;
}

// terms = -B u . grad q, where q is each component of the velocity u and then any scalar.
typedef struct {
  int fields;                        // 3, or 4 with a scalar
  TERCET_IN(Real) weights;           // W at each point of one element
  TERCET_IN(Real) inverse_spacing;   // 1/dr at each node of one edge
  TERCET_IN(Real) cofactors;         // [9]
  TERCET_IN(Real) inverse_jacobian;  // [1]
  TERCET_IN(Real) velocity;          // [3]
  TERCET_IN(Real) scalar;            // [1]
  TERCET_OUT(Real) velocity_terms;   // [3]
  TERCET_OUT(Real) scalar_terms;     // [1]
  TERCET_PARTIALS(double) rates;     // one for each element: see store_rates()
} Convection;

// C_a . u, which is J times the speed along each direction a.
TERCET_INLINE Vector speeds_at(Layout layout, Convection flow, Site site) {
  return contravariant(load_cofactors(layout, flow.cofactors, site),
                       load_vector(layout, flow.velocity, 0, site.at));
}

// The term of field f, without dealiasing.
TERCET_INLINE void store_convection(Layout layout, Convection flow, int f, Site site, Vector d) {
  store_pack(f < 3 ? flow.velocity_terms : flow.scalar_terms, site.at + f % 3 * layout.stride,
             -splat(flow.weights[site.p]) * inner(speeds_at(layout, flow, site), d));
}

// Each element's largest sum of |C_a . u|/(J dr_a), with n nodes along an edge. Times dt, it is the
// CFL number.
TERCET_INLINE void store_rates(Team team, Layout layout, int n, Index group, Convection flow) {
  Pack largest = splat(0);
  TERCET_FOR_EACH(team, p, 0, n * n * n) {
    const Site site = site_of(layout, group, p);
    const Vector c = speeds_at(layout, flow, site);
    const Vector spacing =
        vector_of(splat(flow.inverse_spacing[p % n]), splat(flow.inverse_spacing[p / n % n]),
                  splat(flow.inverse_spacing[p / (n * n)]));
    const Pack rate = inner(vector_of(fabs(c.x), fabs(c.y), fabs(c.z)), spacing);
    largest = greater(rate * load_inverse_jacobian(layout, flow.inverse_jacobian, site), largest);
  }
  reduce_elements(team, layout, group, largest, LARGEST, flow.rates, 0);
}

// result = (factor B curl(field) + load_factor load)/Bbar, whose gather-scatter is a mass-weighted
// average.
typedef struct {
  Real factor;
  Real load_factor;
  TERCET_IN(Real) weights;       // W at each point of one element
  TERCET_IN(Real) cofactors;     // [9]
  TERCET_IN(Real) inverse_mass;  // [1] 1/Bbar
  TERCET_IN(Real) field;         // [3]
  TERCET_IN(Real) load;          // [3], which is not read if its factor is 0
  TERCET_OUT(Real) result;       // [3]
} Curl;

// d[c] holds the derivatives of component c.
TERCET_INLINE void store_curl(Layout layout, Curl op, Site site, const Vector* d) {
  Vector sum = scaled(op.factor * splat(op.weights[site.p]),
                      scaled_curl(load_cofactors(layout, op.cofactors, site), d[0], d[1], d[2]));
  if (op.load_factor != 0)
    sum = add_scaled(splat(op.load_factor), load_vector(layout, op.load, 0, site.at), sum);
  store_vector(layout, op.result, site.at, scaled(load_pack(op.inverse_mass, site.at), sum));
}

// result = wdiv(Q - grad p/rho) = wdiv Q - A p/rho. The weak divergence wdiv v is the integral of
// v . grad of each basis function, which is the sum of D_a^T (W C_a . v).
typedef struct {
  Real inverse_density;
  TERCET_IN(Real) weights;           // W at each point of one element
  TERCET_IN(Real) cofactors;         // [9]
  TERCET_IN(Real) inverse_jacobian;  // [1]
  TERCET_IN(Real) acceleration;      // [3] Q
  TERCET_IN(Real) pressure;          // [1]
  TERCET_OUT(Real) result;           // [1]
} PressureSource;

// W C_a . (Q - grad p/rho)
TERCET_INLINE Vector source_flux(Layout layout, PressureSource op, Site site, Vector d) {
  const Cofactors c = load_cofactors(layout, op.cofactors, site);
  const Vector net =
      add_scaled(-op.inverse_density * load_inverse_jacobian(layout, op.inverse_jacobian, site),
                 scaled_gradient(c, d), load_vector(layout, op.acceleration, 0, site.at));
  return scaled(splat(op.weights[site.p]), contravariant(c, net));
}

// load -= B grad p
typedef struct {
  TERCET_IN(Real) weights;    // W at each point of one element
  TERCET_IN(Real) cofactors;  // [9]
  TERCET_IN(Real) pressure;   // [1]
  TERCET_INOUT(Real) load;    // [3]
} Gradient;

TERCET_INLINE void subtract_gradient_at(Layout layout, Gradient op, Site site, Vector d) {
  const Vector gradient = scaled_gradient(load_cofactors(layout, op.cofactors, site), d);
  store_vector(
      layout, op.load, site.at,
      add_scaled(-splat(op.weights[site.p]), gradient, load_vector(layout, op.load, 0, site.at)));
}

// F applies a filter's matrix along all three directions. If `terms` is empty, field = factors F
// field; with 1 over a node's number of copies for them, a gather-scatter then averages the copies.
// Otherwise terms -= weight factors (field - F field). The kernels filter an element's differences
// from its first value, so that the matrix's rounding leaves a constant as it is.
typedef struct {
  int components;
  Real weight;
  TERCET_IN(Real) factors;  // [1]
  TERCET_INOUT(Real) field;
  TERCET_INOUT(Real) terms;
} Filtering;

// `offset` is that of the component.
TERCET_INLINE void store_filtered(Filtering op, Index at, Index offset, Pack filtered) {
  const Pack factor = load_pack(op.factors, at);
  if (is_given(op.terms)) {
    const Pack rough = load_pack(op.field, at + offset) - filtered;
    store_pack(op.terms, at + offset,
               load_pack(op.terms, at + offset) - op.weight * factor * rough);
  } else {
    store_pack(op.field, at + offset, factor * filtered);
  }
}

TERCET_KERNELS_END
