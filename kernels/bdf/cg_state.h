// The scalars of conjugate gradients, for host code and kernels alike.
#pragma once

#include "common/base/types.h"

TERCET_TYPES_BEGIN(tercet::bdf)

// The stages at which CG needs a sum over the mesh: the norms of the residual r before the first
// iteration and after each; r . z, where z is the preconditioned residual; and d . H d for the
// direction d.
enum { CG_FIRST_NORMS, CG_NORMS, CG_PRODUCT, CG_ENERGY };

// The first norms may bring so many sums of the caller's, which then need no reduction of their
// own.
enum { CG_PASSENGERS = 4, CG_MOST_SUMS = 2 + CG_PASSENGERS };

typedef struct {
  double tolerance, volume;
  double most_norm;   // the solve ends at one that is not below this
  double least_fall;  // or at one that is below this share of the first
  int most_iterations;
  int is_jacobi;  // then r . z is summed along with the norms, and CG_PRODUCT is skipped
  // The solution starts from 0, whatever its array holds, and the solve ends once the residual has
  // fallen as far as floats can be trusted.
  int is_correction;
  int resumes;  // the last solve's direction is kept, if the residual is near its last
} CgGoal;

// An iteration's solution += alpha direction is put off until the next one, which reads the
// direction anyway (see turn_direction). The host adds the last.
typedef struct {
  double norm, product, alpha, beta;
  double first_norm, passengers[CG_PASSENGERS];
  int iterations, is_done;
  int has_solution;  // otherwise its array counts as 0
  int unused;
} CgState;

TERCET_TYPES_END
