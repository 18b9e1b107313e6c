// Convection on the fine Gauss grid. A field is raised along z, and then along y one slab of fine
// planes at a time. Along x it is raised, multiplied and lowered again in registers.
#pragma once

#include "kernels/bdf/lines.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

enum { FINE_POINTS = FINE * FINE * FINE };

// Where field `number` lies in scratch once it is raised along z, and one slab once also along y.
TERCET_INLINE int tall_of(int number) { return number * FINE * PLANE; }

TERCET_INLINE int wide_of(Layout layout, int number) {
  return tall_of(4) + number * slab_of(layout) * FINE * ROW;
}

// The place of c_a at point i of a fine x-line. Each team has its own three arrays, and each lane
// reads only what it wrote. Consecutive lanes, or consecutive points of a single lane, are
// adjacent.
TERCET_INLINE Index speed_point(Team team, int a, int line, int i) {
  const Index first = (team_index(team) * 3 + a) * FINE_POINTS;
  return TERCET_PACK_WIDTH > 1 ? (first + line * FINE + i) * TERCET_PACK_WIDTH
                               : first + line + i * FINE * FINE;
}

TERCET_INLINE void raise(TERCET_IN(double) basis, bool differentiate, const Pack* x, Pack* y) {
  contract(basis, differentiate ? BDF_RAISE_DERIVATIVE : BDF_RAISE, FINE, NODES, differentiate, x,
           y);
}

// I, and I D too unless `slopes` is negative.
TERCET_OUTLINE void raise_z(Team team, TERCET_IN(double) basis, TERCET_IN(double) field,
                            Index start, int values, int slopes) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[NODES], y[FINE];
    read_field_line(field, start, line, FACE, x);
    raise(basis, false, x, y);
    write_line(team, values + line, PLANE, FINE, y);
    if (slopes < 0) continue;
    raise(basis, true, x, y);
    write_line(team, slopes + line, PLANE, FINE, y);
  }
}

TERCET_OUTLINE void raise_y(Team team, TERCET_IN(double) basis, int planes, int from, int values,
                            int slopes) {
  TERCET_FOR_EACH(team, line, 0, planes * NODES) {
    Pack x[NODES], y[FINE];
    read_line(team, from + y_line(line, PLANE), NODES, NODES, x);
    raise(basis, false, x, y);
    write_line(team, values + y_line(line, FINE * ROW), ROW, FINE, y);
    if (slopes < 0) continue;
    raise(basis, true, x, y);
    write_line(team, slopes + y_line(line, FINE * ROW), ROW, FINE, y);
  }
}

TERCET_INLINE void raise_x(Team team, TERCET_IN(double) basis, bool differentiate, int from,
                           int line, Pack* y) {
  Pack x[NODES];
  read_line(team, from + line * ROW, 1, NODES, x);
  raise(basis, differentiate, x, y);
}

// One component's part of c_a, on the slab that begins at fine plane k.
TERCET_OUTLINE void add_speeds(Team team, Layout layout, TERCET_IN(double) basis, int k,
                               bool is_first, TERCET_PARTIALS(double) speeds) {
  TERCET_FOR_EACH(team, line, 0, planes_from(layout, k, FINE) * FINE) {
    Pack u[FINE], c[FINE];
    raise_x(team, basis, false, wide_of(layout, 3), line, u);
    for (int a = 0; a < 3; ++a) {
      raise_x(team, basis, false, wide_of(layout, a), line, c);
      BDF_UNROLLED(i, FINE) {
        const Index at = speed_point(team, a, k * FINE + line, i);
        store_pack(speeds, at, fma(c[i], u[i], is_first ? splat(0) : load_pack(speeds, at)));
      }
    }
  }
}

// c_a = (I C_a) . (I u), one component of u at a time. The weights wait for BDF_LOWER.
TERCET_INLINE void find_speeds(Team team, Layout layout, Index start, TERCET_IN(double) basis,
                               TERCET_IN(double) cofactors, TERCET_IN(double) velocity,
                               TERCET_PARTIALS(double) speeds) {
  for (int d = 0; d < 3; ++d) {
    for (int a = 0; a < 3; ++a) {
      raise_z(team, basis, cofactors, start + (3 * a + d) * layout.stride, tall_of(a), -1);
    }
    raise_z(team, basis, velocity, start + d * layout.stride, tall_of(3), -1);
    for (int k = 0; k < FINE; k += slab_of(layout)) {
      const int planes = planes_from(layout, k, FINE);
      team_barrier(team);
      for (int f = 0; f < 4; ++f) {
        raise_y(team, basis, planes, tall_of(f) + k * PLANE, wide_of(layout, f), -1);
      }
      team_barrier(team);
      add_speeds(team, layout, basis, k, d == 0, speeds);
    }
  }
}

// Raises the three derivatives along x, and leaves their product with c_a lowered in the first.
TERCET_OUTLINE void convect_lines(Team team, Layout layout, TERCET_IN(double) basis, int k,
                                  TERCET_PARTIALS(double) speeds) {
  TERCET_FOR_EACH(team, line, 0, planes_from(layout, k, FINE) * FINE) {
    Pack slope[FINE], sum[FINE];
    BDF_UNROLLED(a, 3) {
      raise_x(team, basis, a == 0, wide_of(layout, a), line, slope);
      BDF_UNROLLED(i, FINE) {
        const Pack speed = load_pack(speeds, speed_point(team, a, k * FINE + line, i));
        sum[i] = a == 0 ? speed * slope[i] : fma(speed, slope[i], sum[i]);
      }
    }
    contract(basis, BDF_LOWER, NODES, FINE, false, sum, slope);
    write_line(team, wide_of(layout, 0) + line * ROW, 1, NODES, slope);
  }
}

TERCET_OUTLINE void lower_y(Team team, TERCET_IN(double) basis, int planes, int from, int to) {
  TERCET_FOR_EACH(team, line, 0, planes * NODES) {
    Pack x[FINE], y[NODES];
    read_line(team, from + y_line(line, FINE * ROW), ROW, FINE, x);
    contract(basis, BDF_LOWER, NODES, FINE, false, x, y);
    write_line(team, to + y_line(line, PLANE), NODES, NODES, y);
  }
}

TERCET_OUTLINE void lower_z(Team team, TERCET_IN(double) basis, TERCET_OUT(double) result,
                            Index start) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[FINE], y[NODES];
    read_line(team, tall_of(0) + line, PLANE, FINE, x);
    contract(basis, BDF_LOWER, NODES, FINE, false, x, y);
    BDF_UNROLLED(i, NODES) BDF_PUT(result, start, line + i * FACE, -y[i]);
  }
}

// result = -I^T W_M (sum of c_a D'_a I q), for the component of both that begins at `start`.
TERCET_INLINE void convect_field(Team team, Layout layout, Index start, TERCET_IN(double) basis,
                                 TERCET_PARTIALS(double) speeds, TERCET_IN(double) field,
                                 TERCET_OUT(double) result) {
  const int along_x = wide_of(layout, 0), along_y = wide_of(layout, 1);
  const int along_z = wide_of(layout, 2);
  team_barrier(team);
  raise_z(team, basis, field, start, tall_of(0), tall_of(1));
  for (int k = 0; k < FINE; k += slab_of(layout)) {
    const int planes = planes_from(layout, k, FINE);
    team_barrier(team);
    raise_y(team, basis, planes, tall_of(0) + k * PLANE, along_x, along_y);
    raise_y(team, basis, planes, tall_of(1) + k * PLANE, along_z, -1);
    team_barrier(team);
    convect_lines(team, layout, basis, k, speeds);
    team_barrier(team);
    lower_y(team, basis, planes, along_x, tall_of(0) + k * PLANE);
  }
  team_barrier(team);
  lower_z(team, basis, result, start);
}

TERCET_KERNELS_END
