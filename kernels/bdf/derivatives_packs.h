// The passes of derivatives.h for a team of one lane. A slab is one plane, which stays in the
// core's first cache, and a pass can prefetch while it computes.
#pragma once

#include "kernels/bdf/slots.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// derivatives_lanes.h describes these five. With one plane in a slab, they need few of their
// arguments.
TERCET_INLINE int slab_of(Layout layout) {
  (void)layout;
  return 1;
}

TERCET_INLINE int planes_from(Layout layout, int k) {
  (void)k;
  return slab_of(layout);
}

TERCET_INLINE int y_line(int line, int pitch) {
  (void)pitch;
  return line;
}

TERCET_INLINE int lines_in(int planes) {
  (void)planes;
  return NODES;
}

TERCET_INLINE Slot slot_point(Slot slot, int k, int p) {
  const Slot point = {slot.x + p, slot.y + p, slot.z + (k * PLANE + p)};
  return point;
}

// What to prefetch during a pass. A thread spreads its requests for the next group's values
// over its work on this group, so that memory is never idle. A pass along z fetches the component
// of `array` that begins at `start`; one along x and y also fetches the next, `stride` further on.
// A negative start fetches nothing.
typedef struct {
  TERCET_IN(Real) array;
  Index start, stride;
} Ahead;

TERCET_INLINE Ahead nothing_ahead() {
  const Ahead ahead = {.start = -1};
  return ahead;
}

// The same prefetch, moved on by `count` components.
TERCET_INLINE Ahead later(Ahead ahead, int count) {
  if (ahead.start >= 0) ahead.start += count * ahead.stride;
  return ahead;
}

// The same prefetch, moved on to plane k.
TERCET_INLINE Ahead from_plane(Ahead ahead, int k) {
  if (ahead.start >= 0) ahead.start = field_point(ahead.start, k, 0);
  return ahead;
}

// Prefetches the NODES points of x-line number `line`.
TERCET_INLINE void fetch_line(Ahead ahead, int line) {
  enum { PACKS_IN_CACHE_LINE = 64 / (TERCET_PACK_WIDTH * sizeof(Real)) };
  if (ahead.start < 0) return;
  BDF_UNROLLED(i, (NODES + PACKS_IN_CACHE_LINE - 1) / PACKS_IN_CACHE_LINE) {
    fetch_ahead(ahead.array, field_point(ahead.start, 0, line * NODES + i * PACKS_IN_CACHE_LINE));
  }
}

TERCET_OUTLINE void differentiate_z_fetching(Team team, TableView basis, TERCET_IN(Real) field,
                                             Index start, int to, Ahead ahead) {
  BDF_FOR_LINES(team, line, FACE) {
    Folded x;
    fetch_line(ahead, line);
    fold_field(field, start, z_lines(line, 0, FACE), &x);
    if (TOGETHER > 1) fetch_line(ahead, smaller(line + 1, FACE - 1));
    multiply_into(team, derivative_of(basis, BDF_DERIVATIVE), &x, z_lines(line, to, PLANE));
  }
}

// The x-line (axis 0) or the y-line (axis 1) with this number, or both if TOGETHER is 2. They lie
// in planes that begin at `at_x` and `at_y`.
TERCET_INLINE Lines crossed_lines(int line, int axis, int at_x, int at_y) {
  Lines lines;
  BDF_UNROLLED(l, TOGETHER) {
    lines.first[l] = axis + l == 0 ? at_x + line * NODES : at_y + line;
    lines.step[l] = axis + l == 0 ? 1 : NODES;
  }
  return lines;
}

// `start` is where the plane begins in the field.
TERCET_OUTLINE void differentiate_plane_fetching(Team team, TableView basis, TERCET_IN(Real) field,
                                                 Index start, int to_x, int to_y, Ahead ahead) {
  for (int line = 0; line < NODES; ++line) {
    BDF_UNROLLED(axis, 2 / TOGETHER) {
      Folded x;
      fetch_line(later(ahead, axis), line);
      fold_field(field, start, crossed_lines(line, axis, 0, 0), &x);
      if (TOGETHER > 1) fetch_line(later(ahead, 1), line);
      multiply_into(team, derivative_of(basis, BDF_DERIVATIVE), &x,
                    crossed_lines(line, axis, to_x, to_y));
    }
  }
}

TERCET_OUTLINE void weaken_slab(Team team, TableView basis, int planes, int at_x, int at_y) {
  for (int line = 0; line < lines_in(planes); ++line) {
    BDF_UNROLLED(axis, 2 / TOGETHER) {
      const Lines lines = crossed_lines(line, axis, at_x, at_y);
      Folded x;
      fold_scratch(team, lines, NODES, &x);
      multiply_into(team, derivative_of(basis, BDF_WEAK_DERIVATIVE), &x, lines);
    }
  }
}

TERCET_OUTLINE void add_weak_z_fetching(Team team, TableView basis, int from,
                                        TERCET_OUT(Real) field, Index start, Ahead ahead) {
  BDF_FOR_LINES(team, line, FACE) {
    Folded x;
    fetch_line(ahead, line);
    fold_scratch(team, z_lines(line, from, PLANE), NODES, &x);
    if (TOGETHER > 1) fetch_line(ahead, smaller(line + 1, FACE - 1));
    add_into_field(derivative_of(basis, BDF_WEAK_DERIVATIVE), &x, field, start,
                   z_lines(line, 0, FACE));
  }
}

// The same passes with no prefetch.
TERCET_INLINE void differentiate_z(Team team, TableView basis, TERCET_IN(Real) field, Index start,
                                   int to) {
  differentiate_z_fetching(team, basis, field, start, to, nothing_ahead());
}

TERCET_INLINE void differentiate_slab(Team team, Layout layout, TableView basis,
                                      TERCET_IN(Real) field, Index start, int k, Slot to) {
  (void)layout;
  differentiate_plane_fetching(team, basis, field, field_point(start, k, 0), to.x, to.y,
                               nothing_ahead());
}

TERCET_INLINE void add_weak_z(Team team, TableView basis, int from, TERCET_OUT(Real) field,
                              Index start) {
  add_weak_z_fetching(team, basis, from, field, start, nothing_ahead());
}

TERCET_KERNELS_END
