// What the host and the kernels must agree on: the layout of fields, of scratch and of the basis.
#pragma once

#include "common/device/language/types.h"

TERCET_TYPES_BEGIN(tercet::bdf)

// A field holds a value for each point of each element. Elements come in batches of as many as a
// Pack has doubles, W, and each element of a Pack belongs to one of them. With x fastest in
// `point`, component c of element e lies at c stride + ((e/W) points + point) W + e%W.
typedef struct {
  Index stride;
  int elements;  // the rest of the last batch is padding, with no mass
  int points;    // of one element
  int slab;      // how many planes of an element a team with many lanes takes at a time
  int unused;
} Layout;

// A batch of matrix products C = A B that share A. Strides count doubles.
typedef struct {
  int batches, rows, depth;
  int packs;         // in a row of B or C
  Index a_row;       // from one row of A to the next
  Index row, batch;  // the same in B and C, and from one of their matrices to the next
} Product;

enum { MOST_COMBINED = 32 };

// field = keep field + the sum over j < count of coefficients[j] times component j of a set
typedef struct {
  double keep;
  Index count;
  double coefficients[MOST_COMBINED];
} Combination;

TERCET_TYPES_END

// Sizes for n nodes along an edge.
#define BDF_FINE(n) ((3 * (n) + 1) / 2)

// In scratch, odd pitches keep the lines that lanes read in different banks and cache sets.
#define BDF_PLANE(n) ((n) * (n) + 1)
#define BDF_ROW(n, pack_width) ((pack_width) > 1 ? (n) : (n) | 1)

// Packs of scratch for the three derivatives of a field, and for one field on its way to the fine
// grid.
#define BDF_GRADIENT_PACKS(n, slab, pack_width) \
  ((n) * (BDF_PLANE(n) + 2 * (slab) * BDF_ROW(n, pack_width)))
#define BDF_RAISED_PACKS(n, slab, pack_width) \
  (BDF_FINE(n) * (BDF_PLANE(n) + (slab) * BDF_ROW(n, pack_width)))

// The basis table has these parts in turn. Each has a slot of the same size, except the last.
#define BDF_SLOT(n) ((n) * BDF_FINE(n))
#define BDF_DERIVATIVE 0        // D, folded as contract() reads it
#define BDF_WEAK_DERIVATIVE 1   // D^T
#define BDF_RAISE 2             // I, from the nodes to the fine grid
#define BDF_RAISE_DERIVATIVE 3  // I D, which equals D' I
#define BDF_LOWER 4             // I^T times the fine weights
#define BDF_INVERSE_SPACING 5   // 1/dr at each node of an edge
#define BDF_WEIGHTS 6           // W at each point
