// One-dimensional operators on a line of an element, for the degree BDF_DEGREE.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

enum {
  NODES = BDF_DEGREE + 1,
  FACE = NODES * NODES,
  FINE = BDF_FINE(NODES),
  PLANE = BDF_PLANE(NODES),
  ROW = BDF_ROW(NODES, TERCET_PACK_WIDTH),
  // How many lines a lane transforms together. A core loads coefficients more slowly than it
  // multiplies, and two lines share each load. Only AVX-512 has the registers for them.
  TOGETHER = TERCET_PACK_WIDTH * sizeof(Real) == 64 && FINE <= 12 ? 2 : 1
};

// The flops of a matrix times one line: folding the line into even and odd parts, half of a full
// product, and unfolding the result (see LineMatrix).
#define BDF_LINE_FLOPS(rows, columns) ((columns) + (rows) * (columns))
#define BDF_DERIVATIVE_FLOPS (NODES + 1)  // for each point

// The lanes share out `count` lines, TOGETHER at a time.
#define BDF_FOR_LINES(team, line, count) \
  for (int line = team_lane(team); (line) < (count); (line) += team_size(team) * TOGETHER)

// Line l begins at Pack first[l], and its points are step[l] Packs apart.
typedef struct {
  int first[TOGETHER], step[TOGETHER];
} Lines;

// The TOGETHER lines from number `line` on, of `count` in all. The first begins at Pack `first`,
// and the next `pitch` further on. If the count is odd, the last line is paired with itself.
TERCET_INLINE Lines lines_from(int line, int count, int first, int pitch, int step) {
  Lines lines;
  BDF_UNROLLED(l, TOGETHER) {
    lines.first[l] = first + (l == 0 || count % 2 == 0 || line + 1 < count ? l * pitch : 0);
    lines.step[l] = step;
  }
  return lines;
}

// The same for lines along z, through planes that begin at `first` and lie `step` apart.
TERCET_INLINE Lines z_lines(int line, int first, int step) {
  return lines_from(line, FACE, first + line, 1, step);
}

// Point i of line l, in scratch or in a field from `start` on.
#define BDF_GET_POINT(array, start, lines, l, i) \
  BDF_GET(array, (start) + (Index)(lines).first[l] * TERCET_PACK_WIDTH, (i) * (lines).step[l])
#define BDF_PUT_POINT(array, start, lines, l, i, value)                                        \
  BDF_PUT(array, (start) + (Index)(lines).first[l] * TERCET_PACK_WIDTH, (i) * (lines).step[l], \
          value)

// Each line's even parts x(i) + x(-i), about its middle, and then its odd parts.
typedef struct {
  Pack parts[TOGETHER][FINE];
} Folded;

TERCET_INLINE void fold(const Pack* x, int points, Pack* parts) {
  const int evens = (points + 1) / 2;
  BDF_UNROLLED(c, points / 2) {
    parts[c] = x[c] + x[points - 1 - c];
    parts[evens + c] = x[c] - x[points - 1 - c];
  }
  if (points % 2 == 1) parts[evens - 1] = x[evens - 1];
}

TERCET_INLINE void fold_field(TERCET_IN(Real) field, Index start, Lines lines, Folded* folded) {
  BDF_UNROLLED(l, TOGETHER) {
    Pack x[NODES];
    BDF_UNROLLED(i, NODES) x[i] = BDF_GET_POINT(field, start, lines, l, i);
    fold(x, NODES, folded->parts[l]);
  }
}

TERCET_INLINE void fold_scratch(Team team, Lines lines, int points, Folded* folded) {
  BDF_UNROLLED(l, TOGETHER) {
    Pack x[FINE];
    BDF_UNROLLED(i, points) x[i] = BDF_GET_POINT(team_scratch(team), 0, lines, l, i);
    fold(x, points, folded->parts[l]);
  }
}

// A matrix M in a table. Reversing both its rows and its columns leaves M as it is, or negates it
// if it is a derivative. So M acts separately on the even and odd parts of a line, at half the
// cost. The table has the first half of the rows, each as its even coefficients and then its odd.
typedef struct {
  TableView table;
  int slot, rows, columns;
  bool is_derivative;
} LineMatrix;

// Row r of M x for each line, and its mirror image, row rows - 1 - r.
typedef struct {
  Pack row[TOGETHER], image[TOGETHER];
} RowPairs;

#define BDF_FOR_ROW_PAIRS(r, matrix) BDF_UNROLLED(r, ((matrix).rows + 1) / 2)

TERCET_INLINE RowPairs multiply_rows(LineMatrix m, int r, const Folded* x) {
  const int evens = (m.columns + 1) / 2;
  Pack even[TOGETHER], odd[TOGETHER];
  BDF_UNROLLED(c, m.columns) {
    const Pack entry = splat(m.table[m.slot * BDF_SLOT(NODES) + r * m.columns + c]);
    BDF_UNROLLED(l, TOGETHER) {
      const Pack part = x->parts[l][c];
      if (c < evens) even[l] = c == 0 ? entry * part : fma(entry, part, even[l]);
      if (c >= evens) odd[l] = c == evens ? entry * part : fma(entry, part, odd[l]);
    }
  }
  RowPairs pairs;
  BDF_UNROLLED(l, TOGETHER) {
    pairs.row[l] = even[l] + odd[l];
    pairs.image[l] = m.is_derivative ? odd[l] - even[l] : even[l] - odd[l];
  }
  return pairs;
}

// Row r and its mirror image, in lines of scratch that have this many rows.
TERCET_INLINE RowPairs scratch_rows(Team team, Lines lines, int rows, int r) {
  RowPairs y;
  BDF_UNROLLED(l, TOGETHER) {
    y.row[l] = BDF_GET_POINT(team_scratch(team), 0, lines, l, r);
    y.image[l] = BDF_GET_POINT(team_scratch(team), 0, lines, l, rows - 1 - r);
  }
  return y;
}

TERCET_INLINE void store_scratch_rows(Team team, Lines lines, int rows, int r, RowPairs y) {
  BDF_UNROLLED(l, TOGETHER) {
    BDF_PUT_POINT(team_scratch(team), 0, lines, l, rows - 1 - r, y.image[l]);
    BDF_PUT_POINT(team_scratch(team), 0, lines, l, r, y.row[l]);
  }
}

TERCET_INLINE void store_field_rows(TERCET_OUT(Real) field, Index start, Lines lines, int r,
                                    RowPairs y) {
  BDF_UNROLLED(l, TOGETHER) {
    BDF_PUT_POINT(field, start, lines, l, NODES - 1 - r, y.image[l]);
    BDF_PUT_POINT(field, start, lines, l, r, y.row[l]);
  }
}

// Leaves M x in lines of scratch.
TERCET_INLINE void multiply_into(Team team, LineMatrix m, const Folded* x, Lines to) {
  BDF_FOR_ROW_PAIRS(r, m) store_scratch_rows(team, to, m.rows, r, multiply_rows(m, r, x));
}

// Adds M x to lines of a field.
TERCET_INLINE void add_into_field(LineMatrix m, const Folded* x, TERCET_OUT(Real) field,
                                  Index start, Lines to) {
  BDF_FOR_ROW_PAIRS(r, m) {
    RowPairs y = multiply_rows(m, r, x);
    BDF_UNROLLED(l, TOGETHER) {
      y.row[l] += BDF_GET_POINT(field, start, to, l, r);
      y.image[l] += BDF_GET_POINT(field, start, to, l, NODES - 1 - r);
    }
    store_field_rows(field, start, to, r, y);
  }
}

// One line, which begins at Pack `first`, and whose points are `step` Packs apart.
TERCET_INLINE void read_line(Team team, int first, int step, int count, Pack* x) {
  const Index at = (Index)first * TERCET_PACK_WIDTH;
  BDF_UNROLLED(i, count) x[i] = BDF_GET(team_scratch(team), at, i * step);
}

TERCET_INLINE void write_line(Team team, int first, int step, int count, const Pack* x) {
  const Index at = (Index)first * TERCET_PACK_WIDTH;
  BDF_UNROLLED(i, count) BDF_PUT(team_scratch(team), at, i * step, x[i]);
}

TERCET_KERNELS_END
