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

  // Adds dp to the pressure. `source` is r before assembly, and is overwritten. One that has
  // nothing to do with the others takes no `set` to project on.
  Convergence solve(double tolerance, Field& source, Field& pressure, ProjectionSet* set = nullptr);

  // p . K p, which is the integral of |grad p|^2/rho. It leaves K p in `image`.
  double energy_of(const Field& pressure, Field& image);

  // See Projection::adopt().
  void adopt(ProjectionSet& set) {
    if (projection_) projection_->adopt(set);
  }

 private:
  void remove_mean(Field& residual);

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
