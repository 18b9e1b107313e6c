// The passes of convection on the fine Gauss grid. A field is raised along z, and then along y one
// slab of fine planes at a time. Along x it is raised, multiplied and lowered again in registers.
// convection_packs.h arranges them for a CPU, and convection_lanes.h for a GPU.
#pragma once

#include "kernels/bdf/lines.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

enum { FINE_POINTS = FINE * FINE * FINE };

TERCET_INLINE void raise(TableView basis, bool differentiate, const Pack* x, Pack* y) {
  contract(basis, differentiate ? BDF_RAISE_DERIVATIVE : BDF_RAISE, FINE, NODES, differentiate, x,
           y);
}

// These leave I at `values` and I D at `slopes`, each unless that is negative.
TERCET_OUTLINE void raise_z(Team team, TableView basis, TERCET_IN(double) field, Index start,
                            int values, int slopes) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[NODES], y[FINE];
    read_field_line(field, start, line, FACE, x);
    if (values >= 0) {
      raise(basis, false, x, y);
      write_line(team, values + line, PLANE, FINE, y);
    }
    if (slopes < 0) continue;
    raise(basis, true, x, y);
    write_line(team, slopes + line, PLANE, FINE, y);
  }
}

TERCET_OUTLINE void raise_y(Team team, TableView basis, int planes, int from, int values,
                            int slopes) {
  TERCET_FOR_EACH(team, line, 0, planes * NODES) {
    Pack x[NODES], y[FINE];
    read_line(team, from + y_line(line, PLANE), NODES, NODES, x);
    if (values >= 0) {
      raise(basis, false, x, y);
      write_line(team, values + y_line(line, FINE * ROW), ROW, FINE, y);
    }
    if (slopes < 0) continue;
    raise(basis, true, x, y);
    write_line(team, slopes + y_line(line, FINE * ROW), ROW, FINE, y);
  }
}

TERCET_INLINE void raise_x(Team team, TableView basis, bool differentiate, int from, int line,
                           Pack* y) {
  Pack x[NODES];
  read_line(team, from + line * ROW, 1, NODES, x);
  raise(basis, differentiate, x, y);
}

TERCET_INLINE void lower_x(Team team, TableView basis, const Pack* x, int to, int line) {
  Pack y[NODES];
  contract(basis, BDF_LOWER, NODES, FINE, false, x, y);
  write_line(team, to + line * ROW, 1, NODES, y);
}

TERCET_OUTLINE void lower_y(Team team, TableView basis, int planes, int from, int to) {
  TERCET_FOR_EACH(team, line, 0, planes * NODES) {
    Pack x[FINE], y[NODES];
    read_line(team, from + y_line(line, FINE * ROW), ROW, FINE, x);
    contract(basis, BDF_LOWER, NODES, FINE, false, x, y);
    write_line(team, to + y_line(line, PLANE), NODES, NODES, y);
  }
}

// Negates what it lowers, from the start of scratch.
TERCET_OUTLINE void lower_z(Team team, TableView basis, TERCET_OUT(double) result, Index start) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[FINE], y[NODES];
    read_line(team, line, PLANE, FINE, x);
    contract(basis, BDF_LOWER, NODES, FINE, false, x, y);
    BDF_UNROLLED(i, NODES) BDF_PUT(result, start, line + i * FACE, -y[i]);
  }
}

TERCET_KERNELS_END
