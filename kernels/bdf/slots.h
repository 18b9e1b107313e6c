// Where the tuned kernels keep a field's derivatives in scratch.
#pragma once

#include "kernels/bdf/lines.h"
#include "kernels/bdf/metrics.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Places in scratch, in Packs: D_3 of the whole group is at z, and D_1 and D_2 of one slab of
// planes are at x and y.
typedef struct {
  int x, y, z;
} Slot;

TERCET_INLINE Vector read_slot(Team team, Slot at) {
  const Scratch scratch = team_scratch(team);
  return vector_of(BDF_GET(scratch, 0, at.x), BDF_GET(scratch, 0, at.y), BDF_GET(scratch, 0, at.z));
}

TERCET_INLINE void write_slot(Team team, Slot at, Vector v) {
  BDF_PUT(team_scratch(team), 0, at.x, v.x);
  BDF_PUT(team_scratch(team), 0, at.y, v.y);
  BDF_PUT(team_scratch(team), 0, at.z, v.z);
}

// Point p of the slab that begins at plane k, in a field whose group begins at `start`.
TERCET_INLINE Index field_point(Index start, int k, int p) {
  return start + (Index)(k * FACE + p) * TERCET_PACK_WIDTH;
}

// The same point as a site.
TERCET_INLINE Site slab_site(Index group, int k, int p) {
  const Site site = {group, field_point(group * (NODES * FACE * TERCET_PACK_WIDTH), k, p),
                     k * FACE + p};
  return site;
}

// D, or D^T.
TERCET_INLINE LineMatrix derivative_of(TableView basis, int slot) {
  const LineMatrix matrix = {basis, slot, NODES, NODES, true};
  return matrix;
}

TERCET_KERNELS_END
