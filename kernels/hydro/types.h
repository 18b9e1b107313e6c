// Arguments of the hydro kernels.
//
// Indices are global and start at 0. Vertex (i, j) is the lower left corner of cell (i, j);
// x-face (i, j) is that cell's left side, and y-face (i, j) its bottom side.
#pragma once

#include "common/base/types.h"

TERCET_TYPES_BEGIN(tercet::hydro)

enum { AXIS_X, AXIS_Y };

// What a field is, which fixes where it lives and how it continues past a wall.
enum { CELL_FIELD, X_VELOCITY, Y_VELOCITY, X_FLUX, Y_FLUX };

enum {
  HALO_DEPTH = 6,   // points of old state that one whole step reads on each side of a block
  GHOST_DEPTH = 2,  // points that any field continues past a wall
  LINE_BYTES = 64,  // of a cache line, and of the widest Pack
  // Stored on each side of a row: the halo, and packs that overhang it.
  PADDING_BYTES = 2 * LINE_BYTES,
  SUM_ROWS = 8  // totals add this many rows of a column in order, and those sums exactly
};

// The mesh, and the layout that all arrays of one rank share.
typedef struct {
  double xmin, ymin;
  double dx, dy;
  Index origin;  // point (i, j) is element origin + j pitch + i
  Index pitch;
  Box stored;  // the points that have an element
  int nx, ny;  // cells in the whole mesh
} Grid;

// The constants of a step's formulas. The host multiplies them out, so that a GPU reads them as
// operands and holds none in registers.
typedef struct {
  double dx, dy;
  double half_x, half_y;    // 1/(2 dx) and 1/(2 dy)
  double slope_x, slope_y;  // (gamma - 1)/(2 dx), which turns a jump of rho e into grad p
  double sweep_x, sweep_y;  // dt/(4 dx)
  double push_x, push_y;    // -2 dt/dx
  double per_sound;         // a cell's sound limit on 1/(2 dt)^2, over c^2 + 2 q/rho
  double least_signal;      // a c^2 + 2 q/rho below this is a failure, not the noise of a cold gas
  double least_density;     // and so is a density up to this, which is 0 in double
  double noise;             // in floats, a gradient of p below this times rho e is rounding
} Factors;

// How a team of the ring march uses memory. Scratch holds ring_rows() rows of `pitch` values, and
// SLIDE_ROWS more if they slide. They start `apron` columns to the left of the tile's first Pack.
typedef struct {
  int apron, pitch;
  int streams;  // if not 0, the new state is stored past the caches
} RingPlan;

enum { EVERYWHERE, RECTANGLE, CIRCLE, POINT };

// A region and the state painted on it. A circle's centre and a point are (xmin, ymin).
typedef struct {
  double density, energy, xvel, yvel;
  double xmin, xmax, ymin, ymax, radius;
  Index geometry;
  Index opens_walls;  // if 0, a vertex on a wall gets no velocity through it
} Paint;

TERCET_TYPES_END
