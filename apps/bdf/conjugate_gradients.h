// Preconditioned conjugate gradients for gs(H x) = b. All components form one system.
#pragma once

#include "apps/bdf/diagonalisation.h"
#include "apps/bdf/operators.h"

namespace tercet::bdf {

struct Convergence {
  int iterations = 0;
  double residual = 0;  // sqrt(sum of weights r^2/V)
};

class ConjugateGradients {
 public:
  // `weights` define the residual's norm, and are 0 where the solution is given. The preconditioner
  // is the diagonalisation if there is one, and otherwise Jacobi's.
  ConjugateGradients(Operators& operators, int components, const Field& weights,
                     Diagonalisation* diagonalisation = nullptr);

  // Improves `solution`, given its assembled `residual`, until that is within the tolerance, is not
  // finite, or the iterations run out. Collective.
  Convergence solve(Helmholtz h, double tolerance, int most_iterations, Field& solution,
                    Field& residual);

  // Free for other work between solves.
  Field direction, image;

 private:
  void prepare_jacobi(Helmholtz h);

  Operators& operators_;
  int components_;
  const Field& weights_;
  Diagonalisation* diagonalisation_;
  Field inverse_diagonal_;
  std::optional<Helmholtz> inverted_;  // the operator whose diagonal that is
  Field none_;
};

}  // namespace tercet::bdf
