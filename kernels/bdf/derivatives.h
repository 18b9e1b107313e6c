// D_a and D_a^T on a group of elements. A kernel differentiates along z first, and then takes slabs
// of planes in turn: along x and y, its own work at each point, and the transposes back.
#pragma once

#include "kernels/bdf/lines.h"

// The lanes share out the points of the slab that begins at plane k.
#define BDF_FOR_SLAB(team, layout, k, p) \
  TERCET_FOR_EACH(team, p, 0, planes_from(layout, k, NODES) * FACE)

TERCET_KERNELS_BEGIN(tercet::bdf)

// Where one field's derivatives lie in scratch: z for the whole group, x and y for one slab.
typedef struct {
  int x, y, z;
} Slot;

TERCET_INLINE Slot slot_of(Layout layout, int number, bool has_z) {
  const int slab = slab_of(layout);
  const int tall = has_z ? BDF_TALL_PACKS(NODES) : 0;
  const int z = number * (tall + BDF_SLAB_PACKS(NODES, slab, TERCET_PACK_WIDTH));
  const Slot slot = {z + tall, z + tall + NODES * slab * ROW, z};
  return slot;
}

TERCET_INLINE Slot only_slot(Layout layout) { return slot_of(layout, 0, true); }

// The slot's places for point p of the slab that begins at plane k.
TERCET_INLINE Slot slot_point(Slot slot, int k, int p) {
  const int in_slab = p + (ROW - NODES) * (p / NODES);
  const int in_group = k * PLANE + p + (TERCET_PACK_WIDTH > 1 ? 0 : p / FACE);
  const Slot point = {slot.x + in_slab, slot.y + in_slab, slot.z + in_group};
  return point;
}

TERCET_INLINE Vector read_slot(Team team, Slot at) {
  const Scratch scratch = team_scratch(team);
  return vector_of(BDF_GET(scratch, 0, at.x), BDF_GET(scratch, 0, at.y), BDF_GET(scratch, 0, at.z));
}

TERCET_INLINE void write_slot(Team team, Slot at, Vector v) {
  BDF_PUT(team_scratch(team), 0, at.x, v.x);
  BDF_PUT(team_scratch(team), 0, at.y, v.y);
  BDF_PUT(team_scratch(team), 0, at.z, v.z);
}

// A point's place in a field whose group begins at `start`.
TERCET_INLINE Index field_point(Index start, int k, int p) {
  return start + (Index)(k * FACE + p) * TERCET_PACK_WIDTH;
}

// What to prefetch during a pass. A CPU thread spreads its requests for the next group's values
// over its work on this group, so that memory is never idle. A pass along z fetches the component
// of `array` that begins at `start`; one along x and y also fetches the next, `stride` further on.
// A negative start fetches nothing.
typedef struct {
  TERCET_IN(Real) array;
  Index start, stride;
} Ahead;

TERCET_INLINE Ahead nothing_ahead(TERCET_IN(Real) any) {
  const Ahead ahead = {any, -1, 0};
  return ahead;
}

// The same prefetch, moved on by `count` components.
TERCET_INLINE Ahead later(Ahead ahead, int count) {
  if (ahead.start >= 0) ahead.start += count * ahead.stride;
  return ahead;
}

// The same prefetch, moved on to the slab that begins at plane k.
TERCET_INLINE Ahead from_plane(Ahead ahead, int k) {
  if (ahead.start >= 0) ahead.start = field_point(ahead.start, k, 0);
  return ahead;
}

// Prefetches the NODES points of x-line number `line`.
TERCET_INLINE void fetch_line(Ahead ahead, int line) {
  enum { PACKS_IN_CACHE_LINE = 64 / (TERCET_PACK_WIDTH * sizeof(Real)) };
  if (ahead.start < 0) return;
  BDF_UNROLLED(i, (NODES + PACKS_IN_CACHE_LINE - 1) / PACKS_IN_CACHE_LINE) {
    BDF_FETCH(ahead.array, field_point(ahead.start, 0, line * NODES + i * PACKS_IN_CACHE_LINE));
  }
}

// D, or D^T.
TERCET_INLINE LineMatrix derivative_of(TableView basis, int slot) {
  const LineMatrix matrix = {basis, slot, NODES, NODES, true};
  return matrix;
}

TERCET_OUTLINE void differentiate_z(Team team, TableView basis, TERCET_IN(Real) field, Index start,
                                    int to, Ahead ahead) {
  BDF_FOR_LINES(team, line, FACE) {
    Folded x;
    fetch_line(ahead, line);
    fold_field(field, start, z_lines(line, 0, FACE), &x);
    if (TOGETHER > 1) fetch_line(ahead, smaller(line + 1, FACE - 1));
    multiply_into(team, derivative_of(basis, BDF_DERIVATIVE), &x, z_lines(line, to, PLANE));
  }
}

// The same into another field.
TERCET_INLINE void differentiate_z_into(Team team, TableView basis, TERCET_IN(Real) field,
                                        Index start, TERCET_OUT(Real) result) {
  BDF_FOR_LINES(team, line, FACE) {
    Folded x;
    fold_field(field, start, z_lines(line, 0, FACE), &x);
    multiply_into_field(derivative_of(basis, BDF_DERIVATIVE), &x, 1, false, result, start,
                        z_lines(line, 0, FACE));
  }
}

// The x-line (axis 0) or the y-line (axis 1) with this number, or both if TOGETHER is 2. They lie
// in slabs that begin at `at_x` and `at_y`, whose rows are `row` long.
TERCET_INLINE Lines crossed_lines(int line, int axis, int at_x, int at_y, int row) {
  Lines lines;
  BDF_UNROLLED(l, TOGETHER) {
    lines.first[l] = axis + l == 0 ? at_x + line * row : at_y + y_line(line, NODES * row);
    lines.step[l] = axis + l == 0 ? 1 : row;
  }
  return lines;
}

// Stores D_1 and D_2 of a slab at `to_x` and `to_y` in scratch. `start` is where the slab begins in
// the field.
TERCET_OUTLINE void differentiate_xy(Team team, TableView basis, TERCET_IN(Real) field, Index start,
                                     int planes, int to_x, int to_y, Ahead ahead) {
  TERCET_FOR_EACH(team, line, 0, lines_in(planes)) {
    BDF_UNROLLED(axis, 2 / TOGETHER) {
      Folded x;
      fetch_line(later(ahead, axis), line);
      fold_field(field, start, crossed_lines(line, axis, 0, 0, NODES), &x);
      if (TOGETHER > 1) fetch_line(later(ahead, 1), line);
      multiply_into(team, derivative_of(basis, BDF_DERIVATIVE), &x,
                    crossed_lines(line, axis, to_x, to_y, ROW));
    }
  }
}

TERCET_INLINE void differentiate_slab(Team team, Layout layout, TableView basis,
                                      TERCET_IN(Real) field, Index start, int k, Slot to,
                                      Ahead ahead) {
  differentiate_xy(team, basis, field, field_point(start, k, 0), planes_from(layout, k, NODES),
                   to.x, to.y, from_plane(ahead, k));
}

// Applies D_1^T and D_2^T in place.
TERCET_OUTLINE void weaken_xy(Team team, TableView basis, int planes, int at_x, int at_y) {
  TERCET_FOR_EACH(team, line, 0, lines_in(planes)) {
    BDF_UNROLLED(axis, 2 / TOGETHER) {
      const Lines lines = crossed_lines(line, axis, at_x, at_y, ROW);
      Folded x;
      fold_scratch(team, lines, NODES, &x);
      multiply_into(team, derivative_of(basis, BDF_WEAK_DERIVATIVE), &x, lines);
    }
  }
}

// Adds D_3^T of a slot's z part to a field.
TERCET_OUTLINE void add_weak_z(Team team, TableView basis, int from, TERCET_OUT(Real) field,
                               Index start, Ahead ahead) {
  BDF_FOR_LINES(team, line, FACE) {
    Folded x;
    fetch_line(ahead, line);
    fold_scratch(team, z_lines(line, from, PLANE), NODES, &x);
    if (TOGETHER > 1) fetch_line(ahead, smaller(line + 1, FACE - 1));
    multiply_into_field(derivative_of(basis, BDF_WEAK_DERIVATIVE), &x, 1, true, field, start,
                        z_lines(line, 0, FACE));
  }
}

TERCET_KERNELS_END
