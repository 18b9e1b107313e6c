// One level's smoother for any degree: `kernels = "plain"`. A team has one group of elements, with
// n nodes along an edge. multigrid/pointwise.h has the arrays, and smoother.h the tuned kernels.
#pragma once

#include "kernels/bdf/multigrid/modes.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// A smoothing step is the first of these, plain_helmholtz, and the second.
TERCET_KERNEL plain_advance_solution(Team team, Layout layout, SmoothingStep step) {
  BDF_FOR_POINTS(team, layout, at) advance_solution(step, at, load_step(step, at));
}

TERCET_KERNEL plain_mask_residual(Team team, Layout layout, SmoothingStep step) {
  BDF_FOR_POINTS(team, layout, at) mask_residual(step, at);
}

// The residual at node (i, j, k) of element e of the group. An index of -1 or n lies in the layer
// beyond a face. Beyond an edge the residual counts as 0.
TERCET_INLINE Real extended_residual(Team team, Layout layout, int n, SchwarzSolve op, int e, int i,
                                     int j, int k) {
  const bool beyond_x = i < 0 || i == n, beyond_y = j < 0 || j == n, beyond_z = k < 0 || k == n;
  const Index own = group_start(layout, team_index(team)) + e;
  if (!beyond_x && !beyond_y && !beyond_z)
    return op.residual[own + (Index)(i + n * (j + n * k)) * TERCET_PACK_WIDTH];
  if ((int)beyond_x + (int)beyond_y + (int)beyond_z > 1) return 0;
  const int face = (beyond_x ? 0 : beyond_y ? 2 : 4) + (i == n || j == n || k == n ? 1 : 0);
  const Layer layer = op.layers[(team_index(team) * TERCET_PACK_WIDTH + e) * 6 + face];
  return op.residual[layer.first + (Index)(beyond_x ? j : i) * layer.step_a +
                     (Index)(beyond_z ? j : k) * layer.step_b];
}

typedef enum { TO_MODES, TO_NODES } Transform;

// Applies S_a^T or S_a along each direction in turn. Scratch holds two cubes of (n + 2)^3 Packs.
// The values begin in number `first`, and end in the other.
TERCET_INLINE void transform_cube(Team team, int n, SchwarzSolve op, Transform transform,
                                  int first) {
  const int wide = BDF_WIDE(n), cube = wide * wide * wide;
  for (int a = 0, step = 1; a < 3; ++a, step *= wide) {
    const int from = (first + a) % 2 * cube, to = cube - from;
    team_barrier(team);
    TERCET_FOR_EACH(team, p, 0, cube) {
      const int r = p / step % wide;
      Pack sum = splat(0);
      TERCET_IN_ORDER
      for (int c = 0; c < wide; ++c) {
        const Pack s = transform == TO_MODES ? mode_entry(team, n, op, a, c, r)
                                             : mode_entry(team, n, op, a, r, c);
        sum += s * BDF_GET(team_scratch(team), 0, from + p + (c - r) * step);
      }
      BDF_PUT(team_scratch(team), 0, to + p, sum);
    }
  }
  team_barrier(team);
}

// The second of the two cubes in scratch.
TERCET_INLINE Cube cube_of_modes(int n) {
  const Cube modes = {n, BDF_WIDE(n) * BDF_WIDE(n) * BDF_WIDE(n), BDF_WIDE(n),
                      BDF_WIDE(n) * BDF_WIDE(n)};
  return modes;
}

// S^T r / eigenvalues, on the extended element.
TERCET_INLINE void find_plain_modes(Team team, Layout layout, int n, SchwarzSolve op) {
  const Scratch scratch = team_scratch(team);
  const int wide = BDF_WIDE(n), cube = wide * wide * wide;
  TERCET_FOR_EACH(team, p, 0, cube) {
    const int i = p % wide - 1, j = p / wide % wide - 1, k = p / (wide * wide) - 1;
    for (int e = 0; e < TERCET_PACK_WIDTH; ++e)
      scratch[p * TERCET_PACK_WIDTH + e] = extended_residual(team, layout, n, op, e, i, j, k);
  }
  transform_cube(team, n, op, TO_MODES, 0);
  divide_modes(team, cube_of_modes(n), op);
}

// The smoothed residual is S times the modes, at the element's own nodes.
TERCET_INLINE void store_plain_directions(Team team, Layout layout, int n, SchwarzSolve op) {
  const Scratch scratch = team_scratch(team);
  const int wide = BDF_WIDE(n);
  transform_cube(team, n, op, TO_NODES, 1);
  TERCET_FOR_EACH(team, p, 0, layout.points) {
    const int extended = p % n + 1 + wide * (p / n % n + 1 + wide * (p / (n * n) + 1));
    store_direction(group_start(layout, team_index(team)) + (Index)p * TERCET_PACK_WIDTH, op.keep,
                    op.gain, BDF_GET(scratch, 0, extended), op.solution, op.direction);
  }
}

// These three are as their namesakes in smoother.h.
TERCET_KERNEL plain_schwarz_direction(Team team, Layout layout, int n, SchwarzSolve op) {
  find_plain_modes(team, layout, n, op);
  store_plain_directions(team, layout, n, op);
}

TERCET_KERNEL plain_condense_stacks(Team team, Layout layout, int n, SchwarzSolve op) {
  find_plain_modes(team, layout, n, op);
  condense_modes(team, cube_of_modes(n), op);
}

TERCET_KERNEL plain_stacked_direction(Team team, Layout layout, int n, SchwarzSolve op) {
  expand_modes(team, cube_of_modes(n), op);
  store_plain_directions(team, layout, n, op);
}

TERCET_KERNELS_END
