// What Schwarz's smoother does to the modes of a group of extended elements, for the plain and the
// tuned kernels. An element of a stack is coupled to the joints at its two ends along one axis:
//
//   mode = (its residual - the sum over the ends of coupling x joint)/eigenvalue
#pragma once

#include "kernels/bdf/multigrid/pointwise.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// For n nodes along an edge, mode (i, j, k) lies at Pack first + i + row j + plane k of scratch.
typedef struct {
  int n, first, row, plane;
} Cube;

// S_a(i, m): mode m of direction a at extended node i, or its eigenvalue if i is n + 2.
TERCET_INLINE Pack mode_entry(Team team, int n, SchwarzSolve op, int a, int i, int m) {
  return BDF_GET(op.modes, 0, (team_index(team) * 3 + a) * BDF_MODE_PACKS(n) + i * BDF_WIDE(n) + m);
}

TERCET_INLINE Pack coupling(Team team, int n, SchwarzSolve op, int a, int row, int m) {
  return BDF_GET(op.couplings, 0, ((team_index(team) * 3 + a) * 4 + row) * BDF_WIDE(n) + m);
}

// The Pack in op.joints for a pair of modes, along the other two axes in their order.
TERCET_INLINE Index joint_place(Team team, int n, int end, int pair) {
  return (team_index(team) * 2 + end) * BDF_WIDE(n) * BDF_WIDE(n) + pair;
}

TERCET_INLINE bool is_stacked_along(Team team, SchwarzSolve op, int a) {
  return (op.axes[team_index(team)] >> a & 1) != 0;
}

// The place of mode 0 of the line along axis a that has this pair, and the step along it.
TERCET_INLINE int line_start(Cube cube, int a, int pair) {
  const int wide = BDF_WIDE(cube.n);
  return cube.first + pair % wide * (a == 0 ? cube.row : 1) +
         pair / wide * (a == 2 ? cube.row : cube.plane);
}

TERCET_INLINE int line_step(Cube cube, int a) {
  return a == 0 ? 1 : a == 1 ? cube.row : cube.plane;
}

// The sum of a pair's two eigenvalues.
TERCET_INLINE Pack eigenvalue_across(Team team, int n, SchwarzSolve op, int a, int pair) {
  const int wide = BDF_WIDE(n);
  return mode_entry(team, n, op, a == 0 ? 1 : 0, wide, pair % wide) +
         mode_entry(team, n, op, a == 2 ? 1 : 2, wide, pair / wide);
}

// The Pack in op.kept for mode m of a line along z.
TERCET_INLINE Index kept_place(Team team, int n, int pair, int m) {
  return (team_index(team) * BDF_WIDE(n) + m) * BDF_WIDE(n) * BDF_WIDE(n) + pair;
}

// Divides the modes by their eigenvalues, and keeps them if op.kept is given.
TERCET_INLINE void divide_modes(Team team, Cube cube, SchwarzSolve op) {
  const int n = cube.n, wide = BDF_WIDE(n);
  TERCET_FOR_EACH(team, pair, 0, wide * wide) {
    const Pack across = eigenvalue_across(team, n, op, 2, pair);
    for (int m = 0; m < wide; ++m) {
      const int at = line_start(cube, 2, pair) + m * cube.plane;
      const Pack eigenvalue = divisor_of(across + mode_entry(team, n, op, 2, wide, m));
      const Pack mode = BDF_GET(team_scratch(team), 0, at) / eigenvalue;
      BDF_PUT(team_scratch(team), 0, at, mode);
      if (is_given(op.kept)) BDF_PUT(op.kept, 0, kept_place(team, n, pair, m), mode);
    }
  }
  team_barrier(team);
}

// From the divided modes, each element's part of its joints' right sides. The couplings along its
// other axes are 0.
TERCET_INLINE void condense_modes(Team team, Cube cube, SchwarzSolve op) {
  const int n = cube.n, wide = BDF_WIDE(n);
  TERCET_FOR_EACH(team, pair, 0, wide * wide) {
    Pack sums[2] = {splat(0), splat(0)};
    for (int a = 0; a < 3; ++a) {
      if (!is_stacked_along(team, op, a)) continue;
      TERCET_IN_ORDER
      for (int m = 0; m < wide; ++m) {
        const Pack mode =
            BDF_GET(team_scratch(team), 0, line_start(cube, a, pair) + m * line_step(cube, a));
        BDF_UNROLLED(end, 2) sums[end] = fma(coupling(team, n, op, a, 2 + end, m), mode, sums[end]);
      }
    }
    BDF_UNROLLED(end, 2) BDF_PUT(op.joints, 0, joint_place(team, n, end, pair), sums[end]);
  }
}

// Fills the cube with the kept modes, less the solved joints' part.
TERCET_INLINE void expand_modes(Team team, Cube cube, SchwarzSolve op) {
  const int n = cube.n, wide = BDF_WIDE(n);
  const Scratch scratch = team_scratch(team);
  for (int m = 0; m < wide; ++m) {
    TERCET_FOR_EACH(team, pair, 0, wide * wide) {
      BDF_PUT(scratch, 0, line_start(cube, 2, pair) + m * cube.plane,
              BDF_GET(op.kept, 0, kept_place(team, n, pair, m)));
    }
  }
  for (int a = 0; a < 3; ++a) {
    team_barrier(team);
    TERCET_FOR_EACH(team, pair, 0, is_stacked_along(team, op, a) ? wide * wide : 0) {
      const Pack low = BDF_GET(op.joints, 0, joint_place(team, n, 0, pair));
      const Pack high = BDF_GET(op.joints, 0, joint_place(team, n, 1, pair));
      const Pack across = eigenvalue_across(team, n, op, a, pair);
      for (int m = 0; m < wide; ++m) {
        const int at = line_start(cube, a, pair) + m * line_step(cube, a);
        const Pack pull =
            fma(coupling(team, n, op, a, 0, m), low, coupling(team, n, op, a, 1, m) * high);
        const Pack eigenvalue = divisor_of(across + mode_entry(team, n, op, a, wide, m));
        BDF_PUT(scratch, 0, at, BDF_GET(scratch, 0, at) - pull / eigenvalue);
      }
    }
  }
  team_barrier(team);
}

TERCET_KERNELS_END
