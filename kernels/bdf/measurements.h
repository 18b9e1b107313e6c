// What a run measures: sums over faces, values at probes, and sums over time. An element has n
// nodes along an edge, and a scalar may be empty.
#pragma once

#include "kernels/bdf/metrics.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// The three components at one point, each repeated to fill a Pack.
TERCET_INLINE Vector vector_at(TERCET_IN(double) field, Index at, Index stride) {
  return vector_of(splat(field[at]), splat(field[at + stride]), splat(field[at + 2 * stride]));
}

// grad q at one point, which is number `point` of its element.
TERCET_INLINE Vector gradient_at(int n, int point, TERCET_IN(double) derivative, Cofactors c,
                                 double inverse_jacobian, TERCET_IN(double) field, Index at) {
  const int i = point % n, j = point / n % n, k = point / (n * n);
  const Index step = TERCET_PACK_WIDTH;
  double r = 0, s = 0, t = 0;
  TERCET_IN_ORDER
  for (int m = 0; m < n; ++m) {
    r += derivative[i * n + m] * field[at + (m - i) * step];
    s += derivative[j * n + m] * field[at + (m - j) * step * n];
    t += derivative[k * n + m] * field[at + (m - k) * step * n * n];
  }
  return scaled(splat(inverse_jacobian),
                scaled_gradient(c, vector_of(splat(r), splat(s), splat(t))));
}

TERCET_INLINE Cofactors cofactors_at(TERCET_IN(double) cofactors, Index at, Index stride) {
  const Cofactors c = {vector_at(cofactors, at, stride),
                       vector_at(cofactors, at + 3 * stride, stride),
                       vector_at(cofactors, at + 6 * stride, stride)};
  return c;
}

// terms += B (n . u) du/dn where fluid enters, which takes that part out of the convection.
TERCET_KERNEL cancel_entering_convection(Team team, Layout layout, Index count, int n,
                                         TERCET_IN(int) addresses, TERCET_IN(double) areas,
                                         TERCET_IN(double) derivative, TERCET_IN(double) cofactors,
                                         TERCET_IN(double) inverse_jacobian, TERCET_IN(double) mass,
                                         TERCET_IN(double) velocity, TERCET_INOUT(double) terms) {
  TERCET_FOR_SHARE(team, k, count) {
    const Index at = addresses[k], stride = layout.stride;
    const Vector area = vector_at(areas, 3 * k, 1);
    const double entering =
        pack_element(inner(area, vector_at(velocity, at, stride)) / inner(area, area), 0);
    if (entering >= 0) continue;
    const int point = addresses[k] / TERCET_PACK_WIDTH % layout.points;
    const Cofactors c = cofactors_at(cofactors, at, stride);
    for (Index own = at; own < 3 * stride; own += stride) {
      const Vector slope =
          gradient_at(n, point, derivative, c, inverse_jacobian[at], velocity, own);
      terms[own] += mass[at] * entering * pack_element(inner(area, slope), 0);
    }
  }
}

// Term m of point k goes to terms[m count + k]. The force is p nA - mu (grad u + grad u^T) nA.
TERCET_KERNEL measure_faces(Team team, Layout layout, Index count, int n, double viscosity,
                            double conductivity, double mean_pressure, TERCET_IN(int) addresses,
                            TERCET_IN(double) areas, TERCET_IN(double) derivative,
                            TERCET_IN(double) cofactors, TERCET_IN(double) inverse_jacobian,
                            TERCET_IN(double) velocity, TERCET_IN(double) pressure,
                            TERCET_IN(double) scalar, TERCET_OUT(double) terms) {
  TERCET_FOR_SHARE(team, k, count) {
    const Index at = addresses[k], stride = layout.stride;
    const int point = addresses[k] / TERCET_PACK_WIDTH % layout.points;
    const Cofactors c = cofactors_at(cofactors, at, stride);
    const double scale = inverse_jacobian[at];
    const Cofactors slopes = {
        gradient_at(n, point, derivative, c, scale, velocity, at),
        gradient_at(n, point, derivative, c, scale, velocity, at + stride),
        gradient_at(n, point, derivative, c, scale, velocity, at + 2 * stride)};
    const Vector area = vector_at(areas, 3 * k, 1);
    const Vector strain =
        add_scaled(splat(1), contravariant(slopes, area), scaled_gradient(slopes, area));
    const Pack p = splat(pressure[at] - mean_pressure), size = sqrt(inner(area, area));
    const Vector force = add_scaled(splat(-viscosity), strain, scaled(p, area));
    Pack found[FACE_TERMS];
    found[FACE_AREA] = size;
    found[FACE_FLOW] = inner(area, vector_at(velocity, at, stride));
    found[FACE_PRESSURE] = size * p;
    found[FACE_FORCE] = force.x;
    found[FACE_FORCE + 1] = force.y;
    found[FACE_FORCE + 2] = force.z;
    found[FACE_SCALAR] = found[FACE_INFLOW] = splat(0);
    if (is_given(scalar)) {
      found[FACE_SCALAR] = size * scalar[at];
      found[FACE_INFLOW] =
          conductivity * inner(area, gradient_at(n, point, derivative, c, scale, scalar, at));
    }
    BDF_UNROLLED(m, FACE_TERMS) terms[m * count + k] = pack_element(found[m], 0);
  }
}

// Interpolates each component at each probe, into values[first + probe pitch + component]. A probe
// has the address of its element's first point, or -1, and n weights for each direction.
TERCET_KERNEL measure_probes(Team team, Layout layout, Index count, int n, int components,
                             int first, int pitch, TERCET_IN(int) addresses,
                             TERCET_IN(double) weights, TERCET_IN(double) field,
                             TERCET_OUT(double) values) {
  TERCET_FOR_SHARE(team, item, count * components) {
    const int probe = (int)item / components, c = (int)item % components;
    if (addresses[probe] < 0) continue;
    const Index start = c * layout.stride + addresses[probe], own = (Index)probe * 3 * n;
    double sum = 0;
    for (int line = 0; line < n * n; ++line) {
      double along = 0;
      TERCET_IN_ORDER
      for (int i = 0; i < n; ++i)
        along += weights[own + i] * field[start + (Index)(line * n + i) * TERCET_PACK_WIDTH];
      sum += weights[own + n + line % n] * weights[own + n + n + line / n] * along;
    }
    values[first + probe * pitch + c] = sum;
  }
}

TERCET_INLINE void add_to_sums(Layout layout, TERCET_INOUT(double) sums, int first, Index at,
                               double dt, Vector v) {
  store_vector(layout, sums, at + first * layout.stride,
               add_scaled(splat(dt), v, load_vector(layout, sums, first, at)));
}

// Adds dt times each quantity to its sum. A team has one group of elements.
TERCET_KERNEL add_to_averages(Team team, Layout layout, double dt, double mean_pressure,
                              TERCET_IN(double) velocity, TERCET_IN(double) pressure,
                              TERCET_IN(double) scalar, TERCET_INOUT(double) sums) {
  BDF_FOR_POINTS(team, layout, at) {
    const Vector u = load_vector(layout, velocity, 0, at);
    add_to_sums(layout, sums, SUM_VELOCITY, at, dt, u);
    add_to_sums(layout, sums, SUM_SQUARES, at, dt, vector_of(u.x * u.x, u.y * u.y, u.z * u.z));
    add_to_sums(layout, sums, SUM_PRODUCTS, at, dt, vector_of(u.x * u.y, u.x * u.z, u.y * u.z));
    const Index p = at + SUM_PRESSURE * layout.stride, s = at + SUM_SCALAR * layout.stride;
    store_pack(sums, p, load_pack(sums, p) + dt * (load_pack(pressure, at) - mean_pressure));
    if (is_given(scalar)) store_pack(sums, s, load_pack(sums, s) + dt * load_pack(scalar, at));
  }
}

TERCET_KERNELS_END
