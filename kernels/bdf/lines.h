// One-dimensional operators on a line of an element, for the degree BDF_DEGREE.
#pragma once

#include "kernels/bdf/batch.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

enum {
  NODES = BDF_DEGREE + 1,
  FACE = NODES * NODES,
  FINE = BDF_FINE(NODES),
  PLANE = BDF_PLANE(NODES),
  ROW = BDF_ROW(NODES, TERCET_PACK_WIDTH)
};

// A single lane takes one plane at a time, which stays in its first cache.
TERCET_INLINE int slab_of(Layout layout) { return TERCET_PACK_WIDTH > 1 ? 1 : layout.slab; }

// The planes in the slab that begins at plane k of `count`.
TERCET_INLINE int planes_from(Layout layout, int k, int count) {
  return TERCET_PACK_WIDTH > 1 ? 1 : smaller(layout.slab, count - k);
}

TERCET_INLINE Pack basis_value(TableView basis, int matrix, int index) {
  return splat(table_value(basis, matrix * BDF_SLOT(NODES) + index));
}

// y = M x. Reversing both its rows and its columns leaves M as it is, or negates it if it is a
// derivative. So M acts separately on the even and odd parts of x, at half the cost. The table has
// the first half of the rows, each as its even coefficients and then its odd ones.
TERCET_INLINE void contract(TableView basis, int matrix, int rows, int columns, bool is_derivative,
                            const Pack* x, Pack* y) {
  const int evens = (columns + 1) / 2;
  Pack parts[FINE];
  BDF_UNROLLED(c, columns / 2) {
    parts[c] = x[c] + x[columns - 1 - c];
    parts[evens + c] = x[c] - x[columns - 1 - c];
  }
  if (columns % 2 == 1) parts[evens - 1] = x[evens - 1];
  BDF_UNROLLED(r, (rows + 1) / 2) {
    Pack even = basis_value(basis, matrix, r * columns) * parts[0];
    Pack odd = basis_value(basis, matrix, r * columns + evens) * parts[evens];
    BDF_UNROLLED(c, columns) {
      const Pack coefficient = basis_value(basis, matrix, r * columns + c);
      if (c > 0 && c < evens) even = fma(coefficient, parts[c], even);
      if (c > evens) odd = fma(coefficient, parts[c], odd);
    }
    y[rows - 1 - r] = is_derivative ? odd - even : even - odd;
    y[r] = even + odd;
  }
}

// Lines begin at Pack `first`, and their points are `step` Packs apart.
TERCET_INLINE void read_field_line(TERCET_IN(Real) field, Index start, int first, int step,
                                   Pack* x) {
  const Index at = start + (Index)first * TERCET_PACK_WIDTH;
  BDF_UNROLLED(i, NODES) x[i] = BDF_GET(field, at, i * step);
}

TERCET_INLINE void read_line(Team team, int first, int step, int count, Pack* x) {
  const Index at = (Index)first * TERCET_PACK_WIDTH;
  BDF_UNROLLED(i, count) x[i] = BDF_GET(team_scratch(team), at, i * step);
}

TERCET_INLINE void write_line(Team team, int first, int step, int count, const Pack* x) {
  const Index at = (Index)first * TERCET_PACK_WIDTH;
  BDF_UNROLLED(i, count) BDF_PUT(team_scratch(team), at, i * step, x[i]);
}

// The start of y-line number `line` in a stack of planes that lie `pitch` apart.
TERCET_INLINE int y_line(int line, int pitch) {
  return TERCET_PACK_WIDTH > 1 ? line : line % NODES + line / NODES * pitch;
}

TERCET_KERNELS_END
