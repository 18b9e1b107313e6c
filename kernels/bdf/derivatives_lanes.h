// The passes of derivatives.h for a team of many lanes. A lane takes a line, and a slab has enough
// planes to keep the lanes busy.
#pragma once

#include "kernels/bdf/slots.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// The planes in a whole slab, and in the one that begins at plane k.
TERCET_INLINE int slab_of(Layout layout) { return layout.slab; }
TERCET_INLINE int planes_from(Layout layout, int k) { return smaller(layout.slab, NODES - k); }

// The start of y-line number `line` in a stack of planes that lie `pitch` apart.
TERCET_INLINE int y_line(int line, int pitch) { return line % NODES + line / NODES * pitch; }

// How many x-lines, or y-lines, a slab of this many planes has.
TERCET_INLINE int lines_in(int planes) { return planes * NODES; }

// The slot's places for point p of the slab that begins at plane k.
TERCET_INLINE Slot slot_point(Slot slot, int k, int p) {
  const int in_slab = p + (ROW - NODES) * (p / NODES);
  const Slot point = {slot.x + in_slab, slot.y + in_slab, slot.z + (k * PLANE + p + p / FACE)};
  return point;
}

// An x-line (axis 0) of the slab at `at_x`, or a y-line of that at `at_y`. Rows are `row` long.
TERCET_INLINE Lines slab_line(int line, int axis, int at_x, int at_y, int row) {
  const Lines along_x = {{at_x + line * row}, {1}};
  const Lines along_y = {{at_y + y_line(line, NODES * row)}, {row}};
  return axis == 0 ? along_x : along_y;
}

TERCET_OUTLINE void differentiate_z(Team team, TableView basis, TERCET_IN(Real) field, Index start,
                                    int to) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Folded x;
    fold_field(field, start, z_lines(line, 0, FACE), &x);
    multiply_into(team, derivative_of(basis, BDF_DERIVATIVE), &x, z_lines(line, to, PLANE));
  }
}

TERCET_OUTLINE void differentiate_slab(Team team, Layout layout, TableView basis,
                                       TERCET_IN(Real) field, Index start, int k, Slot to) {
  TERCET_FOR_EACH(team, line, 0, lines_in(planes_from(layout, k))) {
    BDF_UNROLLED(axis, 2) {
      Folded x;
      fold_field(field, field_point(start, k, 0), slab_line(line, axis, 0, 0, NODES), &x);
      multiply_into(team, derivative_of(basis, BDF_DERIVATIVE), &x,
                    slab_line(line, axis, to.x, to.y, ROW));
    }
  }
}

TERCET_OUTLINE void weaken_slab(Team team, TableView basis, int planes, int at_x, int at_y) {
  TERCET_FOR_EACH(team, line, 0, lines_in(planes)) {
    BDF_UNROLLED(axis, 2) {
      const Lines lines = slab_line(line, axis, at_x, at_y, ROW);
      Folded x;
      fold_scratch(team, lines, NODES, &x);
      multiply_into(team, derivative_of(basis, BDF_WEAK_DERIVATIVE), &x, lines);
    }
  }
}

TERCET_OUTLINE void add_weak_z(Team team, TableView basis, int from, TERCET_OUT(Real) field,
                               Index start) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Folded x;
    fold_scratch(team, z_lines(line, from, PLANE), NODES, &x);
    add_into_field(derivative_of(basis, BDF_WEAK_DERIVATIVE), &x, field, start,
                   z_lines(line, 0, FACE));
  }
}

TERCET_KERNELS_END
