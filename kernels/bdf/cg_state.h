// The scalars of conjugate gradients, for host code and kernels alike.
#pragma once

#include "common/base/types.h"

TERCET_TYPES_BEGIN(tercet::bdf)

// The stages at which CG needs a sum over the mesh: the norms of the residual r before the first
// iteration and after each; r . z, where z is the preconditioned residual; and d . H d for the
// direction d.
enum { CG_FIRST_NORMS, CG_NORMS, CG_PRODUCT, CG_ENERGY };

typedef struct {
  double tolerance, volume;
  int most_iterations;
  int is_jacobi;  // then r . z is summed along with the norms, and CG_PRODUCT is skipped
} CgGoal;

// An iteration's solution += alpha direction is put off until the next one, which reads the
// direction anyway (see turn_direction). The host adds the last.
typedef struct {
  double norm, product, alpha, beta;
  int iterations, is_done;
  int has_direction;  // set in Jacobi's first iteration, for which cg_norms has stored it
  int unused;
} CgState;

TERCET_TYPES_END
