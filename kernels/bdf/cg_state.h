// The scalars of conjugate gradients, for host code and kernels alike.
#pragma once

#include "common/device/language/types.h"

TERCET_TYPES_BEGIN(tercet::bdf)

// The sums that an iteration waits for: the residual's norms before the first and after each, its
// product with the preconditioned residual, and the direction's energy.
enum { CG_FIRST_NORMS, CG_NORMS, CG_PRODUCT, CG_ENERGY };

typedef struct {
  double tolerance, volume;
  int most_iterations;
  int is_jacobi;  // then the product comes with the norms
} CgGoal;

// The solution lags one iteration behind the residual: it still lacks alpha times the direction.
typedef struct {
  double norm, product, alpha, beta;
  int iterations, is_done;
  int has_direction;  // Jacobi's first, which comes with the first norms
  int unused;
} CgState;

TERCET_TYPES_END
