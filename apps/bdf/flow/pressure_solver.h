// The pressure's Poisson problem K dp = r, with K = mask gs(A)/rho. Every call is collective.
#pragma once

#include "apps/bdf/flow/discretisation.h"
#include "apps/bdf/flow/projection.h"
#include "apps/bdf/solvers/helmholtz.h"

namespace tercet::bdf {

class PressureSolver {
 public:
  // The pressure is given on the `masked` faces of the mesh. The first two must outlive the solver.
  PressureSolver(const Flow& flow, Discretisation& shared, const std::vector<bool>& masked);

  // `real` is the bytes of one value.
  static double bytes_per_point(const Flow& flow, double real);

  [[nodiscard]] HelmholtzOperator& system() { return system_; }

  // Adds dp to the pressure. `source` is r before assembly, and is overwritten.
  Convergence solve(double tolerance, Field& source, Field& pressure, ProjectionSet& set);

  // The same without projection, for a source that has nothing to do with the others.
  Convergence solve(double tolerance, Field& source, Field& pressure);

  // See Projection::adopt().
  void adopt(ProjectionSet& set) {
    if (projection_) projection_->adopt(set);
  }

 private:
  void remove_mean(Field& residual);
  void assemble(Field& source);

  Space& space_;
  const Flow& flow_;
  Constraints constraints_;
  HelmholtzOperator system_;
  std::shared_ptr<Preconditioner> preconditioner_;
  std::unique_ptr<LinearSolver> iteration_;
  std::optional<Projection> projection_;
  Buffer<double> totals_;  // which stay on the device
};

}  // namespace tercet::bdf
