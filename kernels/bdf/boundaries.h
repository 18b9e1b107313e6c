// Kernels that go through lists of points on the boundary. A list holds each point's components
// together, and no address twice.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Writes values into a field, or adds them to it. Here and in the next two an address includes its
// component's offset. In the later kernels it is a place in component 0.
TERCET_KERNEL put_values(Team team, Index count, int add, TERCET_IN(Index) addresses,
                         TERCET_IN(double) values, TERCET_OUT(Real) field) {
  TERCET_FOR_SHARE(team, k, count) {
    field[addresses[k]] = (Real)(add != 0 ? field[addresses[k]] + values[k] : values[k]);
  }
}

TERCET_KERNEL clear_values(Team team, Index count, TERCET_IN(Index) addresses,
                           TERCET_OUT(Real) field) {
  TERCET_FOR_SHARE(team, k, count) field[addresses[k]] = 0;
}

TERCET_KERNEL take_values(Team team, Index count, TERCET_IN(Index) addresses, TERCET_IN(Real) field,
                          TERCET_OUT(double) values) {
  TERCET_FOR_SHARE(team, k, count) values[k] = field[addresses[k]];
}

// nA . field, where nA in `areas` is the outward normal times the area of point k.
TERCET_INLINE double flux_at(Layout layout, Index k, TERCET_IN(int) addresses,
                             TERCET_IN(Real) areas, TERCET_IN(Real) field) {
  double flux = 0;
  TERCET_UNROLL
  for (int c = 0; c < 3; ++c)
    flux += (double)areas[3 * k + c] * field[c * layout.stride + addresses[k]];
  return flux;
}

// source -= factor nA . field
TERCET_KERNEL subtract_wall_flux(Team team, Layout layout, Index count, double factor,
                                 TERCET_IN(int) addresses, TERCET_IN(Real) areas,
                                 TERCET_IN(Real) field, TERCET_INOUT(Real) source) {
  TERCET_FOR_SHARE(team, k, count) {
    source[addresses[k]] -= (Real)(factor * flux_at(layout, k, addresses, areas, field));
  }
}

// nA . field at each point, and then its magnitude at each.
TERCET_KERNEL measure_flux(Team team, Layout layout, Index count, TERCET_IN(int) addresses,
                           TERCET_IN(Real) areas, TERCET_IN(Real) field, TERCET_OUT(double) terms) {
  TERCET_FOR_SHARE(team, k, count) {
    const double flux = flux_at(layout, k, addresses, areas, field);
    terms[k] = flux;
    terms[count + k] = flux < 0 ? -flux : flux;
  }
}

// 1 - tanh x = 2/(2 + m), with m = exp(2x) - 1. Library functions differ between backends, so m is
// summed as a Taylor series at y = 2x/1024, and y is then doubled ten times by m(2y) = m (m + 2).
TERCET_INLINE double one_less_tanh(double x) {
  const double y = (x > 20 ? 20 : x < -20 ? -20 : x) / 512;
  double m = 0;
  for (int k = 9; k > 0; --k) m = y / k * (1 + m);
  for (int k = 0; k < 10; ++k) m *= m + 2;
  return 2 / (2 + m);
}

// p -= (rho/2) |u|^2 S. With a speed U, S = (1 - tanh(n . u/U))/2. With 0 for it, S is
// tanh(-10 n . u/|u|) where fluid enters, and 0 elsewhere. Component c of u is the last step's,
// unless bit c of `given` says that the boundary sets it.
typedef struct {
  double density;
  double speed;
  TERCET_IN(int) addresses;   // [count]
  TERCET_IN(int) given;       // [count]
  TERCET_IN(double) normals;  // [count][3]
  TERCET_IN(Real) velocity;
  TERCET_IN(Real) last_velocity;
  TERCET_INOUT(Real) pressure;
} Backflow;

TERCET_KERNEL subtract_backflow(Team team, Layout layout, Index count, Backflow op) {
  TERCET_FOR_SHARE(team, k, count) {
    double square = 0, outward = 0;
    TERCET_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Index at = c * layout.stride + op.addresses[k];
      const double u = (op.given[k] >> c & 1) != 0 ? op.velocity[at] : op.last_velocity[at];
      square += u * u;
      outward += op.normals[3 * k + c] * u;
    }
    double share = 0;
    if (op.speed > 0) {
      share = one_less_tanh(outward / op.speed) / 2;
    } else if (outward < 0 && square > 0) {
      share = 1 - one_less_tanh(-10 * outward / sqrt(square));
    }
    op.pressure[op.addresses[k]] -= (Real)(op.density / 2 * square * share);
  }
}

TERCET_KERNELS_END
