// The pressure's Poisson problem K dp = r, with K = gs(A)/rho and no condition at walls.
#pragma once

#include "apps/bdf/flow/state.h"
#include "apps/bdf/solvers/conjugate_gradients.h"

namespace tercet::bdf {

class PressureSolver {
 public:
  // The arguments must outlive the solver. Collective, as is solve().
  PressureSolver(Operators& operators, const Flow& flow, Diagonalisation* diagonalisation);

  // Adds dp to the pressure. `source` is r before assembly, and is overwritten.
  Convergence solve(double tolerance, Field& source, Field& pressure, ProjectionSet& set);

  // Brings the set's count up to date. Call it after each solve, once other work is queued.
  void finish(ProjectionSet& set);

 private:
  // Starts from the best combination of earlier corrections (Fischer 1998).
  Convergence solve_projected(double tolerance, Field& residual, Field& pressure,
                              ProjectionSet& set);

  // The products of a field with the first `count` components of a set.
  void find_products(const Field& field, const Field& set, int count, Buffer<double>& products);

  // Appends the part of `correction_` that is new to the set, unless there is next to none.
  void extend(ProjectionSet& set);

  Operators& operators_;
  const Flow& flow_;
  Helmholtz poisson_;

  ConjugateGradients iteration_;
  Field correction_;
  // Totals, which stay on the device.
  Buffer<double> known_;                   // the set's parts of the correction
  std::array<Buffer<double>, 2> removed_;  // what each pass of extend() took out
  Buffer<double> totals_;
  Buffer<int> new_count_;
  Readback<int> count_readback_;
  bool is_count_awaited_ = false;
};

}  // namespace tercet::bdf
