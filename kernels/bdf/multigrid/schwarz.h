// The fast diagonalisation on an element and one layer of nodes around it. Scratch holds the modes
// of the three directions, and then the extended element.
#pragma once

#include "kernels/bdf/lines.h"
#include "kernels/bdf/multigrid/modes.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

enum {
  WIDE = BDF_WIDE(NODES),
  WIDE_ROW = BDF_ROW(WIDE, TERCET_PACK_WIDTH),
  WIDE_PLANE = BDF_WIDE_PLANE(NODES, TERCET_PACK_WIDTH),
  MODE_PACKS = BDF_MODE_PACKS(NODES),
  LINES = BDF_SCHWARZ_LINES(TERCET_PACK_WIDTH)
};

TERCET_INLINE int wide_point(int i, int j, int k) {
  return 3 * MODE_PACKS + k * WIDE_PLANE + j * WIDE_ROW + i;
}

TERCET_INLINE int own_point(int p) {
  return wide_point(p % NODES + 1, p / NODES % NODES + 1, p / FACE + 1);
}

// Mode m of direction a at node i, or its eigenvalue if i is WIDE.
TERCET_INLINE Pack mode_value(Team team, int a, int i, int m) {
  return BDF_GET(team_scratch(team), 0, a * MODE_PACKS + i * WIDE + m);
}

TERCET_INLINE void clear_edges(Team team) {
  const Scratch scratch = team_scratch(team);
  TERCET_FOR_EACH(team, item, 0, 4 * WIDE) {
    const int i = item / 4, a = item % 2 * (WIDE - 1), b = item / 2 % 2 * (WIDE - 1);
    BDF_PUT(scratch, 0, wide_point(i, a, b), splat(0));
    if (i == 0 || i == WIDE - 1) continue;
    BDF_PUT(scratch, 0, wide_point(a, i, b), splat(0));
    BDF_PUT(scratch, 0, wide_point(a, b, i), splat(0));
  }
}

// Flops for one element: the transform of the extended element to its modes, the division by the
// eigenvalues, and the transform back to the element's own nodes.
#define BDF_SCHWARZ_FLOPS                                                                    \
  ((2 * WIDE - 1) * (3 * WIDE * WIDE * WIDE + NODES * (WIDE * WIDE + NODES * WIDE + FACE)) + \
   2 * WIDE * WIDE * WIDE)

// Copies point (a, b) of the layer beyond a face into element e of the extended group. The elements
// have different neighbours, so this goes one value at a time and not by Packs.
TERCET_INLINE void copy_from_layer(Team team, int face, Layer layer, int e, int a, int b,
                                   TERCET_IN(Real) residual) {
  const int end = face % 2 * (WIDE - 1);
  const int corner =
      wide_point(face / 2 == 0 ? end : 1, face / 2 == 1 ? end : 1, face / 2 == 2 ? end : 1);
  const int step_a = face < 2 ? WIDE_ROW : 1, step_b = face < 4 ? WIDE_PLANE : WIDE_ROW;
  team_scratch(team)[(Index)(corner + a * step_a + b * step_b) * TERCET_PACK_WIDTH + e] =
      residual[layer.first + (Index)a * layer.step_a + (Index)b * layer.step_b];
}

// Many lanes share out the points of a layer, and one lane unrolls its rows.
TERCET_INLINE void gather_layers(Team team, TERCET_IN(Layer) layers, TERCET_IN(Real) residual) {
  enum { RUN = TERCET_PACK_WIDTH == 1 ? 1 : NODES, RUNS_IN_ROW = NODES / RUN };
  BDF_UNROLLED(face, 6) {
    for (int e = 0; e < TERCET_PACK_WIDTH; ++e) {
      const Layer layer = layers[(team_index(team) * TERCET_PACK_WIDTH + e) * 6 + face];
      TERCET_FOR_EACH(team, run, 0, NODES * RUNS_IN_ROW) {
        BDF_UNROLLED(a, RUN) {
          copy_from_layer(team, face, layer, e, run % RUNS_IN_ROW + a, run / RUNS_IN_ROW, residual);
        }
      }
    }
  }
}

// y = S^T x along direction a, for each of the lane's lines.
TERCET_INLINE void to_modes(Team team, int a, const Pack* x, Pack* y) {
  BDF_UNROLLED(i, WIDE)
    BDF_UNROLLED(m, WIDE) {
      const Pack s = mode_value(team, a, i, m);
      BDF_UNROLLED(l, LINES) {
        y[l * WIDE + m] = i == 0 ? s * x[l * WIDE] : fma(s, x[l * WIDE + i], y[l * WIDE + m]);
      }
    }
}

// y = S x, at the element's own nodes alone.
TERCET_INLINE void to_nodes(Team team, int a, const Pack* x, Pack* y) {
  BDF_UNROLLED(m, WIDE)
    BDF_UNROLLED(i, NODES) {
      const Pack s = mode_value(team, a, i + 1, m);
      BDF_UNROLLED(l, LINES) {
        y[l * WIDE + i] = m == 0 ? s * x[l * WIDE] : fma(s, x[l * WIDE + m], y[l * WIDE + i]);
      }
    }
}

// Divides the modes of z-line (i, j) by their eigenvalues.
TERCET_INLINE void divide_by_eigenvalues(Team team, int i, int j, const Pack* x, Pack* y) {
  const Pack across = mode_value(team, 0, WIDE, i) + mode_value(team, 1, WIDE, j);
  BDF_UNROLLED(m, WIDE) {
    const Pack eigenvalue = across + mode_value(team, 2, WIDE, m);
    y[m] = x[m] / (m > 0 ? eigenvalue : divisor_of(eigenvalue));
  }
}

// To the modes; or there, through the division by the eigenvalues, and back, which is only along z;
// or back to the nodes.
typedef enum { THERE, THERE_AND_BACK, BACK } Way;

// Transforms the lines along direction a in place. On the way back, only lines that lead to the
// element's own nodes are needed.
TERCET_INLINE void transform_along(Team team, int a, Way way) {
  const bool is_back = way == BACK;
  const int step = a == 0 ? 1 : a == 1 ? WIDE_ROW : WIDE_PLANE;
  const int step_u = a == 0 ? WIDE_ROW : 1, step_v = a == 2 ? WIDE_ROW : WIDE_PLANE;
  const int skip_u = is_back && a == 0 ? 1 : 0, skip_v = is_back && a < 2 ? 1 : 0;
  const int across = WIDE - 2 * skip_u, lines = across * (WIDE - 2 * skip_v);
  const int turns = (lines + LINES - 1) / LINES;
  TERCET_FOR_EACH(team, turn, 0, turns) {
    Pack x[LINES * WIDE], y[LINES * WIDE];
    int line[LINES], first[LINES];
    BDF_UNROLLED(l, LINES) {
      line[l] = turn + l * turns < lines ? turn + l * turns : turn;
      first[l] = wide_point(0, 0, 0) + (line[l] % across + skip_u) * step_u +
                 (line[l] / across + skip_v) * step_v;
      read_line(team, first[l], step, WIDE, x + l * WIDE);
    }
    if (!is_back) to_modes(team, a, x, y);
    if (way == THERE_AND_BACK) {
      BDF_UNROLLED(l, LINES) {
        divide_by_eigenvalues(team, line[l] % WIDE, line[l] / WIDE, y + l * WIDE, x + l * WIDE);
      }
      // Nothing reads this value. The store to scratch makes a GPU's compiler load the modes again
      // for to_nodes(), where it would otherwise keep them all in registers.
      if (LINES > 1) write_line(team, first[0], step, 1, x);
    }
    if (way != THERE) {
      to_nodes(team, a, x, y);
      BDF_UNROLLED(l, LINES) write_line(team, first[l] + step, step, NODES, y + l * WIDE);
    } else {
      BDF_UNROLLED(l, LINES) write_line(team, first[l], step, WIDE, y + l * WIDE);
    }
  }
  team_barrier(team);
}

TERCET_INLINE void load_modes(Team team, SchwarzSolve op) {
  const Index own = team_index(team) * 3 * MODE_PACKS * TERCET_PACK_WIDTH;
  TERCET_FOR_EACH(team, k, 0, 3 * MODE_PACKS)
    BDF_PUT(team_scratch(team), 0, k, BDF_GET(op.modes, own, k));
}

// Fills scratch with the modes, and with the residual on the extended elements.
TERCET_INLINE void load_extended(Team team, Index start, SchwarzSolve op) {
  load_modes(team, op);
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[NODES];
    BDF_UNROLLED(i, NODES) x[i] = BDF_GET(op.residual, start, line + i * FACE);
    write_line(team, own_point(line), WIDE_PLANE, NODES, x);
  }
  clear_edges(team);
  gather_layers(team, op.layers, op.residual);
  team_barrier(team);
}

TERCET_INLINE Cube extended_cube() {
  const Cube cube = {NODES, wide_point(0, 0, 0), WIDE_ROW, WIDE_PLANE};
  return cube;
}

// The next direction, from the solution at own_point(p).
TERCET_INLINE void store_directions(Team team, Index start, SchwarzSolve op) {
  TERCET_FOR_EACH(team, line, 0, FACE) {
    Pack x[NODES];
    read_line(team, own_point(line), WIDE_PLANE, NODES, x);
    BDF_UNROLLED(k, NODES) {
      store_direction(start + (Index)(k * FACE + line) * TERCET_PACK_WIDTH, op.keep, op.gain, x[k],
                      op.solution, op.direction);
    }
  }
}

TERCET_KERNELS_END
