// Rings: the last few rows of a field, for one strip of the mesh, in a team's scratch memory.
#pragma once

#include "kernels/hydro/walls.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

// With many lanes scratch is scarce, so a ring wraps round: row j of the mesh lies in row first_row
// + (j + GHOST_DEPTH) mod depth of scratch.
//
// With one lane the rings slide instead, which needs no modulus. On each turn all of them move one
// row further into scratch, so that a ring's new row overwrites the oldest row of the next ring.
// The pitch is a constant, so every value of a turn lies at a fixed offset from one address. After
// SLIDE_ROWS turns, slide_back() copies all rings to the start again.
//
// On a host device the rings in use take 310 KiB of a level 2 cache. With OpenCL they and their
// room to slide fit 256 KiB of local memory. A strip has twice as many floats as doubles.
enum {
  HOST_STRIP_BYTES = 54 * LINE_BYTES,
  HOST_SLIDE_ROWS = 128,
  OPENCL_STRIP_BYTES = 26 * LINE_BYTES,
  OPENCL_SLIDE_ROWS = 32,
  MARGIN_BYTES = 2 * PADDING_BYTES + LINE_BYTES,  // which make a row an odd number of cache lines
#ifdef __OPENCL_VERSION__
  SLIDE_ROWS = OPENCL_SLIDE_ROWS,
  SLIDING_PITCH = (OPENCL_STRIP_BYTES + MARGIN_BYTES) / sizeof(Real),
#else
  SLIDE_ROWS = HOST_SLIDE_ROWS,
  SLIDING_PITCH = (HOST_STRIP_BYTES + MARGIN_BYTES) / sizeof(Real),
#endif
  RINGS_SLIDE = TERCET_PACK_WIDTH > 1
};

// Column i is at offset i - left in its row.
typedef struct {
  Scratch scratch;
  int left, pitch;
  int first_row, depth;
  int turn, slid;  // the row of the first stage, and how far the rings have slid
} Ring;

typedef Ring Plane;

// Hands out the next rows of scratch, to a field that is made `lag` rows behind the turn's, and
// read until `last_lag` behind. The depth of `unused` counts the rows handed out.
TERCET_INLINE Ring take_rows(Ring* unused, int lag, int last_lag) {
  Ring ring = *unused;
  ring.depth = last_lag - lag + 1;
  ring.first_row += unused->depth + (RINGS_SLIDE ? last_lag : 0);
  unused->depth += ring.depth;
  return ring;
}

TERCET_INLINE Index ring_slot(Ring ring, int i, int j) {
  check_bounds(i - ring.left, 0, ring.pitch - TERCET_PACK_WIDTH + 1);
  if (RINGS_SLIDE) {
    const Index origin = (Index)ring.slid * SLIDING_PITCH - ring.left;
    return origin + i + (Index)(ring.first_row + (j - ring.turn)) * SLIDING_PITCH;
  }
  check_bounds(j, -GHOST_DEPTH, 0x7fffffff);
  const int row = ring.first_row + (int)((unsigned)(j + GHOST_DEPTH) % (unsigned)ring.depth);
  return (Index)(row * ring.pitch - ring.left) + i;
}

// Moves `rows` rows of sliding rings back to the start of scratch.
TERCET_OUTLINE void slide_back(Team team, int rows, int columns) {
  const Scratch scratch = team_scratch(team);
  for (Index row = 0; row < rows; ++row) {
    TERCET_FOR_PACKS(team, i, 0, columns) {
      const Index to = row * SLIDING_PITCH + i;
      store_pack(scratch, to, load_pack(scratch, to + (Index)SLIDE_ROWS * SLIDING_PITCH));
    }
  }
}

TERCET_INLINE Pack get(Ring ring, int i, int j) {
  return load_pack(ring.scratch, ring_slot(ring, i, j));
}

TERCET_INLINE void set(Ring ring, int i, int j, Pack value) {
  store_pack(ring.scratch, ring_slot(ring, i, j), value);
}

// The k-th of the 2 GHOST_DEPTH ghosts of an axis with `points` real points, from low to high.
TERCET_INLINE int ghost_index(int k, int points) {
  return k < GHOST_DEPTH ? k - GHOST_DEPTH : points + k - GHOST_DEPTH;
}

// Sets the ghost columns of row j. Each is written by the lane that wrote its source.
TERCET_INLINE void reflect_columns(Team team, Ring ring, int kind, int nx, Box made, int j) {
  const int points = real_points(kind, AXIS_X, nx);
  const int first = made.i0 == 0 ? 0 : GHOST_DEPTH;
  const int end = made.i1 == points ? 2 * GHOST_DEPTH : GHOST_DEPTH;
  const Index row = ring_slot(ring, made.i0, j) - made.i0;
  for (int k = first; k < end; ++k) {
    const int ghost = ghost_index(k, points);
    const int source = ghost_source(kind, AXIS_X, nx, ghost);
    if (lane_visits(team, source, made.i0)) {
      ring.scratch[row + ghost] = ghost_sign(kind, AXIS_X) * ring.scratch[row + source];
    }
  }
}

// Sets the ghost rows that can be set once row j is made: one below the low wall if j is its
// source, and one above the high wall if j is that ghost. If the ring is too shallow to hold both
// ghost and source, no stage reads the ghost, and it is skipped.
TERCET_OUTLINE void reflect_rows(Team team, Ring ring, int kind, int nx, int ny, Box made, int j) {
  const int points = real_points(kind, AXIS_Y, ny);
  const int first = made.j0 == 0 ? 0 : GHOST_DEPTH;
  const int end = made.j1 == points ? 2 * GHOST_DEPTH : GHOST_DEPTH;
  for (int k = first; k < end; ++k) {
    const int ghost = ghost_index(k, points);
    const int source = ghost_source(kind, AXIS_Y, ny, ghost);
    if (j != larger(ghost, source) || j - smaller(ghost, source) >= ring.depth) continue;
    TERCET_FOR_PACKS(team, i, made.i0, made.i1) {
      set(ring, i, ghost, ghost_sign(kind, AXIS_Y) * get(ring, i, source));
    }
    reflect_columns(team, ring, kind, nx, made, ghost);
  }
}

// Applies the wall rules after the turn of row j, for a field computed at the points `made`.
// A lane reads only what it wrote itself, so no barrier is needed before this.
TERCET_INLINE void reflect_ring(Team team, Ring ring, int kind, Grid grid, Box made, int j) {
  if ((made.i0 == 0 || made.i1 >= grid.nx) && j >= made.j0 && j < made.j1) {
    reflect_columns(team, ring, kind, grid.nx, made, j);
  }
  if (j <= GHOST_DEPTH || j >= grid.ny) reflect_rows(team, ring, kind, grid.nx, grid.ny, made, j);
}

TERCET_KERNELS_END
