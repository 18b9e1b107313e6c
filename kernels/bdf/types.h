// What the host and the kernels must agree on: the layout of fields, of scratch and of the basis.
#pragma once

#include "common/base/types.h"

TERCET_TYPES_BEGIN(tercet::bdf)

// A field holds a value for each point of each element. Elements come in groups of W, the width of
// a Pack, so that a Pack holds the same point of each element of a group. With x fastest in
// `point`, component c of element e lies at
//   c stride + ((e/W) points + point) W + e%W
typedef struct {
  Index stride;
  int elements;   // the rest of the last group is padding, with no mass
  int points;     // of one element
  int slab;       // how many planes of an element a team with many lanes takes at a time
  int is_affine;  // every element of the mesh is a parallelepiped: see metrics.h
} Layout;

// Coefficients of the three latest levels in time.
typedef struct {
  double newest, older, oldest;
} Levels;

// What advance_history takes. `terms` extrapolate the explicit term (EXT). `lags` are those of the
// old levels in the time derivative (BDF), times rho/dt, and `guess` extrapolate the field. Those
// two are for q, q1 - q and q2 - q.
typedef struct {
  Levels terms, lags, guess;
  double density;
} HistoryStep;

// Several matrix products C = A B that share A. Strides count values.
typedef struct {
  int matrices, rows, depth;
  int packs;          // in a row of B or C
  Index a_row;        // from one row of A to the next
  Index row, matrix;  // the same in B and C, and from one of their matrices to the next
} Product;

// On a GPU, a team of PRODUCT_LANES computes a square of C with this many values along a side, and
// holds PRODUCT_DEPTH columns of A and rows of B at a time.
enum { PRODUCT_SIDE = 32, PRODUCT_LANES = 64, PRODUCT_DEPTH = 16 };
enum { PRODUCT_SCRATCH = PRODUCT_SIDE * (2 * PRODUCT_DEPTH + 1) };

// Point (a, b) of the layer beyond a face lies at first + a step_a + b step_b.
typedef struct {
  int first, step_a, step_b;
} Layer;

// What measure_faces() finds at each point of a face.
enum { FACE_AREA, FACE_FLOW, FACE_PRESSURE, FACE_FORCE, FACE_SCALAR = 6, FACE_INFLOW, FACE_TERMS };

// The components of the sums over time: u, v, w; uu, vv, ww; uv, uw, vw; p; and any scalar.
enum { SUM_VELOCITY = 0, SUM_SQUARES = 3, SUM_PRODUCTS = 6, SUM_PRESSURE = 9, SUM_SCALAR = 10 };

TERCET_TYPES_END

// Sizes for n nodes along an edge. The fine grid for dealiasing has 3n/2 points, rounded up.
#define BDF_FINE(n) ((3 * (n) + 1) / 2)

// In scratch, odd pitches keep the lines that lanes read in different banks and cache sets.
#define BDF_PLANE(n) ((n) * (n) + 1)
#define BDF_ROW(n, pack_width) ((pack_width) > 1 ? (n) : (n) | 1)

// Whether a GPU's team has a lane for each x-line of the fine grid, and keeps those in registers.
#define BDF_HOLDS_FINE_LINES(n) (BDF_FINE(n) * BDF_FINE(n) <= 256)

// Whether the z-derivatives of three fields are too much for a GPU's 48 KiB of scratch.
#define BDF_SPILLS_CURL(n, pack_width) ((pack_width) == 1 && (n) > 11)

// Packs of scratch for a field's derivatives along z and, in one slab, along x and y.
#define BDF_TALL_PACKS(n) ((n) * BDF_PLANE(n))
#define BDF_SLAB_PACKS(n, slab, pack_width) (2 * (n) * (slab) * BDF_ROW(n, pack_width))

// The same for one field on its way to the fine grid.
#define BDF_RAISED_PACKS(n, slab, pack_width) \
  (BDF_FINE(n) * (BDF_PLANE(n) + (slab) * BDF_ROW(n, pack_width)))

// Schwarz's smoother extends an element by a layer of nodes on every side. Along each direction it
// has a matrix of modes, by node, and then a row of eigenvalues.
#define BDF_WIDE(n) ((n) + 2)
#define BDF_MODE_PACKS(n) ((((n) + 2) * ((n) + 3) + 3) / 4 * 4)
#define BDF_WIDE_PLANE(n, pack_width) \
  (((n) + 2) * BDF_ROW((n) + 2, pack_width) + ((pack_width) > 1))
#define BDF_SCHWARZ_PACKS(n, pack_width) \
  (3 * BDF_MODE_PACKS(n) + ((n) + 2) * BDF_WIDE_PLANE(n, pack_width))
// A GPU's lane transforms two lines at once, which halves its reads of the modes.
#define BDF_SCHWARZ_LINES(pack_width) ((pack_width) > 1 ? 1 : 2)

// Matrices lie in two Tables, folded as multiply_rows() reads them, in slots of this size.
#define BDF_SLOT(n) (((n) + 1) * BDF_FINE(n) / 2)

#define BDF_DERIVATIVE 0       // D
#define BDF_WEAK_DERIVATIVE 1  // D^T
#define BDF_DERIVATIVE_SLOTS 2

#define BDF_RAISE 0             // I, from the nodes to the fine grid
#define BDF_RAISE_DERIVATIVE 1  // I D, which equals D' I
#define BDF_LOWER 2             // I^T times the fine weights
#define BDF_INTERPOLATION_SLOTS 3
