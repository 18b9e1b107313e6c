// Starts a solve from the best combination of earlier corrections (Fischer 1998). They are kept as
// they came, in a ring. Their Gram matrix takes the place of Gram-Schmidt, so the set never
// restarts and a solve sums once. Every call is collective.
#pragma once

#include "apps/bdf/flow/state.h"
#include "apps/bdf/solvers/linear_system.h"

namespace tercet::bdf {

class Projection {
 public:
  // The system and its solver must outlive it.
  Projection(Operator& system, LinearSolver& solver, int slots);

  // As LinearSolver::solve().
  Convergence solve(double tolerance, int most_iterations, Field& solution, Field& residual,
                    ProjectionSet& set);

  // Takes over a checkpoint's set, or empties it if it was made for another density, mesh or mask.
  void adopt(ProjectionSet& set);

 private:
  // Also enters the products of the solution in slot `newest` into the Gram matrix.
  void find_coefficients(const ProjectionSet& set, int newest, const Field& residual);

  Operator& system_;
  LinearSolver& solver_;
  Space& space_;
  int slots_;
  Field correction_;
  Buffer<double> products_, gram_, rows_,
      coefficients_;  // see Ring in kernels/bdf/solvers/scalars.h
};

}  // namespace tercet::bdf
