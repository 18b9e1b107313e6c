// What the smoothers are given, and what they do at one point, for the plain and the tuned kernels.
// Every field has one component.
#pragma once

#include "kernels/bdf/groups.h"

TERCET_KERNELS_BEGIN(tercet::bdf)

// Chebyshev's next direction, which both smoothers end with:
// direction = keep direction + gain smoothed, plus the solution unless that is empty. `smoothed` is
// S r: the smoother S, Jacobi's or Schwarz's, applied to the residual.
TERCET_INLINE void store_direction(Index at, Real keep, Real gain, Pack smoothed,
                                   TERCET_IN(Real) solution, TERCET_INOUT(Real) direction) {
  Pack sum = gain * smoothed;
  if (keep != 0) sum = fma(splat(keep), load_pack(direction, at), sum);
  store_pack(direction, at, is_given(solution) ? sum + load_pack(solution, at) : sum);
}

// That direction from each element's own Schwarz solve. The caller must still sum it over a node's
// copies and multiply it by the weights.
typedef struct {
  Real keep;
  Real gain;
  TERCET_IN(Real) modes;     // [groups][3][BDF_MODE_PACKS] Packs
  TERCET_IN(Layer) layers;   // [elements][6], where the nodes beyond each face lie in `residual`
  TERCET_IN(Real) residual;  // followed by the layers of other ranks
  TERCET_IN(Real) solution;  // may be empty
  TERCET_INOUT(Real) direction;
  // These four are empty on a rank without stacks. modes.h says how they are used.
  TERCET_IN(int) axes;        // [groups], with bit a set if an element is stacked along axis a
  TERCET_IN(Real) couplings;  // [groups][3][4][n + 2] Packs: from each end's joint, and then to it
  TERCET_INOUT(Real) joints;  // [groups][2][(n + 2)^2] Packs, followed by those of other ranks
  TERCET_OUT(Real) kept;      // [groups][(n + 2)^3] Packs: the divided modes, between two launches
} SchwarzSolve;

// An eigenvalue is 0 only for the constant mode on a mesh of one element. 1 then takes its place.
TERCET_INLINE Pack divisor_of(Pack eigenvalue) {
  return choose(eigenvalue > splat(0), eigenvalue, splat(1));
}

// solution += direction, and then residual -= A direction, which leaves the residual unassembled.
typedef struct {
  int is_first;             // the solution starts from 0
  int is_direction_summed;  // over a node's copies, so it must first be multiplied by the weights
  int is_residual_summed;   // likewise
  int has_mask;             // some weights are 0, and the residual ends as 0 there
  TERCET_IN(Real) weights;  // 1 over a node's number of copies, and 0 where it is masked
  TERCET_INOUT(Real) direction;
  TERCET_INOUT(Real) solution;
  TERCET_INOUT(Real) residual;
} SmoothingStep;

typedef struct {
  Pack weight, direction, solution, residual;
} StepValues;

TERCET_INLINE StepValues load_step(SmoothingStep step, Index at) {
  const StepValues values = {load_pack(step.weights, at), load_pack(step.direction, at),
                             step.is_first != 0 ? splat(0) : load_pack(step.solution, at),
                             load_pack(step.residual, at)};
  return values;
}

// The part of a step before A is applied.
TERCET_INLINE void advance_solution(SmoothingStep step, Index at, StepValues v) {
  if (step.is_direction_summed != 0) store_pack(step.direction, at, v.direction *= v.weight);
  store_pack(step.solution, at, v.solution + v.direction);
  if (step.is_residual_summed != 0) store_pack(step.residual, at, v.residual * v.weight);
}

// The part after it.
TERCET_INLINE void mask_residual(SmoothingStep step, Index at) {
  const Mask is_free = load_pack(step.weights, at) > splat(0);
  store_pack(step.residual, at, choose(is_free, load_pack(step.residual, at), splat(0)));
}

TERCET_KERNELS_END
