// D_a and D_a^T on a batch of elements. A kernel differentiates along z first, and then takes slabs
// of planes in turn: along x and y, its own work at each point, and the transposes back.
#pragma once

#include "kernels/bdf/lines.h"

// The lanes share out the points of the slab that begins at plane k.
#define BDF_FOR_SLAB(team, layout, k, p) \
  TERCET_FOR_EACH(team, p, 0, planes_from(layout, k, NODES) * FACE)

TERCET_KERNELS_BEGIN(tercet::bdf)

// Where one field's derivatives lie in scratch: z for the whole batch, x and y for one slab.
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
  const int in_batch = k * PLANE + p + (TERCET_PACK_WIDTH > 1 ? 0 : p / FACE);
  const Slot point = {slot.x + in_slab, slot.y + in_slab, slot.z + in_batch};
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

// A point's place in a field whose batch begins at `start`.
TERCET_INLINE Index field_point(Index start, int k, int p) {
  return start + (Index)(k * FACE + p) * TERCET_PACK_WIDTH;
}

TERCET_OUTLINE void differentiate_z(Team team, TableView basis, TERCET_IN(Real) field, Index start,
                                    int to) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[NODES], y[NODES];
    read_field_line(field, start, line, FACE, x);
    contract(basis, BDF_DERIVATIVE, NODES, NODES, true, x, y);
    write_line(team, to + line, PLANE, NODES, y);
  }
}

// The same into another field.
TERCET_INLINE void differentiate_z_into(Team team, TableView basis, TERCET_IN(Real) field,
                                        Index start, TERCET_OUT(Real) result) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[NODES], y[NODES];
    read_field_line(field, start, line, FACE, x);
    contract(basis, BDF_DERIVATIVE, NODES, NODES, true, x, y);
    BDF_UNROLLED(i, NODES) BDF_PUT(result, start, line + i * FACE, y[i]);
  }
}

// `start` is that of the slab.
TERCET_OUTLINE void differentiate_xy(Team team, TableView basis, TERCET_IN(Real) field, Index start,
                                     int planes, int to_x, int to_y) {
  TERCET_FOR_EACH(team, line, 0, planes * NODES) {
    Pack x[NODES], y[NODES];
    read_field_line(field, start, line * NODES, 1, x);
    contract(basis, BDF_DERIVATIVE, NODES, NODES, true, x, y);
    write_line(team, to_x + line * ROW, 1, NODES, y);
    read_field_line(field, start, y_line(line, FACE), NODES, x);
    contract(basis, BDF_DERIVATIVE, NODES, NODES, true, x, y);
    write_line(team, to_y + y_line(line, NODES * ROW), ROW, NODES, y);
  }
}

TERCET_INLINE void differentiate_slab(Team team, Layout layout, TableView basis,
                                      TERCET_IN(Real) field, Index start, int k, Slot to) {
  differentiate_xy(team, basis, field, field_point(start, k, 0), planes_from(layout, k, NODES),
                   to.x, to.y);
}

// Applies D_1^T and D_2^T in place.
TERCET_OUTLINE void weaken_xy(Team team, TableView basis, int planes, int at_x, int at_y) {
  TERCET_FOR_EACH(team, line, 0, planes * NODES) {
    Pack x[NODES], y[NODES];
    read_line(team, at_x + line * ROW, 1, NODES, x);
    contract(basis, BDF_WEAK_DERIVATIVE, NODES, NODES, true, x, y);
    write_line(team, at_x + line * ROW, 1, NODES, y);
    read_line(team, at_y + y_line(line, NODES * ROW), ROW, NODES, x);
    contract(basis, BDF_WEAK_DERIVATIVE, NODES, NODES, true, x, y);
    write_line(team, at_y + y_line(line, NODES * ROW), ROW, NODES, y);
  }
}

// Adds D_3^T of a slot's z part to a field.
TERCET_OUTLINE void add_weak_z(Team team, TableView basis, int from, TERCET_OUT(Real) field,
                               Index start) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[NODES], y[NODES];
    read_line(team, from + line, PLANE, NODES, x);
    contract(basis, BDF_WEAK_DERIVATIVE, NODES, NODES, true, x, y);
    BDF_UNROLLED(i, NODES) x[i] = BDF_GET(field, start, line + i * FACE);
    BDF_UNROLLED(i, NODES) BDF_PUT(field, start, line + i * FACE, x[i] + y[i]);
  }
}

TERCET_KERNELS_END
