// The passes of convection on the fine Gauss grid. A field is raised along z, and then along y one
// slab of fine planes at a time. Along x it is raised, multiplied and lowered again line by line.
// convection_packs.h arranges them for a CPU, and convection_lanes.h for a GPU.
#pragma once

#include "kernels/bdf/lines.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

enum { FINE_POINTS = FINE * FINE * FINE };

// I, or I D.
TERCET_INLINE LineMatrix raising(TableView basis, bool differentiate) {
  const LineMatrix matrix = {basis, differentiate ? BDF_RAISE_DERIVATIVE : BDF_RAISE, FINE, NODES,
                             differentiate};
  return matrix;
}

// I^T times the fine grid's weights, so no other pass applies those.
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

// These leave I at `values` and I D at `slopes`, each unless that is negative.
TERCET_OUTLINE void raise_z(Team team, TableView basis, TERCET_IN(double) field, Index start,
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

// Negates what it lowers, from the start of scratch.
TERCET_OUTLINE void lower_z(Team team, TableView basis, TERCET_OUT(double) result, Index start) {
  BDF_FOR_LINES(team, line, FACE) {
    Folded x;
    fold_scratch(team, z_lines(line, 0, PLANE), FINE, &x);
    multiply_into_field(lowering(basis), &x, -1, false, result, start, z_lines(line, 0, FACE));
  }
}

TERCET_KERNELS_END
