// Flexible GMRES with restarts (Saad 1993), for one component.
#pragma once

#include "apps/bdf/solvers/arnoldi.h"
#include "apps/bdf/solvers/linear_system.h"

namespace tercet::bdf {

class Gmres final : public LinearSolver {
 public:
  static constexpr int restart = 15;
  static constexpr int fields = 2 * restart + 2;

  // The arguments must outlive the solver.
  Gmres(Operator& system, Preconditioner& preconditioner);

  Convergence solve(double tolerance, int most_iterations, Field& solution,
                    Field& residual) override;
  [[nodiscard]] Field& spare() override { return direction_; }

 private:
  Operator& system_;
  Preconditioner& preconditioner_;
  Space& space_;
  Arnoldi arnoldi_;
  Field direction_, directions_;  // the newest preconditioned vector, and all since the restart
  Buffer<double> coefficients_;
};

}  // namespace tercet::bdf
