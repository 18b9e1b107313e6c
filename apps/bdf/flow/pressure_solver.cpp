#include "apps/bdf/flow/pressure_solver.h"

#include <utility>

#include "apps/bdf/sem/algebra.h"
#include "apps/bdf/solvers/conjugate_gradients.h"
#include "apps/bdf/solvers/gmres.h"
#include "apps/bdf/solvers/multigrid/multigrid.h"
#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {

PressureSolver::PressureSolver(const Flow& flow, Discretisation& shared,
                               const std::vector<bool>& masked)
    : space_(shared.operators.space()),
      flow_(flow),
      constraints_(space_, shared.operators.geometry(),
                   std::array{FaceMask(shared.mesh.topology, masked)}, Constraints::Norm::per_node),
      system_(shared.operators, constraints_, {.h1 = 1 / flow.velocity.density}),
      correction_(space_.zeros(flow.pressure.projection > 0 ? 1 : 0)),
      known_(space_.device(), flow.pressure.projection),
      removed_{{{space_.device(), known_.size()}, {space_.device(), known_.size()}}},
      totals_(space_.device(), 2),
      new_count_(space_.device(), 1),
      count_readback_(space_.device()) {
  const PressureMethod method = flow.pressure.method;
  if (method == PressureMethod::multigrid) {
    preconditioner_ = shared.multigrid(masked, flow.pressure.smoothing);
    iteration_ = std::make_unique<Gmres>(system_, *preconditioner_);
    return;
  }
  preconditioner_ =
      method == PressureMethod::fdm ? shared.diagonalisation() : std::make_shared<Jacobi>(system_);
  iteration_ = std::make_unique<ConjugateGradients>(system_, *preconditioner_);
}

double PressureSolver::bytes_per_point(const Flow& flow) {
  constexpr int weights = 1, cg_and_grids = 2 + 3;
  const int projection = flow.pressure.projection > 0 ? 2 * flow.pressure.projection + 1 : 0;
  if (flow.pressure.method != PressureMethod::multigrid)
    return 8.0 * (weights + projection + cg_and_grids);
  return 8.0 * (weights + projection + Gmres::fields) +
         Multigrid::bytes_per_point(flow.mesh.degree);
}

void PressureSolver::assemble(Field& source) {
  space_.sum_copies(source);
  constraints_.clear(source);
  if (!constraints_.is_free) return;
  // K is singular: no dp can remove the mean that round-off and a net wall flux leave in r.
  subtract_mean(space_, constraints_.weights, static_cast<double>(space_.node_count()), source,
                totals_);
}

Convergence PressureSolver::solve(double tolerance, Field& source, Field& pressure) {
  assemble(source);
  return iteration_->solve(tolerance, flow_.most_iterations, pressure, source);
}

Convergence PressureSolver::solve(double tolerance, Field& source, Field& pressure,
                                  ProjectionSet& set) {
  if (flow_.pressure.projection == 0) return solve(tolerance, source, pressure);
  assemble(source);
  return solve_projected(tolerance, source, pressure, set);
}

void PressureSolver::find_products(const Field& field, const Field& set, int count,
                                   Buffer<double>& products) {
  if (count == 0) return;
  space_.reducer().sums_into(product_terms(space_, constraints_.weights, field, set, count), count,
                             products);
}

Convergence PressureSolver::solve_projected(double tolerance, Field& residual, Field& pressure,
                                            ProjectionSet& set) {
  find_products(residual, set.solutions, set.count, known_);
  combine(space_, 1, -1, set.images, residual, set.count, known_);
  combine(space_, 0, 1, set.solutions, correction_, set.count, known_);
  const Convergence convergence =
      iteration_->solve(tolerance, flow_.most_iterations, correction_, residual);
  combine(space_, 1, 1, correction_, pressure);
  if (convergence.iterations == 0) return convergence;
  if (set.count == flow_.pressure.projection) {
    set.count = 0;
  } else {
    combine(space_, 1, -1, set.solutions, correction_, set.count, known_);
  }
  extend(set);
  return convergence;
}

void PressureSolver::extend(ProjectionSet& set) {
  // A second pass takes out what round-off left in the first.
  for (Buffer<double>& parts : removed_) {
    if (set.count == 0) break;
    find_products(correction_, set.images, set.count, parts);
    combine(space_, 1, -1, set.solutions, correction_, set.count, parts);
  }
  Field& image = iteration_->spare();
  space_.reducer().sums_into(system_.apply(correction_, image, {}), 1, totals_);
  // For the count of bytes: its arrays have 2 + 2 projection components in all, and it moves four.
  Teams teams = space_.groups(2.0 / (1 + flow_.pressure.projection));
  teams.count = std::max<Index>(teams.count, 1);  // a rank without elements needs the count too
  const NewSolutionOf<double> op{.count = set.count,
                                 .first_parts = removed_[0],
                                 .second_parts = removed_[1],
                                 .energy = totals_,
                                 .solution = correction_,
                                 .image = image,
                                 .solutions = set.solutions,
                                 .images = set.images,
                                 .new_count = new_count_};
  launch<extend_projection>(space_.device(), teams, space_.layout(), op);
  count_readback_.request(new_count_);
  is_count_awaited_ = true;
}

// The set is kept only if this run's K still maps its first solution x to the stored image, with x
// . K x = 1.
void PressureSolver::adopt(ProjectionSet& set) {
  if (set.count == 0) return;
  constexpr double rounding = 1e-6;
  const Field& weights = constraints_.weights;
  Field& image = iteration_->spare();
  combine(space_, 0, 1, set.solutions, correction_);
  system_.apply(correction_, image, {});
  const double energy =
      space_.reducer().sums(product_terms(space_, weights, correction_, image)).front();
  const double error = moments_of(space_, weights, image, 0, set.images).squares;
  const bool fits = std::abs(energy - 1) < rounding &&
                    error < rounding * rounding * moments_of(space_, weights, image).squares;
  if (!fits) set.count = 0;
}

void PressureSolver::finish(ProjectionSet& set) {
  if (std::exchange(is_count_awaited_, false)) set.count = count_readback_.value();
}

}  // namespace tercet::bdf
