// Dealiased convection for a team of many lanes (dealiasing.h has the symbols). Scratch holds one
// field at a time, so that every degree fits 48 KiB. Values that later fields need, such as c_a,
// are kept by the lane that works on their x-line of the fine grid.
#pragma once

#include "kernels/bdf/dealiasing.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

enum {
  HOLDS_LINES = BDF_HOLDS_FINE_LINES(NODES),
  WIDE = FINE * PLANE,  // where a slab that is raised along y lies in scratch
  NO_AXIS = 3,
  WORK = 3  // fine arrays 0 to 2 are the c_a, and this is I u or the sum of c_a D'_a I q
};

// A lane's values in the four fine arrays: in its registers if it has one line, else in `memory`.
typedef struct {
  Pack held[4][HOLDS_LINES ? FINE : 1];
  Index first;  // of the team's part of `memory`
} FineLines;

TERCET_INLINE Index fine_point(const FineLines* lines, int array, int line, int i) {
  return lines->first + (array * FINE + i) * FINE * FINE + line;
}

TERCET_INLINE Pack fine_value(const FineLines* lines, TERCET_PARTIALS(double) memory, int array,
                              int line, int i) {
  return HOLDS_LINES ? lines->held[array][HOLDS_LINES ? i : 0]
                     : memory[fine_point(lines, array, line, i)];
}

TERCET_INLINE void set_fine_value(FineLines* lines, TERCET_PARTIALS(double) memory, int array,
                                  int line, int i, Pack value) {
  if (HOLDS_LINES) {
    lines->held[array][HOLDS_LINES ? i : 0] = value;
  } else {
    memory[fine_point(lines, array, line, i)] = value;
  }
}

TERCET_INLINE int fine_slab(Layout layout) { return HOLDS_LINES ? FINE : layout.slab; }

// The lanes share out the x-lines of a slab of `planes`. With a lane for each, this is no loop.
#define BDF_FOR_FINE_LINES(team, planes, line)               \
  for (int line = team_lane(team); (line) < (planes) * FINE; \
       (line) += HOLDS_LINES ? FINE * FINE : team_size(team))

// Takes a field that is raised along z to the fine grid, differentiating along `axis` if that is x
// or y. With y the result, the fine array `to` becomes y if `factor` is negative, and otherwise y
// times the fine array `factor`, plus its old value if `add` is set.
TERCET_INLINE void raise_into(Team team, Layout layout, TableView basis, int axis, int to,
                              int factor, bool add, FineLines* lines,
                              TERCET_PARTIALS(double) memory) {
  for (int k = 0; k < FINE; k += fine_slab(layout)) {
    const int planes = smaller(fine_slab(layout), FINE - k);
    team_barrier(team);
    raise_y(team, basis, planes, k * PLANE, axis == 1 ? -1 : WIDE, axis == 1 ? WIDE : -1);
    team_barrier(team);
    BDF_FOR_FINE_LINES(team, planes, line) {
      const int whole = k * FINE + line;
      const LineMatrix matrix = raising(basis, axis == 0);
      Folded x;
      fold_scratch(team, x_lines(line, WIDE), NODES, &x);
      Pack y[FINE];
      BDF_FOR_ROW_PAIRS(r, matrix) {
        const RowPairs pair = multiply_rows(matrix, r, &x);
        y[FINE - 1 - r] = pair.image[0];
        y[r] = pair.row[0];
      }
      BDF_UNROLLED(i, FINE) {
        if (factor >= 0) {
          const Pack scale = fine_value(lines, memory, factor, whole, i);
          y[i] = add ? fma(scale, y[i], fine_value(lines, memory, to, whole, i)) : scale * y[i];
        }
      }
      BDF_UNROLLED(i, FINE) set_fine_value(lines, memory, to, whole, i, y[i]);
    }
  }
}

// result = -I^T W_M WORK
TERCET_INLINE void lower_work(Team team, Layout layout, TableView basis, const FineLines* lines,
                              TERCET_PARTIALS(double) memory, TERCET_OUT(double) result,
                              Index start) {
  for (int k = 0; k < FINE; k += fine_slab(layout)) {
    const int planes = smaller(fine_slab(layout), FINE - k);
    BDF_FOR_FINE_LINES(team, planes, line) {
      Pack x[FINE];
      BDF_UNROLLED(i, FINE) x[i] = fine_value(lines, memory, WORK, k * FINE + line, i);
      Folded folded;
      fold(x, FINE, folded.parts[0]);
      multiply_into(team, lowering(basis), &folded, x_lines(line, WIDE));
    }
    team_barrier(team);
    lower_y(team, basis, planes, WIDE, k * PLANE);
    team_barrier(team);
  }
  lower_z(team, basis, result, start);
}

// Convects the velocity of the element that begins at `start`, and the scalar if there are four
// `fields`: first c_a = (I C_a) . (I u), and then -I^T W_M (sum of c_a D'_a I q) for each.
TERCET_INLINE void convect_group(Team team, Layout layout, Index start, int fields, TableView basis,
                                 TERCET_IN(double) cofactors, TERCET_IN(double) velocity,
                                 TERCET_IN(double) scalar, TERCET_PARTIALS(double) memory,
                                 TERCET_OUT(double) velocity_terms,
                                 TERCET_OUT(double) scalar_terms) {
  FineLines lines;
  lines.first = team_index(team) * 4 * FINE_POINTS;
  for (int k = 0; k < FINE; k += fine_slab(layout)) {
    BDF_FOR_FINE_LINES(team, smaller(fine_slab(layout), FINE - k), line) {
      BDF_UNROLLED(a, 3) {
        BDF_UNROLLED(i, FINE) set_fine_value(&lines, memory, a, k * FINE + line, i, 0);
      }
    }
  }
  TERCET_ROLLED
  for (int d = 0; d < 3; ++d) {
    raise_z(team, basis, velocity, start + d * layout.stride, 0, -1);
    raise_into(team, layout, basis, NO_AXIS, WORK, -1, false, &lines, memory);
    BDF_UNROLLED(a, 3) {
      raise_z(team, basis, cofactors, start + (3 * a + d) * layout.stride, 0, -1);
      raise_into(team, layout, basis, NO_AXIS, a, WORK, true, &lines, memory);
    }
  }
  TERCET_ROLLED
  for (int f = 0; f < fields; ++f) {
    const Index component = start + f % 3 * layout.stride;
    BDF_UNROLLED(a, 3) {
      if (a != 1) {
        raise_z(team, basis, f < 3 ? velocity : scalar, component, a == 0 ? 0 : -1,
                a == 0 ? -1 : 0);
      }
      raise_into(team, layout, basis, a, WORK, a, a > 0, &lines, memory);
    }
    lower_work(team, layout, basis, &lines, memory, f < 3 ? velocity_terms : scalar_terms,
               component);
  }
}

TERCET_KERNELS_END
