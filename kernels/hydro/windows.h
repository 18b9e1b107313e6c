// Windows: the last few rows of a field, for one column of the mesh, in a lane's registers.
//
// Points are counted from the lane's column and the turn's row. They are constants once the
// stencils are inlined, so the rows that no stage reads take no register.
#pragma once

#include "common/device/language/warps.h"
#include "kernels/hydro/walls.h"

TERCET_KERNELS_BEGIN(tercet::hydro)

enum { WINDOW_ROWS = 7 };  // back to the second ghost below the new vertices' row

// rows[k] lies k rows below the turn's.
typedef struct {
  Pack rows[WINDOW_ROWS];
} Window;

typedef Window* Plane;

// Where a lane stands in the mesh.
typedef struct {
  int lane, column, turn;
  int nx, ny;
  bool near_x_wall, near_y_wall;  // whether its team may meet ghosts in this turn
} Place;

// How many ghosts of a field are read beyond the walls that close each axis.
typedef struct {
  int x, y;
} Ghosts;

TERCET_INLINE Pack get(Plane plane, int i, int j) {
  check_bounds(-j, 0, WINDOW_ROWS);
  return i == 0 ? plane->rows[-j] : shuffle_by(plane->rows[-j], i);
}

TERCET_INLINE void set(Plane plane, int j, Pack value) {
  check_bounds(-j, 0, WINDOW_ROWS);
  plane->rows[-j] = value;
}

// The filler for a row that has not been made. No result depends on it, but later stages do compute
// with it. A GPU's `/` is slow for a divisor of 0, which a filler of 0, or of 1 in a volume
// 1 - flux, would cause.
TERCET_INLINE Pack unmade() { return splat(0.25); }

// Moves on to the next turn.
TERCET_INLINE void raise_window(Plane plane) {
  TERCET_UNROLL
  for (int k = WINDOW_ROWS - 1; k > 0; --k) plane->rows[k] = plane->rows[k - 1];
  plane->rows[0] = unmade();
}

// The lanes beyond a wall take row j from those that they mirror.
TERCET_INLINE void reflect_lanes(Plane plane, int kind, Place place, int j) {
  const int shift = ghost_source(kind, AXIS_X, place.nx, place.column) - place.column;
  const Pack source =
      shuffle_from(get(plane, 0, j), (place.lane + shift) & (TERCET_WARP_WIDTH - 1));
  set(plane, j, shift == 0 ? source : ghost_sign(kind, AXIS_X) * source);
}

// Sets the ghost rows at one depth that fall due with row j: the high one in its own turn, and the
// low one as soon as its source exists. With two cells, a source may be a ghost of the other wall.
TERCET_INLINE void reflect_rows(Plane plane, int kind, int depth, Place place, int j) {
  const int row = place.turn + j;
  const int source = ghost_source(kind, AXIS_Y, HALO_DEPTH, -depth);  // in a tall mesh
  const int image = j - source - depth;
  const Real sign = ghost_sign(kind, AXIS_Y);
  const Pack newest = get(plane, 0, j);
  const Pack older = get(plane, 0, image);
  const Pack made = row == real_points(kind, AXIS_Y, place.ny) - 1 + depth ? sign * older : newest;
  set(plane, j, made);
  set(plane, image, row == source ? sign * made : older);
}

// Sets the second ghost below the low wall again, when row 0 of the mesh is row j of the window. No
// register then holds it in the other turns.
TERCET_INLINE void mirror_row(Plane plane, int kind, int j) {
  set(plane, j - GHOST_DEPTH, ghost_sign(kind, AXIS_Y) * get(plane, 0, j + GHOST_DEPTH));
}

// Applies the wall rules to a field whose row j has just been set.
TERCET_INLINE void reflect_window(Plane plane, int kind, Ghosts ghosts, Place place, int j) {
  if (ghosts.x > 0 && place.near_x_wall) reflect_lanes(plane, kind, place, j);
  if (!place.near_y_wall) return;
  if (ghosts.y >= 1) reflect_rows(plane, kind, 1, place, j);
  if (ghosts.y >= 2) reflect_rows(plane, kind, 2, place, j);
}

TERCET_KERNELS_END
