// What a run measures: sums over faces, values at probes, and sums over time. An element has n
// nodes along an edge, and a scalar may be empty.
#pragma once

#include "kernels/bdf/metrics.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// The three components at one point, each repeated to fill a Pack.
TERCET_INLINE Vector vector_at(TERCET_IN(Real) field, Index at, Index stride) {
  return vector_of(splat(field[at]), splat(field[at + stride]), splat(field[at + 2 * stride]));
}

// Points on faces, with what it takes to find a gradient there.
typedef struct {
  Index count;
  int n;
  TERCET_IN(int) addresses;          // [count] places in component 0 of a field
  TERCET_IN(Real) areas;             // [count][3] nA, the outward normal times the area
  TERCET_IN(double) derivative;      // [n][n] D
  TERCET_IN(Real) cofactors;         // [9]
  TERCET_IN(Real) inverse_jacobian;  // [1]
} FaceMetrics;

// The gradient of one component of a field, at the point whose place is `address`.
TERCET_INLINE Vector gradient_at(Layout layout, FaceMetrics face, int address,
                                 TERCET_IN(Real) field, int component) {
  const int n = face.n, point = address / TERCET_PACK_WIDTH % layout.points;
  const int i = point % n, j = point / n % n, k = point / (n * n);
  const Index step = TERCET_PACK_WIDTH, at = address + component * layout.stride;
  double r = 0, s = 0, t = 0;
  TERCET_IN_ORDER
  for (int m = 0; m < n; ++m) {
    r += face.derivative[i * n + m] * field[at + (m - i) * step];
    s += face.derivative[j * n + m] * field[at + (m - j) * step * n];
    t += face.derivative[k * n + m] * field[at + (m - k) * step * n * n];
  }
  const Site site = site_of(layout, address / TERCET_PACK_WIDTH / layout.points, point);
  const Index own = address % TERCET_PACK_WIDTH, first = metric_place(layout, site, 9, 0) + own;
  const Index pitch = metric_place(layout, site, 9, 1) + own - first;
  const Cofactors c = {vector_at(face.cofactors, first, pitch),
                       vector_at(face.cofactors, first + 3 * pitch, pitch),
                       vector_at(face.cofactors, first + 6 * pitch, pitch)};
  return scaled(splat(face.inverse_jacobian[metric_place(layout, site, 1, 0) + own]),
                scaled_gradient(c, vector_of(splat(r), splat(s), splat(t))));
}

// terms += B (n . u) du/dn where fluid enters, which takes that part out of the convection.
TERCET_KERNEL cancel_entering_convection(Team team, Layout layout, FaceMetrics face,
                                         TERCET_IN(Real) mass, TERCET_IN(Real) velocity,
                                         TERCET_INOUT(Real) terms) {
  TERCET_FOR_SHARE(team, k, face.count) {
    const int at = face.addresses[k];
    const Vector area = vector_at(face.areas, 3 * k, 1);
    const Real entering =
        pack_element(inner(area, vector_at(velocity, at, layout.stride)) / inner(area, area), 0);
    if (entering >= 0) continue;
    for (int c = 0; c < 3; ++c) {
      const Vector slope = gradient_at(layout, face, at, velocity, c);
      terms[at + c * layout.stride] += mass[at] * entering * pack_element(inner(area, slope), 0);
    }
  }
}

typedef struct {
  double viscosity;
  Real conductivity;
  double mean_pressure;
  TERCET_IN(Real) velocity;
  TERCET_IN(Real) pressure;
  TERCET_IN(Real) scalar;
} MeasuredFlow;

// Term m of point k goes to terms[m count + k]. The force is p nA - mu (grad u + grad u^T) nA.
TERCET_KERNEL measure_faces(Team team, Layout layout, FaceMetrics face, MeasuredFlow flow,
                            TERCET_OUT(double) terms) {
  TERCET_FOR_SHARE(team, k, face.count) {
    const int at = face.addresses[k];
    const Cofactors slopes = {gradient_at(layout, face, at, flow.velocity, 0),
                              gradient_at(layout, face, at, flow.velocity, 1),
                              gradient_at(layout, face, at, flow.velocity, 2)};
    const Vector area = vector_at(face.areas, 3 * k, 1);
    const Vector strain =
        add_scaled(splat(1), contravariant(slopes, area), scaled_gradient(slopes, area));
    const Pack p = splat(flow.pressure[at] - flow.mean_pressure), size = sqrt(inner(area, area));
    const Vector force = add_scaled(splat(-flow.viscosity), strain, scaled(p, area));
    Pack found[FACE_TERMS];
    found[FACE_AREA] = size;
    found[FACE_FLOW] = inner(area, vector_at(flow.velocity, at, layout.stride));
    found[FACE_PRESSURE] = size * p;
    found[FACE_FORCE] = force.x;
    found[FACE_FORCE + 1] = force.y;
    found[FACE_FORCE + 2] = force.z;
    found[FACE_SCALAR] = found[FACE_INFLOW] = splat(0);
    if (is_given(flow.scalar)) {
      found[FACE_SCALAR] = size * flow.scalar[at];
      found[FACE_INFLOW] =
          flow.conductivity * inner(area, gradient_at(layout, face, at, flow.scalar, 0));
    }
    BDF_UNROLLED(m, FACE_TERMS) terms[m * face.count + k] = pack_element(found[m], 0);
  }
}

// Interpolates each component at each probe, into values[first + probe pitch + component].
typedef struct {
  int n;
  int components;
  int first;
  int pitch;
  TERCET_IN(int) addresses;   // [count] of each element's first point, or -1
  TERCET_IN(double) weights;  // [count][3][n], by direction
  TERCET_IN(Real) field;
  TERCET_OUT(double) values;
} ProbeReading;

TERCET_KERNEL measure_probes(Team team, Layout layout, Index count, ProbeReading op) {
  TERCET_FOR_SHARE(team, item, count * op.components) {
    const int probe = (int)item / op.components, c = (int)item % op.components;
    if (op.addresses[probe] < 0) continue;
    const Index start = c * layout.stride + op.addresses[probe], own = (Index)probe * 3 * op.n;
    double sum = 0;
    for (int line = 0; line < op.n * op.n; ++line) {
      double along = 0;
      TERCET_IN_ORDER
      for (int i = 0; i < op.n; ++i)
        along +=
            op.weights[own + i] * op.field[start + (Index)(line * op.n + i) * TERCET_PACK_WIDTH];
      sum += op.weights[own + op.n + line % op.n] * op.weights[own + op.n + op.n + line / op.n] *
             along;
    }
    op.values[op.first + probe * op.pitch + c] = sum;
  }
}

// Adds dt times each quantity to its sum, which is a double in either precision. A team has one
// group of elements.
TERCET_KERNEL add_to_averages(Team team, Layout layout, double dt, Real mean_pressure,
                              TERCET_IN(Real) velocity, TERCET_IN(Real) pressure,
                              TERCET_IN(Real) scalar, TERCET_INOUT(double) sums) {
  BDF_FOR_POINTS(team, layout, at) {
    const Vector u = load_vector(layout, velocity, 0, at);
    const Pack values[SUM_SCALAR + 1] = {u.x,
                                         u.y,
                                         u.z,
                                         u.x * u.x,
                                         u.y * u.y,
                                         u.z * u.z,
                                         u.x * u.y,
                                         u.x * u.z,
                                         u.y * u.z,
                                         load_pack(pressure, at) - mean_pressure,
                                         is_given(scalar) ? load_pack(scalar, at) : splat(0)};
    BDF_UNROLLED(c, SUM_SCALAR + 1) {
      if (c < SUM_SCALAR || is_given(scalar)) {
        for (int k = 0; k < TERCET_PACK_WIDTH; ++k)
          sums[at + c * layout.stride + k] += dt * pack_element(values[c], k);
      }
    }
  }
}

TERCET_KERNELS_END
