// The passes of convection on the fine Gauss grid. A field is raised along z, and then along y one
// slab of fine planes at a time. Along x it is raised, multiplied and lowered again line by line.
// convection_packs.h arranges them for a CPU, and convection_lanes.h for a GPU.
//
// To raise is to apply I, the interpolation from the nodes to the fine grid. To lower is to apply
// I^T W_M, where W_M is the fine grid's quadrature weights. D'_a differentiates on the fine grid
// along direction a, and c_a = (I C_a) . (I u) is J times the speed along it (see metrics.h).
#pragma once

#include "kernels/bdf/derivatives.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

enum { FINE_POINTS = FINE * FINE * FINE };

// Flop counts for one element: SPEEDS_FLOPS to find the c_a, and FIELD_FLOPS to convect one field.
// Raising or lowering a field takes GRID_LINES products with a line.
enum {
  GRID_LINES = FACE + NODES * FINE + FINE * FINE,
  RAISE_FLOPS = BDF_LINE_FLOPS(FINE, NODES),
  SPEEDS_FLOPS = 12 * GRID_LINES * RAISE_FLOPS + 18 * FINE_POINTS + 21 * NODES * FACE,
  FIELD_FLOPS = (GRID_LINES + FACE + 2 * NODES * FINE + 2 * FINE * FINE) * RAISE_FLOPS +
                GRID_LINES * BDF_LINE_FLOPS(NODES, FINE) + 5 * FINE_POINTS
};

// The matrix I, or I D if it is also to differentiate.
TERCET_INLINE LineMatrix raising(TableView basis, bool differentiate) {
  const LineMatrix matrix = {basis, differentiate ? BDF_RAISE_DERIVATIVE : BDF_RAISE, FINE, NODES,
                             differentiate};
  return matrix;
}

// The matrix I^T W_M. It includes the quadrature weights, so no other pass multiplies by them.
TERCET_INLINE LineMatrix lowering(TableView basis) {
  const LineMatrix matrix = {basis, BDF_LOWER, NODES, FINE, false};
  return matrix;
}

// Lines along y, in a slab that begins at `first`, before and after it is raised along y.
TERCET_INLINE Lines coarse_y_lines(int line, int first) {
  return lines_from(line, NODES, first + y_line(line, PLANE), 1, NODES);
}

TERCET_INLINE Lines fine_y_lines(int line, int first) {
  return lines_from(line, NODES, first + y_line(line, FINE * ROW), 1, ROW);
}

// Lines along x in the raised slab.
TERCET_INLINE Lines x_lines(int line, int first) {
  return lines_from(line, FINE, first + line * ROW, ROW, 1);
}

// raise_z and raise_y store I q at the place `values` in scratch, and I D q at `slopes`. The place
// SKIP leaves that output out.
enum { SKIP = -1 };

TERCET_OUTLINE void raise_z(Team team, TableView basis, TERCET_IN(Real) field, Index start,
                            int values, int slopes) {
  BDF_FOR_LINES(team, line, FACE) {
    Folded x;
    fold_field(field, start, z_lines(line, 0, FACE), &x);
    if (values >= 0) multiply_into(team, raising(basis, false), &x, z_lines(line, values, PLANE));
    if (slopes >= 0) multiply_into(team, raising(basis, true), &x, z_lines(line, slopes, PLANE));
  }
}

TERCET_OUTLINE void raise_y(Team team, TableView basis, int planes, int from, int values,
                            int slopes) {
  BDF_FOR_LINES(team, line, lines_in(planes)) {
    Folded x;
    fold_scratch(team, coarse_y_lines(line, from), NODES, &x);
    if (values >= 0) multiply_into(team, raising(basis, false), &x, fine_y_lines(line, values));
    if (slopes >= 0) multiply_into(team, raising(basis, true), &x, fine_y_lines(line, slopes));
  }
}

TERCET_OUTLINE void lower_y(Team team, TableView basis, int planes, int from, int to) {
  BDF_FOR_LINES(team, line, lines_in(planes)) {
    Folded x;
    fold_scratch(team, fine_y_lines(line, from), FINE, &x);
    multiply_into(team, lowering(basis), &x, coarse_y_lines(line, to));
  }
}

// Lowers the field at the start of scratch along z, and stores minus that in `result`.
TERCET_OUTLINE void lower_z(Team team, TableView basis, TERCET_OUT(Real) result, Index start) {
  BDF_FOR_LINES(team, line, FACE) {
    Folded x;
    fold_scratch(team, z_lines(line, 0, PLANE), FINE, &x);
    BDF_UNROLLED(r, (NODES + 1) / 2) {
      RowPairs y = multiply_rows(lowering(basis), r, &x);
      BDF_UNROLLED(l, TOGETHER) {
        y.row[l] = -y.row[l];
        y.image[l] = -y.image[l];
      }
      store_field_rows(result, start, z_lines(line, 0, FACE), r, y);
    }
  }
}

TERCET_KERNELS_END
