// The formulas of one element, on values alone. docs/vms.md states them.
#pragma once

#include "common/device/language/records.h"
#include "common/device/language/vectors.h"
#include "kernels/vms/types.h"

TERCET_KERNELS_BEGIN(tercet::vms)

#define VMS_FOR_VERTICES(a) \
  TERCET_UNROLL             \
  for (int a = 0; (a) < 4; ++(a))

#define VMS_FOR_SUM_VALUES(v) \
  TERCET_UNROLL               \
  for (int v = 0; (v) < SUM_VALUES; ++(v))

enum { SHAPE_FLOPS = 61, ELEMENT_FLOPS = 662 };  // of shape_of(), and of the rest of a step

// By rows.
typedef struct {
  Vector x, y, z;
} Tensor;

TERCET_INLINE Vector first_three(Records records) {
  return vector_of(records.a, records.b, records.c);
}

// T a + b
TERCET_INLINE Vector apply_plus(Tensor t, Vector a, Vector b) {
  return vector_of(inner_plus(t.x, a, b.x), inner_plus(t.y, a, b.y), inner_plus(t.z, a, b.z));
}

TERCET_INLINE Vector vertex_sum(const Vector* v) {
  return plus(plus(v[0], v[1]), plus(v[2], v[3]));
}

typedef struct {
  Vector gradient[4];  // of each vertex's shape function
  Pack volume;
} Shape;

// The gradients are the rows of the inverse of J = [x1 - x0, x2 - x0, x3 - x0].
TERCET_INLINE Shape shape_of(const Vector* x) {
  const Vector e1 = minus(x[1], x[0]);
  const Vector e2 = minus(x[2], x[0]);
  const Vector e3 = minus(x[3], x[0]);
  const Vector cofactor = cross_product(e2, e3);
  const Pack determinant = inner(e1, cofactor);
  const Pack inverse = 1.0 / determinant;
  Shape shape;
  shape.gradient[1] = scaled(inverse, cofactor);
  shape.gradient[2] = scaled(inverse, cross_product(e3, e1));
  shape.gradient[3] = scaled(inverse, cross_product(e1, e2));
  shape.gradient[0] =
      scaled(splat(-1.0), plus(plus(shape.gradient[1], shape.gradient[2]), shape.gradient[3]));
  shape.volume = determinant * (1.0 / 6.0);
  return shape;
}

// The gradient of the linear field with these vertex values.
TERCET_INLINE Vector gradient_of(const Shape* shape, Pack f0, Pack f1, Pack f2, Pack f3) {
  return add_scaled(f1 - f0, shape->gradient[1],
                    add_scaled(f2 - f0, shape->gradient[2], scaled(f3 - f0, shape->gradient[3])));
}

// V sum_b |g_a . g_b|: vertex a's share of the Gershgorin bound of the Laplacian.
TERCET_INLINE Pack laplacian_row_sum(const Shape* shape, int a) {
  Pack sum = splat(0.0);
  VMS_FOR_VERTICES(b) {
    sum += fabs(inner(shape->gradient[a], shape->gradient[b]));
  }
  return shape->volume * sum;
}

typedef struct {
  Pack viscosity;  // kinematic
  Pack sound_speed_squared;
  double dt;
} Coefficients;

// The resolved flow in an element.
typedef struct {
  Vector velocity[4];        // U
  Vector minus_force[4];     // -f
  Tensor velocity_gradient;  // G
  Vector pressure_gradient;
  Pack mean_pressure;
} Flow;

TERCET_INLINE void set_gradients(Flow* flow, const Shape* shape, const Pack* p) {
  const Vector* u = flow->velocity;
  flow->velocity_gradient.x = gradient_of(shape, u[0].x, u[1].x, u[2].x, u[3].x);
  flow->velocity_gradient.y = gradient_of(shape, u[0].y, u[1].y, u[2].y, u[3].y);
  flow->velocity_gradient.z = gradient_of(shape, u[0].z, u[1].z, u[2].z, u[3].z);
  flow->pressure_gradient = gradient_of(shape, p[0], p[1], p[2], p[3]);
  flow->mean_pressure = 0.25 * ((p[0] + p[1]) + (p[2] + p[3]));
}

// 1/tau = 4 nu/h^2 + 2 max |U + s|/h, where 4/h^2 = sum |g_a|^2.
TERCET_INLINE Pack subscale_rate(const Shape* shape, const Flow* flow, const Vector* subscale,
                                 Pack viscosity) {
  Pack stiffness = splat(0.0);
  Pack fastest = splat(0.0);
  VMS_FOR_VERTICES(a) {
    const Vector w = plus(flow->velocity[a], subscale[a]);
    stiffness = inner_plus(shape->gradient[a], shape->gradient[a], stiffness);
    fastest = greater(fastest, inner(w, w));
  }
  return fma(viscosity, stiffness, sqrt(fastest * stiffness));
}

// q_a = G (U_a + s_a) - f_a
TERCET_INLINE Vector convection_at(const Flow* flow, const Vector* subscale, int a) {
  return apply_plus(flow->velocity_gradient, plus(flow->velocity[a], subscale[a]),
                    flow->minus_force[a]);
}

// 1/(1 + dt/tau)
TERCET_INLINE Pack subscale_damping(Coefficients k, const Shape* shape, const Flow* flow,
                                    const Vector* subscale) {
  return 1.0 / fma(splat(k.dt), subscale_rate(shape, flow, subscale, k.viscosity), splat(1.0));
}

// s_a <- (s_a - dt (q_a + grad P - pi_a))/(1 + dt/tau). A CPU starts the damping's slow root and
// division first. A GPU leaves them to the last, when fewer values must wait in registers.
TERCET_INLINE void update_subscales(Coefficients k, const Shape* shape, const Flow* flow,
                                    const Vector* projection, Vector* subscale) {
  Pack damping = splat(0.0);
  if (TERCET_PACK_WIDTH > 1) damping = subscale_damping(k, shape, flow, subscale);
  Vector undamped[4];
  VMS_FOR_VERTICES(a) {
    const Vector orthogonal =
        plus(convection_at(flow, subscale, a), minus(flow->pressure_gradient, projection[a]));
    undamped[a] = add_scaled(splat(-k.dt), orthogonal, subscale[a]);
  }
  if (TERCET_PACK_WIDTH == 1) damping = subscale_damping(k, shape, flow, subscale);
  VMS_FOR_VERTICES(a) subscale[a] = scaled(damping, undamped[a]);
}

// What an element's residuals at its four vertices have in common, each times the volume.
typedef struct {
  Tensor stress;         // V T
  Vector convection;     // V Q/20
  Vector pressure_part;  // V grad P/4
  Vector subscale_flux;  // -c^2 V S/4
  Pack expansion;        // c^2 V tr G/4
  Pack mass;             // V/20
} Balance;

// Row i of nu G - (S W + sum_b s_b w_b)/20, from component i of the subscales.
TERCET_INLINE Vector stress_row(Pack viscous, Vector gradient_row, Pack minus_mass, Pack s0,
                                Pack s1, Pack s2, Pack s3, const Vector* weighted) {
  const Vector transport =
      add_scaled(s0, weighted[0],
                 add_scaled(s1, weighted[1], add_scaled(s2, weighted[2], scaled(s3, weighted[3]))));
  return add_scaled(minus_mass, transport, scaled(viscous, gradient_row));
}

// T = nu G - Pm I - (S W + sum_b s_b w_b)/20, and S W + sum_b s_b w_b = sum_b s_b (W + w_b).
TERCET_INLINE Balance balance_of(Coefficients k, const Shape* shape, const Flow* flow,
                                 const Vector* s, const Vector* convection) {
  const Tensor g = flow->velocity_gradient;
  Vector weighted[4];
  VMS_FOR_VERTICES(a) {
    weighted[a] = plus(flow->velocity[a], s[a]);
  }
  const Vector total = vertex_sum(weighted);
  VMS_FOR_VERTICES(a) {
    weighted[a] = plus(weighted[a], total);
  }

  Balance b;
  b.mass = shape->volume * (1.0 / 20.0);
  const Pack viscous = k.viscosity * shape->volume;
  const Pack pressure = flow->mean_pressure * shape->volume;
  b.stress.x = stress_row(viscous, g.x, -b.mass, s[0].x, s[1].x, s[2].x, s[3].x, weighted);
  b.stress.y = stress_row(viscous, g.y, -b.mass, s[0].y, s[1].y, s[2].y, s[3].y, weighted);
  b.stress.z = stress_row(viscous, g.z, -b.mass, s[0].z, s[1].z, s[2].z, s[3].z, weighted);
  b.stress.x.x -= pressure;
  b.stress.y.y -= pressure;
  b.stress.z.z -= pressure;
  b.convection = scaled(b.mass, vertex_sum(convection));
  b.pressure_part = scaled(0.25 * shape->volume, flow->pressure_gradient);
  const Pack acoustic = (0.25 * k.sound_speed_squared) * shape->volume;
  b.subscale_flux = scaled(-acoustic, vertex_sum(s));
  b.expansion = acoustic * (g.x.x + g.y.y + g.z.z);
  return b;
}

typedef struct {
  Vector momentum;    // Ru_a = V ((q_a + Q)/20 + T g_a)
  Pack continuity;    // Rp_a = c^2 V (tr G - S . g_a)/4
  Vector projection;  // B_a = V ((q_a + Q)/20 + grad P/4)
} Residual;

TERCET_INLINE Residual residual_at(const Balance* b, Vector gradient, Vector convection) {
  const Vector inertia = add_scaled(b->mass, convection, b->convection);
  const Residual residual = {apply_plus(b->stress, gradient, inertia),
                             inner_plus(b->subscale_flux, gradient, b->expansion),
                             plus(inertia, b->pressure_part)};
  return residual;
}

// Value v of the SUM_VALUES.
TERCET_INLINE Pack residual_value(Residual r, int v) {
  const Pack values[SUM_VALUES] = {r.momentum.x,   r.momentum.y,   r.momentum.z,  r.continuity,
                                   r.projection.x, r.projection.y, r.projection.z};
  return values[v];
}

TERCET_KERNELS_END
