// The recurrences of conjugate gradients' scalars, for a kernel or for the host.
#pragma once

#include "common/device/language/kernel.h"
#include "kernels/bdf/cg_state.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// The share of a first residual down to which iterations in floats still follow the true one.
// Rounding grows with the condition number, and so as the square of the iterations.
TERCET_INLINE double trusted_fall(int iterations) {
  const double fall = 2e-6 + 2e-8 * iterations * iterations;
  return fall < 1e-3 ? fall : 1e-3;
}

// The state after a stage, given its CG_MOST_SUMS sums over the mesh. In the stages of the norms,
// the second is r . z if the preconditioner is Jacobi's.
TERCET_INLINE CgState cg_advanced(CgState state, CgGoal goal, int stage, const double* sums) {
  if (stage != CG_FIRST_NORMS && state.is_done != 0) return state;
  if (stage == CG_ENERGY) {
    state.has_solution |= state.alpha != 0 || state.beta != 0;  // turn_direction() has stored it
    state.is_done = sums[0] <= 0;                               // only round-off is left to work on
    state.alpha = state.is_done != 0 ? 0 : state.product / sums[0];
    return state;
  }
  bool has_direction = state.iterations > 0 || stage == CG_NORMS;
  if (stage != CG_PRODUCT) {
    const double norm = sqrt(sums[0] / goal.volume);
    state.iterations = stage == CG_NORMS ? state.iterations + 1 : 0;
    if (stage == CG_FIRST_NORMS) {
      has_direction = goal.resumes != 0 && norm < 2 * state.norm;
      state.alpha = 0;
      state.first_norm = norm;
      state.has_solution = goal.is_correction == 0;
      TERCET_UNROLL
      for (int k = 0; k < CG_PASSENGERS; ++k) state.passengers[k] = sums[2 + k];
    }
    const double fall = goal.is_correction != 0 ? trusted_fall(state.iterations) : goal.least_fall;
    const bool goes_on =
        norm > goal.tolerance && norm > fall * state.first_norm && norm < goal.most_norm;
    state.norm = norm;
    state.is_done = !goes_on || state.iterations == goal.most_iterations;
    // A finished solve keeps its last product, for one that resumes it.
    if (goal.is_jacobi == 0 || state.is_done != 0) return state;
  }
  const double product = stage == CG_PRODUCT ? sums[0] : sums[1];
  state.beta = has_direction ? product / state.product : 0;
  state.product = product;
  return state;
}

TERCET_KERNELS_END
