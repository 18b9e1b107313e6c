// Dealiased convection for a team of many lanes (dealiasing.h has the symbols). Scratch holds one
// field at a time, so that every degree fits 48 KiB. Values that later fields need, such as c_a,
// are kept by the lane that works on their x-line of the fine grid.
#pragma once

#include "kernels/bdf/dealiasing.h"
#include "kernels/bdf/pointwise.h"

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
  TERCET_PARTIALS(Real) memory;
  Index first;  // of the team's part of `memory`
} FineLines;

TERCET_INLINE Index fine_point(const FineLines* lines, int array, int line, int i) {
  return lines->first + (array * FINE + i) * FINE * FINE + line;
}

TERCET_INLINE Pack fine_value(const FineLines* lines, int array, int line, int i) {
  return HOLDS_LINES ? lines->held[array][HOLDS_LINES ? i : 0]
                     : lines->memory[fine_point(lines, array, line, i)];
}

TERCET_INLINE void set_fine_line(FineLines* lines, int array, int line, const Pack* values) {
  BDF_UNROLLED(i, FINE) {
    if (HOLDS_LINES) {
      lines->held[array][HOLDS_LINES ? i : 0] = values[i];
    } else {
      lines->memory[fine_point(lines, array, line, i)] = values[i];
    }
  }
}

TERCET_INLINE int fine_slab(Layout layout) { return HOLDS_LINES ? FINE : layout.slab; }

// The planes in the slab that begins at fine plane k.
TERCET_INLINE int fine_planes(Layout layout, int k) { return smaller(fine_slab(layout), FINE - k); }

// The lanes share out the x-lines of that slab. With a lane for each, this is no loop.
#define BDF_FOR_FINE_LINES(team, layout, k, line)                          \
  for (int line = team_lane(team); (line) < fine_planes(layout, k) * FINE; \
       (line) += HOLDS_LINES ? FINE * FINE : team_size(team))

// These two take a field q that is raised along z the rest of the way to the fine grid, and
// differentiate it along `axis` if that is x or y: first a slab along y, and then a line along x.
TERCET_INLINE void raise_slab(Team team, Layout layout, TableView basis, int axis, int k) {
  team_barrier(team);
  raise_y(team, basis, fine_planes(layout, k), k * PLANE, axis == 1 ? SKIP : WIDE,
          axis == 1 ? WIDE : SKIP);
  team_barrier(team);
}

TERCET_INLINE void raise_line(Team team, TableView basis, int axis, int line, Pack* y) {
  const LineMatrix matrix = raising(basis, axis == 0);
  Folded x;
  fold_scratch(team, x_lines(line, WIDE), NODES, &x);
  BDF_FOR_ROW_PAIRS(r, matrix) {
    const RowPairs pair = multiply_rows(matrix, r, &x);
    y[FINE - 1 - r] = pair.image[0];
    y[r] = pair.row[0];
  }
}

// WORK = I q
TERCET_INLINE void raise_into_work(Team team, Layout layout, TableView basis, FineLines* lines) {
  for (int k = 0; k < FINE; k += fine_slab(layout)) {
    raise_slab(team, layout, basis, NO_AXIS, k);
    BDF_FOR_FINE_LINES(team, layout, k, line) {
      Pack y[FINE];
      raise_line(team, basis, NO_AXIS, line, y);
      set_fine_line(lines, WORK, k * FINE + line, y);
    }
  }
}

// WORK = c_0 D'_0 I q
TERCET_INLINE void start_sum(Team team, Layout layout, TableView basis, FineLines* lines) {
  for (int k = 0; k < FINE; k += fine_slab(layout)) {
    raise_slab(team, layout, basis, 0, k);
    BDF_FOR_FINE_LINES(team, layout, k, line) {
      Pack y[FINE];
      raise_line(team, basis, 0, line, y);
      BDF_UNROLLED(i, FINE) y[i] *= fine_value(lines, 0, k * FINE + line, i);
      set_fine_line(lines, WORK, k * FINE + line, y);
    }
  }
}

// The fine array `sum` += the fine array `factor` times I q, or its derivative along `axis`.
TERCET_INLINE void add_product(Team team, Layout layout, TableView basis, int axis, int factor,
                               int sum, FineLines* lines) {
  for (int k = 0; k < FINE; k += fine_slab(layout)) {
    raise_slab(team, layout, basis, axis, k);
    BDF_FOR_FINE_LINES(team, layout, k, line) {
      const int whole = k * FINE + line;
      Pack y[FINE];
      raise_line(team, basis, axis, line, y);
      BDF_UNROLLED(i, FINE) {
        y[i] = fma(fine_value(lines, factor, whole, i), y[i], fine_value(lines, sum, whole, i));
      }
      set_fine_line(lines, sum, whole, y);
    }
  }
}

// Each c_a += cofactors[3a] I q, for an affine element.
TERCET_INLINE void add_affine_speeds(Team team, Layout layout, TableView basis,
                                     TERCET_IN(Real) cofactors, FineLines* lines) {
  for (int k = 0; k < FINE; k += fine_slab(layout)) {
    raise_slab(team, layout, basis, NO_AXIS, k);
    BDF_FOR_FINE_LINES(team, layout, k, line) {
      const int whole = k * FINE + line;
      Pack y[FINE], sum[FINE];
      raise_line(team, basis, NO_AXIS, line, y);
      BDF_UNROLLED(a, 3) {
        BDF_UNROLLED(i, FINE) sum[i] = fma(cofactors[3 * a], y[i], fine_value(lines, a, whole, i));
        set_fine_line(lines, a, whole, sum);
      }
    }
  }
}

// result = -I^T W_M WORK
TERCET_INLINE void lower_work(Team team, Layout layout, TableView basis, const FineLines* lines,
                              TERCET_OUT(Real) result, Index start) {
  for (int k = 0; k < FINE; k += fine_slab(layout)) {
    BDF_FOR_FINE_LINES(team, layout, k, line) {
      Pack x[FINE];
      BDF_UNROLLED(i, FINE) x[i] = fine_value(lines, WORK, k * FINE + line, i);
      Folded folded;
      fold(x, FINE, folded.parts[0]);
      multiply_into(team, lowering(basis), &folded, x_lines(line, WIDE));
    }
    team_barrier(team);
    lower_y(team, basis, fine_planes(layout, k), WIDE, k * PLANE);
    team_barrier(team);
  }
  lower_z(team, basis, result, start);
}

// Convects each field of an element: first c_a = (I C_a) . (I u), and then
// -I^T W_M (sum of c_a D'_a I q) for each.
TERCET_INLINE void convect_group(Team team, Layout layout, TableView basis, Convection flow,
                                 Index element, TERCET_PARTIALS(Real) memory) {
  const Index start = group_start(layout, element);
  const Pack zeros[FINE] = {0};
  FineLines lines;
  lines.memory = memory;
  lines.first = team_index(team) * 4 * FINE_POINTS;
  for (int k = 0; k < FINE; k += fine_slab(layout)) {
    BDF_FOR_FINE_LINES(team, layout, k, line) {
      BDF_UNROLLED(a, 3) set_fine_line(&lines, a, k * FINE + line, zeros);
    }
  }
  TERCET_ROLLED
  for (int d = 0; d < 3 && layout.is_affine != 0; ++d) {
    raise_z(team, basis, flow.velocity, start + d * layout.stride, 0, SKIP);
    add_affine_speeds(team, layout, basis, array_from(flow.cofactors, 9 * element + d), &lines);
  }
  TERCET_ROLLED
  for (int d = 0; d < 3 && layout.is_affine == 0; ++d) {
    raise_z(team, basis, flow.velocity, start + d * layout.stride, 0, SKIP);
    raise_into_work(team, layout, basis, &lines);
    BDF_UNROLLED(a, 3) {
      raise_z(team, basis, flow.cofactors, start + (3 * a + d) * layout.stride, 0, SKIP);
      add_product(team, layout, basis, NO_AXIS, WORK, a, &lines);
    }
  }
  TERCET_ROLLED
  for (int f = 0; f < flow.fields; ++f) {
    const Index component = start + f % 3 * layout.stride;
    raise_z(team, basis, f < 3 ? flow.velocity : flow.scalar, component, 0, SKIP);
    start_sum(team, layout, basis, &lines);
    add_product(team, layout, basis, 1, 1, WORK, &lines);
    raise_z(team, basis, f < 3 ? flow.velocity : flow.scalar, component, SKIP, 0);
    add_product(team, layout, basis, 2, 2, WORK, &lines);
    lower_work(team, layout, basis, &lines, f < 3 ? flow.velocity_terms : flow.scalar_terms,
               component);
  }
}

TERCET_KERNELS_END
