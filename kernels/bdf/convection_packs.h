// Dealiased convection for a team of one lane: four fields at once in scratch, one fine plane at a
// time, so that all stays in the core's caches.
#pragma once

#include "kernels/bdf/dealiasing.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Where field `number` lies in scratch once it is raised along z, and one plane once also along y.
TERCET_INLINE int tall_of(int number) { return number * FINE * PLANE; }
TERCET_INLINE int wide_of(int number) { return tall_of(4) + number * FINE * ROW; }

// The place of c_a at point i of a fine x-line. Each team has its own three arrays.
TERCET_INLINE Index speed_point(Team team, int a, int line, int i) {
  return ((team_index(team) * 3 + a) * FINE_POINTS + line * FINE + i) * TERCET_PACK_WIDTH;
}

// One component's part of c_a, on fine plane k.
TERCET_OUTLINE void add_speeds(Team team, TableView basis, int k, bool is_first,
                               TERCET_PARTIALS(double) speeds) {
  TERCET_FOR_EACH(team, line, 0, FINE) {
    Pack u[FINE], c[FINE];
    raise_x(team, basis, false, wide_of(3), line, u);
    for (int a = 0; a < 3; ++a) {
      raise_x(team, basis, false, wide_of(a), line, c);
      BDF_UNROLLED(i, FINE) {
        const Index at = speed_point(team, a, k * FINE + line, i);
        store_pack(speeds, at, fma(c[i], u[i], is_first ? splat(0) : load_pack(speeds, at)));
      }
    }
  }
}

// c_a = (I C_a) . (I u), one component of u at a time. The weights wait for BDF_LOWER.
TERCET_INLINE void find_speeds(Team team, Layout layout, Index start, TableView basis,
                               TERCET_IN(double) cofactors, TERCET_IN(double) velocity,
                               TERCET_PARTIALS(double) speeds) {
  for (int d = 0; d < 3; ++d) {
    for (int a = 0; a < 3; ++a) {
      raise_z(team, basis, cofactors, start + (3 * a + d) * layout.stride, tall_of(a), -1);
    }
    raise_z(team, basis, velocity, start + d * layout.stride, tall_of(3), -1);
    for (int k = 0; k < FINE; ++k) {
      for (int f = 0; f < 4; ++f) {
        raise_y(team, basis, 1, tall_of(f) + k * PLANE, wide_of(f), -1);
      }
      add_speeds(team, basis, k, d == 0, speeds);
    }
  }
}

// Raises the three derivatives along x, and leaves their product with c_a lowered in the first.
TERCET_OUTLINE void convect_lines(Team team, TableView basis, int k,
                                  TERCET_PARTIALS(double) speeds) {
  TERCET_FOR_EACH(team, line, 0, FINE) {
    Pack slope[FINE], sum[FINE];
    BDF_UNROLLED(a, 3) {
      raise_x(team, basis, a == 0, wide_of(a), line, slope);
      BDF_UNROLLED(i, FINE) {
        const Pack speed = load_pack(speeds, speed_point(team, a, k * FINE + line, i));
        sum[i] = a == 0 ? speed * slope[i] : fma(speed, slope[i], sum[i]);
      }
    }
    lower_x(team, basis, sum, wide_of(0), line);
  }
}

// result = -I^T W_M (sum of c_a D'_a I q), for the component of both that begins at `start`.
TERCET_INLINE void convect_field(Team team, Index start, TableView basis,
                                 TERCET_PARTIALS(double) speeds, TERCET_IN(double) field,
                                 TERCET_OUT(double) result) {
  const int along_x = wide_of(0), along_y = wide_of(1);
  const int along_z = wide_of(2);
  raise_z(team, basis, field, start, tall_of(0), tall_of(1));
  for (int k = 0; k < FINE; ++k) {
    raise_y(team, basis, 1, tall_of(0) + k * PLANE, along_x, along_y);
    raise_y(team, basis, 1, tall_of(1) + k * PLANE, along_z, -1);
    convect_lines(team, basis, k, speeds);
    lower_y(team, basis, 1, along_x, tall_of(0) + k * PLANE);
  }
  lower_z(team, basis, result, start);
}

// Convects the velocity of the batch that begins at `start`, and the scalar if there are 4
// `fields`.
TERCET_INLINE void convect_batch(Team team, Layout layout, Index start, int fields, TableView basis,
                                 TERCET_IN(double) cofactors, TERCET_IN(double) velocity,
                                 TERCET_IN(double) scalar, TERCET_PARTIALS(double) speeds,
                                 TERCET_OUT(double) velocity_terms,
                                 TERCET_OUT(double) scalar_terms) {
  find_speeds(team, layout, start, basis, cofactors, velocity, speeds);
  for (int f = 0; f < fields; ++f) {
    convect_field(team, start + f % 3 * layout.stride, basis, speeds, f < 3 ? velocity : scalar,
                  f < 3 ? velocity_terms : scalar_terms);
  }
}

TERCET_KERNELS_END
