// The tridiagonal systems for the joints of stacks: see apps/bdf/solvers/multigrid/joints.h.
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Team t has the joints first_joint[t] to first_joint[t + 1] - 1, and a lane keeps to its pairs of
// modes. On entry the two values of a joint sum to its right side, and then both are its solution.
//   places   [joint][2][pair]  in `values`, for the elements below and above
//   factors  [joint][pair][2]  L beside the diagonal, and 1/D
TERCET_KERNEL solve_joints(Team team, int pairs, TERCET_IN(int) first_joint, TERCET_IN(int) places,
                           TERCET_IN(Real) factors, TERCET_INOUT(Real) values) {
  const Index pitch = 2 * pairs;
  const Index first = first_joint[team_index(team)] * pitch,
              last = (first_joint[team_index(team) + 1] - 1) * pitch;
  for (Index joint = first; joint <= last; joint += pitch) {
    TERCET_FOR_EACH(team, pair, 0, pairs) {
      const Index own = joint + pair;
      const Real earlier = joint > first ? values[places[own - pitch]] : 0;
      values[places[own]] += values[places[own + pairs]] - factors[own + pair] * earlier;
    }
  }
  for (Index joint = last; joint >= first; joint -= pitch) {
    TERCET_FOR_EACH(team, pair, 0, pairs) {
      const Index own = joint + pair;
      const Real later =
          joint < last ? factors[own + pair + pitch] * values[places[own + pitch]] : 0;
      const Real solution = factors[own + pair + 1] * values[places[own]] - later;
      values[places[own]] = solution;
      values[places[own + pairs]] = solution;
    }
  }
}
TERCET_FLOPS(solve_joints, 6)

TERCET_KERNELS_END
