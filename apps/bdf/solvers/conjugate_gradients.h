// Preconditioned conjugate gradients for gs(H x) = b. All components form one system.
#pragma once

#include "apps/bdf/sem/operators.h"
#include "apps/bdf/solvers/diagonalisation.h"
#include "kernels/bdf/cg_state.h"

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

  // sqrt(sum of weights field^2/V), over all components. Collective.
  double norm_of(const Field& weights, const Field& field);

  // Free for other work between solves.
  Field direction, image;

 private:
  void prepare_jacobi(Helmholtz h);

  // Queues one iteration, whose kernels do nothing if the solve is already done.
  void iterate(Helmholtz h, const CgGoal& goal, Field& solution, Field& residual);

  // Totals the `parts` of a stage's terms over all ranks, and advances the state.
  void advance(const CgGoal& goal, int stage, const Buffer<double>& terms, int parts);

  [[nodiscard]] bool is_jacobi() const { return diagonalisation_ == nullptr; }
  [[nodiscard]] const Field& jacobi_share() const {
    return is_jacobi() ? operators_.geometry().share : none_;
  }

  Operators& operators_;
  int components_;
  const Field& weights_;
  Diagonalisation* diagonalisation_;
  Field inverse_diagonal_;
  std::optional<Helmholtz> inverted_;  // the operator whose diagonal that is
  Field none_;
  Buffer<CgState> state_;
  Halt halt_;
  Readback<CgState> readback_;
  CgState shared_state_{};  // the host's, where sums pass through it to reach other ranks
  std::unique_ptr<Graph> graph_;
};

}  // namespace tercet::bdf
