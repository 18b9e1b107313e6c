// Dealiased convection for a team of one lane (dealiasing.h has the symbols). Scratch holds four
// fields, and the work goes one fine plane at a time, so that all stays in the core's caches.
#pragma once

#include "kernels/bdf/dealiasing.h"
#include "kernels/bdf/pointwise.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Places in scratch, in Packs. tall_of() holds all of field `number` once it is raised along z, and
// wide_of() one plane of it that is also raised along y.
TERCET_INLINE int tall_of(int number) { return number * FINE * PLANE; }
TERCET_INLINE int wide_of(int number) { return tall_of(4) + number * FINE * ROW; }

// The end of scratch holds the TOGETHER fine x-lines that are being worked on.
TERCET_INLINE Lines lines_in_hand(int line) { return lines_from(line, FINE, wide_of(4), FINE, 1); }

// Where c_a begins in the array `speeds`, which is [team][k][a][line][point]. With a whole grid
// from one a to the next, a core's stride prefetcher would run on into the next thread's.
TERCET_INLINE Index speeds_start(Team team, int a) {
  return (team_index(team) * 3 * FINE + a) * FINE * FINE * TERCET_PACK_WIDTH;
}

TERCET_INLINE Lines speed_lines(int k, int line) {
  return lines_from(line, FINE, (3 * k * FINE + line) * FINE, FINE, 1);
}

// Row r and its mirror image, in lines of c_a.
TERCET_INLINE RowPairs speed_rows(TERCET_PARTIALS(Real) speeds, Index start, Lines lines, int r) {
  RowPairs c;
  BDF_UNROLLED(l, TOGETHER) {
    c.row[l] = BDF_GET_POINT(speeds, start, lines, l, r);
    c.image[l] = BDF_GET_POINT(speeds, start, lines, l, FINE - 1 - r);
  }
  return c;
}

TERCET_INLINE void store_speed_rows(TERCET_PARTIALS(Real) speeds, Index start, Lines lines, int r,
                                    RowPairs c) {
  BDF_UNROLLED(l, TOGETHER) {
    BDF_PUT_POINT(speeds, start, lines, l, FINE - 1 - r, c.image[l]);
    BDF_PUT_POINT(speeds, start, lines, l, r, c.row[l]);
  }
}

TERCET_INLINE RowPairs times(RowPairs a, RowPairs b) {
  BDF_UNROLLED(l, TOGETHER) {
    a.row[l] *= b.row[l];
    a.image[l] *= b.image[l];
  }
  return a;
}

// a b + c
TERCET_INLINE RowPairs times_plus(RowPairs a, RowPairs b, RowPairs c) {
  BDF_UNROLLED(l, TOGETHER) {
    c.row[l] = fma(a.row[l], b.row[l], c.row[l]);
    c.image[l] = fma(a.image[l], b.image[l], c.image[l]);
  }
  return c;
}

// Adds (I C_a)_d (I u)_d, for one component d, to each c_a on fine plane k. The first component
// overwrites them.
TERCET_OUTLINE void add_speeds(Team team, TableView basis, int k, bool is_first,
                               TERCET_PARTIALS(Real) speeds) {
  const LineMatrix matrix = raising(basis, false);
  BDF_FOR_LINES(team, line, FINE) {
    const Lines velocity = lines_in_hand(line), own = speed_lines(k, line);
    Folded x;
    fold_scratch(team, x_lines(line, wide_of(3)), NODES, &x);
    multiply_into(team, matrix, &x, velocity);
    TERCET_ROLLED
    for (int a = 0; a < 3; ++a) {
      fold_scratch(team, x_lines(line, wide_of(a)), NODES, &x);
      const Index start = speeds_start(team, a);
      BDF_FOR_ROW_PAIRS(r, matrix) {
        const RowPairs c = multiply_rows(matrix, r, &x), u = scratch_rows(team, velocity, FINE, r);
        store_speed_rows(
            speeds, start, own, r,
            is_first ? times(u, c) : times_plus(u, c, speed_rows(speeds, start, own, r)));
      }
    }
  }
}

// c_a = (I C_a) . (I u), one component of u at a time.
TERCET_INLINE void find_speeds(Team team, Layout layout, Index start, TableView basis,
                               TERCET_IN(Real) cofactors, TERCET_IN(Real) velocity,
                               TERCET_PARTIALS(Real) speeds) {
  for (int d = 0; d < 3; ++d) {
    for (int a = 0; a < 3; ++a) {
      raise_z(team, basis, cofactors, start + (3 * a + d) * layout.stride, tall_of(a), SKIP);
    }
    raise_z(team, basis, velocity, start + d * layout.stride, tall_of(3), SKIP);
    for (int k = 0; k < FINE; ++k) {
      for (int f = 0; f < 4; ++f) {
        raise_y(team, basis, 1, tall_of(f) + k * PLANE, wide_of(f), SKIP);
      }
      add_speeds(team, basis, k, d == 0, speeds);
    }
  }
}

// Makes c_a = C_a . I u on fine plane k, from the three components of u in wide_of(0 to 2).
TERCET_OUTLINE void store_affine_speeds(Team team, TableView basis, int k, const Cofactors* c,
                                        TERCET_PARTIALS(Real) speeds) {
  const LineMatrix matrix = raising(basis, false);
  BDF_FOR_LINES(team, line, FINE) {
    TERCET_ROLLED
    for (int d = 0; d < 3; ++d) {
      Folded x;
      fold_scratch(team, x_lines(line, wide_of(d)), NODES, &x);
      BDF_FOR_ROW_PAIRS(r, matrix) {
        store_speed_rows(speeds, speeds_start(team, d), speed_lines(k, line), r,
                         multiply_rows(matrix, r, &x));
      }
    }
  }
  const Cofactors held = *c;
  for (int p = 3 * k * FINE * FINE; p < (3 * k + 1) * FINE * FINE; ++p) {
    Vector v;
    BDF_UNROLLED(d, 3) set_component(&v, d, BDF_GET(speeds, speeds_start(team, d), p));
    v = contravariant(held, v);
    BDF_UNROLLED(a, 3) BDF_PUT(speeds, speeds_start(team, a), p, component(&v, a));
  }
}

// An affine element's C_a are constant, so only u is raised.
TERCET_INLINE void find_affine_speeds(Team team, Layout layout, Site first, TableView basis,
                                      Convection flow, TERCET_PARTIALS(Real) speeds) {
  const Cofactors c = load_cofactors(layout, flow.cofactors, first);
  for (int d = 0; d < 3; ++d)
    raise_z(team, basis, flow.velocity, first.at + d * layout.stride, tall_of(d), SKIP);
  for (int k = 0; k < FINE; ++k) {
    for (int d = 0; d < 3; ++d) raise_y(team, basis, 1, tall_of(d) + k * PLANE, wide_of(d), SKIP);
    store_affine_speeds(team, basis, k, &c, speeds);
  }
}

// What a thread prefetches while it convects component c: this group's results, and the next
// group's component c and cofactor C_c. They begin at these indices, and C_c's three components lie
// `stride` apart. On an affine mesh `cofactors` is negative, and they are not fetched.
typedef struct {
  Index result, field, cofactors, stride;
} Wanted;

// On fine plane k: raises the three derivatives in wide_of(0 to 2) along x, sums their products
// with c_a, and lowers that along x into wide_of(0). The prefetches are spread evenly over the
// lines.
TERCET_OUTLINE void convect_lines(Team team, TableView basis, int k, TERCET_PARTIALS(Real) speeds,
                                  Wanted wanted, TERCET_IN(Real) cofactors, TERCET_IN(Real) field,
                                  TERCET_OUT(Real) result) {
  enum { CACHE_LINE = 64 / sizeof(Real), GROUP_VALUES = NODES * FACE * TERCET_PACK_WIDTH };
  enum { TURNS = FINE * ((FINE + TOGETHER - 1) / TOGETHER) * 2 };
  enum { SHARE = (GROUP_VALUES + TURNS * CACHE_LINE - 1) / (TURNS * CACHE_LINE) };
  int asked = k * (TURNS / FINE) * SHARE * CACHE_LINE;
  BDF_FOR_LINES(team, line, FINE) {
    const Lines sums = lines_in_hand(line), own = speed_lines(k, line);
    Folded x;
    const LineMatrix slope = raising(basis, true), value = raising(basis, false);
    fold_scratch(team, x_lines(line, wide_of(0)), NODES, &x);
    BDF_FOR_ROW_PAIRS(r, slope) {
      const RowPairs d = multiply_rows(slope, r, &x);
      store_scratch_rows(team, sums, FINE, r,
                         times(speed_rows(speeds, speeds_start(team, 0), own, r), d));
    }
    TERCET_ROLLED
    for (int a = 1; a < 3; ++a) {
      for (int n = 0; n < SHARE && asked < GROUP_VALUES; ++n, asked += CACHE_LINE) {
        if (wanted.cofactors >= 0)
          BDF_UNROLLED(d, 3) fetch_ahead(cofactors, wanted.cofactors + d * wanted.stride + asked);
        fetch_ahead(field, wanted.field + asked);
        fetch_for_store(result, wanted.result + asked);
      }
      fold_scratch(team, x_lines(line, wide_of(a)), NODES, &x);
      BDF_FOR_ROW_PAIRS(r, value) {
        const RowPairs d = multiply_rows(value, r, &x),
                       c = speed_rows(speeds, speeds_start(team, a), own, r);
        store_scratch_rows(team, sums, FINE, r,
                           times_plus(c, d, scratch_rows(team, sums, FINE, r)));
      }
    }
    fold_scratch(team, sums, FINE, &x);
    multiply_into(team, lowering(basis), &x, x_lines(line, wide_of(0)));
  }
}

// result = -I^T W_M (sum of c_a D'_a I q), where q is component c of `field`. `group` is the index
// at which the group begins.
TERCET_INLINE void convect_field(Team team, Layout layout, Index group, int c, TableView basis,
                                 TERCET_PARTIALS(Real) speeds, TERCET_IN(Real) cofactors,
                                 TERCET_IN(Real) field, TERCET_OUT(Real) result) {
  const Index start = group + c * layout.stride, step = step_to_next_group(layout, group);
  const Index next_cofactors = layout.is_affine != 0 ? -1 : group + step + 3 * c * layout.stride;
  const Wanted wanted = {start, start + step, next_cofactors, layout.stride};
  const int along_x = wide_of(0), along_y = wide_of(1), along_z = wide_of(2);
  raise_z(team, basis, field, start, tall_of(0), tall_of(1));
  for (int k = 0; k < FINE; ++k) {
    raise_y(team, basis, 1, tall_of(0) + k * PLANE, along_x, along_y);
    raise_y(team, basis, 1, tall_of(1) + k * PLANE, along_z, SKIP);
    convect_lines(team, basis, k, speeds, wanted, cofactors, field, result);
    lower_y(team, basis, 1, along_x, tall_of(0) + k * PLANE);
  }
  lower_z(team, basis, result, start);
}

// Convects each field of a group.
TERCET_INLINE void convect_group(Team team, Layout layout, TableView basis, Convection flow,
                                 Index group, TERCET_PARTIALS(Real) speeds) {
  const Index start = group_start(layout, group);
  if (layout.is_affine != 0) {
    find_affine_speeds(team, layout, slab_site(group, 0, 0), basis, flow, speeds);
  } else {
    find_speeds(team, layout, start, basis, flow.cofactors, flow.velocity, speeds);
  }
  for (int f = 0; f < flow.fields; ++f) {
    convect_field(team, layout, start, f % 3, basis, speeds, flow.cofactors,
                  f < 3 ? flow.velocity : flow.scalar,
                  f < 3 ? flow.velocity_terms : flow.scalar_terms);
  }
}

TERCET_KERNELS_END
