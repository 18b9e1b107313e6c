// The pressure's Poisson problem K dp = r, with K = mask gs(A)/rho. Every call is collective.
#pragma once

#include "apps/bdf/flow/discretisation.h"
#include "apps/bdf/flow/state.h"
#include "apps/bdf/solvers/helmholtz.h"

namespace tercet::bdf {

class PressureSolver {
 public:
  // The pressure is given on the `masked` faces of the mesh. The first two must outlive the solver.
  PressureSolver(const Flow& flow, Discretisation& shared, const std::vector<bool>& masked);

  static double bytes_per_point(const Flow& flow);

  [[nodiscard]] HelmholtzOperator& system() { return system_; }

  // Adds dp to the pressure. `source` is r before assembly, and is overwritten.
  Convergence solve(double tolerance, Field& source, Field& pressure, ProjectionSet& set);

  // The same without projection, for a source that has nothing to do with the others.
  Convergence solve(double tolerance, Field& source, Field& pressure);

  // Empties a checkpoint's set if it was made for another density, mesh or mask.
  void adopt(ProjectionSet& set);

  // Brings the set's count up to date. Call it after each solve, once other work is queued.
  void finish(ProjectionSet& set);

 private:
  void assemble(Field& source);

  // Starts from the best combination of earlier corrections (Fischer 1998).
  Convergence solve_projected(double tolerance, Field& residual, Field& pressure,
                              ProjectionSet& set);

  // The products of a field with the first `count` components of a set.
  void find_products(const Field& field, const Field& set, int count, Buffer<double>& products);

  // Appends the part of `correction_` that is new to the set, unless there is next to none.
  void extend(ProjectionSet& set);

  Space& space_;
  const Flow& flow_;
  Constraints constraints_;
  HelmholtzOperator system_;
  std::shared_ptr<Preconditioner> preconditioner_;
  std::unique_ptr<LinearSolver> iteration_;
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
