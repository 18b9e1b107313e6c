// The formulas of one element, in four stages. docs/vms.md states the method.
//
// Element k of a fan has the vertices 0, 1, k + 2 and k + 3. With D = 6 V, its shape gradients are
// c_a/D for the faces' normals c_a, which are never divided. So the stages keep G' = D G and
// g' = D grad P, and add to each vertex
//
//   B' = 120 B        N = 120 (B - Ru)        R = 24 Rp/c^2
//
// Each stage fits sixteen registers. Elements that pad a short fan have vertex 0 again as their
// last. They have D = 0, and add exactly 0 to the fan's own vertices.
#pragma once

#include "common/device/language/vectors.h"
#include "kernels/vms/types.h"

TERCET_KERNELS_BEGIN(tercet::vms)

#define VMS_FOR(a, count) \
  TERCET_UNROLL           \
  for (int a = 0; (a) < (count); ++(a))

enum { ELEMENT_FLOPS = 635 };  // in a fan of six

typedef struct {
  Vector velocity;  // U
  Pack pressure;    // P
  Vector push;      // dt (pi + f)
  Vector x;         // at all but vertex 0, r = x - x_0
  Vector normal;    // r_1 x r
  Pack sums[SUM_SIZE];
} Vertex;

// What one stage hands to the next.
typedef struct {
  Vector gradient[4];  // the rows of G', and g'
  Vector normal[2];    // -c_0 and c_1
  Pack inverse;        // 1/D
  Pack stiffness;      // sum |c_a|^2
  Pack damping;        // 1/(1 + dt/tau)
  Vector y[4];         // w_a + W
} Element;

#define VMS_GROUP_FANS (TERCET_PACK_WIDTH == 1 ? GPU_GROUP_FANS : TERCET_PACK_WIDTH)

// `s` is an element's subscales, whose values lie a group of fans apart.
TERCET_INLINE Pack subscale_value(TERCET_INOUT(Real) s, int a, int i) {
  return load_pack(s, (3 * a + i) * VMS_GROUP_FANS);
}

TERCET_INLINE void set_subscale_value(TERCET_INOUT(Real) s, int a, int i, Pack value) {
  store_pack(s, (3 * a + i) * VMS_GROUP_FANS, value);
}

TERCET_INLINE Vector subscale_at(TERCET_INOUT(Real) s, int a) {
  return vector_of(subscale_value(s, a, 0), subscale_value(s, a, 1), subscale_value(s, a, 2));
}

TERCET_INLINE int in_fan(int k, int a) { return a < 2 ? a : k + a; }

TERCET_INLINE Pack unknown(const Vertex* vertex, int i) {
  return i < 3 ? component(&vertex->velocity, i) : vertex->pressure;
}

// Adds base + u . v, or base - u . v, to a sum of vertex a. Vertex 3 is new to the fan, so its sums
// begin here.
TERCET_INLINE void add_to_sum(Vertex* fan, int k, int a, int value, Pack base, bool is_plus,
                              Vector u, Vector v) {
  Pack* sum = &fan[in_fan(k, a)].sums[value];
  if (a < 3) base += *sum;
  *sum = is_plus ? inner_plus(u, v, base) : inner_from(u, v, base);
}

// c_a, or its opposite if a is even.
TERCET_INLINE Vector face_of(const Vertex* fan, int k, const Element* e, int a) {
  return held_vector(a < 2 ? &e->normal[a] : &fan[k + 5 - a].normal);
}

TERCET_INLINE void set_flow(Vertex* vertex, const Pack* flow, Pack dt) {
  const Pack* pi = flow + FLOW_PROJECTION;
  put_vector(&vertex->velocity, vector_of(flow[0], flow[1], flow[2]));
  vertex->pressure = flow[3];
  put_vector(&vertex->push, scaled(dt, vector_of(pi[0], pi[1], pi[2])));
}

// Vertices 0 and 1 must be placed first.
TERCET_INLINE void set_place(Vertex* fan, int k, Vector x) {
  if (k > 0) x = minus(x, fan[0].x);
  put_vector(&fan[k].x, x);
  if (k > 1) put_vector(&fan[k].normal, cross_product(fan[1].x, x));
}

// Of the three vertices that precede the first element.
TERCET_INLINE void clear_sums(Vertex* fan) {
  VMS_FOR(a, 3) VMS_FOR(v, SUM_VALUES) fan[a].sums[v] = splat(0);
}

// c_1 = r_2 x r_3, c_2 = r_3 x r_1, c_3 = r_1 x r_2, and G' = sum (U_a - U_0) c_a.
TERCET_INLINE void find_gradients(const Vertex* fan, int k, Element* e) {
  Vector c1 = cross_product(held_vector(&fan[k + 2].x), held_vector(&fan[k + 3].x));
  const Pack determinant = inner(fan[1].x, c1), zero = splat(0);
  const Mask is_padding = determinant == zero;
  e->inverse = choose(is_padding, zero, splat(1) / determinant);
  Vector c3 = face_of(fan, k, e, 3), minus_c2 = face_of(fan, k, e, 2);
  Vector minus_c0 = plus(c1, minus(c3, minus_c2));
  put_vector(&e->normal[1], c1);
  put_vector(&e->normal[0],
             vector_of(choose(is_padding, zero, minus_c0.x), choose(is_padding, zero, minus_c0.y),
                       choose(is_padding, zero, minus_c0.z)));
  e->stiffness =
      inner_plus(c3, c3, inner(minus_c2, minus_c2)) + inner_plus(c1, c1, inner(minus_c0, minus_c0));
  VMS_FOR(i, 4) {
    const Pack base = held(unknown(&fan[0], i));
    put_vector(&e->gradient[i], add_scaled(unknown(&fan[1], i) - base, c1,
                                           add_scaled(base - unknown(&fan[k + 2], i), minus_c2,
                                                      scaled(unknown(&fan[k + 3], i) - base, c3))));
  }
}

// s_a += dt (pi_a + f_a - G w_a). The damping has 1/tau = 4 nu/h^2 + 2 max |w_a|/h, where
// 4/h^2 = sum |c_a|^2/D^2.
TERCET_INLINE void convect(const Vertex* fan, int k, Element* e, TERCET_INOUT(Real) s,
                           Pack viscosity, Pack dt) {
  const Pack factor = held(dt * e->inverse);
  Vector g[3];  // dt G
  VMS_FOR(i, 3) g[i] = scaled(factor, e->gradient[i]);
  Pack fastest = splat(0);
  VMS_FOR(a, 4) {
    const Vertex* at = &fan[in_fan(k, a)];
    Vector old = subscale_at(s, a);
    old = held_vector(&old);
    Vector w = plus(old, at->velocity);
    VMS_FOR(i, 3)
    set_subscale_value(s, a, i, inner_from(g[i], w, component(&old, i) + component(&at->push, i)));
    fastest = a == 0 ? inner(w, w) : greater(fastest, inner(w, w));
    keep_order();
  }
  const Pack stiffness = e->stiffness * e->inverse * e->inverse;
  e->damping = splat(1) / fma(dt, fma(viscosity, stiffness, sqrt(fastest * stiffness)), splat(1));
}

// s_a <- (s_a - dt grad P)/(1 + dt/tau), and R_a = tr G' - S . c_a.
TERCET_INLINE void damp(Vertex* fan, int k, Element* e, TERCET_INOUT(Real) s, Pack dt) {
  const Pack damping = held(e->damping), factor = damping * (dt * e->inverse);
  Pack total[3];  // S
  VMS_FOR(i, 3) {
    const Pack drop = factor * component(&e->gradient[3], i);
    Pack w[4];
    VMS_FOR(a, 4) {
      w[a] = fms(damping, subscale_value(s, a, i), drop);
      set_subscale_value(s, a, i, w[a]);
    }
    total[i] = (w[0] + w[1]) + (w[2] + w[3]);
    VMS_FOR(a, 4) w[a] += unknown(&fan[in_fan(k, a)], i);
    const Pack all = (w[0] + w[1]) + (w[2] + w[3]);
    VMS_FOR(a, 4) set_component(&e->y[a], i, w[a] + all);
  }
  const Pack trace = e->gradient[0].x + e->gradient[1].y + e->gradient[2].z;
  VMS_FOR(a, 4) {
    add_to_sum(fan, k, a, 3, trace, a % 2 == 0, vector_of(total[0], total[1], total[2]),
               face_of(fan, k, e, a));
  }
}

// B'_a = 5 g' + G' y_a, and N_a = 5 g' - T' c_a with T' = 20 nu G - 5 sum(P) I - sum s_b y_b.
TERCET_INLINE void find_residuals(Vertex* fan, int k, const Element* e, TERCET_INOUT(Real) s,
                                  Pack viscosity) {
  Vector t[3];  // first G', and then T'
  VMS_FOR(i, 3) t[i] = held_vector(&e->gradient[i]);
  Vector part = scaled(splat(5), e->gradient[3]);
  VMS_FOR(a, 4) {
    Vector y = held_vector(&e->y[a]);
    VMS_FOR(i, 3)
    add_to_sum(fan, k, a, SUM_PROJECTION + i, component(&part, i), true, t[i], y);
  }
  keep_order();
  const Pack viscous = (splat(20) * viscosity) * e->inverse;
  const Pack pressure = splat(5) * ((fan[0].pressure + fan[1].pressure) +
                                    (fan[k + 2].pressure + fan[k + 3].pressure));
  VMS_FOR(i, 3) {
    const Pack diagonal = fms(viscous, component(&t[i], i), pressure);
    t[i] = scaled(viscous, t[i]);
    set_component(&t[i], i, diagonal);
  }
  VMS_FOR(b, 4) {
    Vector y = held_vector(&e->y[b]);
    VMS_FOR(i, 3) t[i] = less_scaled(held(subscale_value(s, b, i)), y, t[i]);
    VMS_FOR(i, 3) t[i] = held_vector(&t[i]);
    keep_order();
  }
  part = scaled(splat(5), e->gradient[3]);
  VMS_FOR(a, 4) {
    Vector face = face_of(fan, k, e, a);
    VMS_FOR(i, 3) add_to_sum(fan, k, a, i, component(&part, i), a % 2 == 0, t[i], face);
  }
}

// B'_a -= D (f_a + sum f_b), after the element's other stages. `force` is by vertex of the fan.
TERCET_INLINE void add_force(Vertex* fan, int k, const Element* e, const Vector* force) {
  const Pack determinant = inner(fan[1].x, e->normal[1]);
  Vector total = plus(plus(force[0], force[1]), plus(force[k + 2], force[k + 3]));
  VMS_FOR(a, 4) {
    Vector load = plus(force[in_fan(k, a)], total);
    VMS_FOR(i, 3) {
      Pack* sum = &fan[in_fan(k, a)].sums[SUM_PROJECTION + i];
      *sum = fnma(determinant, component(&load, i), *sum);
    }
  }
}

TERCET_KERNELS_END
