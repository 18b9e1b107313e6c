#include "apps/bdf/solvers/pressure_solver.h"

#include <utility>

#include "apps/bdf/sem/algebra.h"
#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {

PressureSolver::PressureSolver(Operators& operators, const Flow& flow,
                               Diagonalisation* diagonalisation)
    : operators_(operators),
      flow_(flow),
      poisson_{.h1 = 1 / flow.velocity.density},
      iteration_(operators, 1, operators.geometry().share, diagonalisation),
      correction_(operators.space().zeros(flow.pressure.projection > 0 ? 1 : 0)),
      known_(operators.space().device(), flow.pressure.projection),
      removed_{{{operators.space().device(), known_.size()},
                {operators.space().device(), known_.size()}}},
      totals_(operators.space().device(), 2),
      new_count_(operators.space().device(), 1),
      count_readback_(operators.space().device()) {}

Convergence PressureSolver::solve(double tolerance, Field& source, Field& pressure,
                                  ProjectionSet& set) {
  Space& space = operators_.space();
  space.sum_copies(source);
  // K is singular: no dp can remove the mean that round-off and a net wall flux leave in r.
  subtract_mean(space, operators_.geometry().share, static_cast<double>(flow_.mesh.node_count()),
                source, totals_);
  if (flow_.pressure.projection > 0) return solve_projected(tolerance, source, pressure, set);
  return iteration_.solve(poisson_, tolerance, flow_.most_iterations, pressure, source);
}

void PressureSolver::find_products(const Field& field, const Field& set, int count,
                                   Buffer<double>& products) {
  if (count == 0) return;
  Space& space = operators_.space();
  space.reducer().sums_into(product_terms(space, operators_.geometry().share, field, set, count),
                            count, products);
}

Convergence PressureSolver::solve_projected(double tolerance, Field& residual, Field& pressure,
                                            ProjectionSet& set) {
  Space& space = operators_.space();
  find_products(residual, set.solutions, set.count, known_);
  combine(space, 1, -1, set.images, residual, set.count, known_);
  combine(space, 0, 1, set.solutions, correction_, set.count, known_);
  const Convergence convergence =
      iteration_.solve(poisson_, tolerance, flow_.most_iterations, correction_, residual);
  combine(space, 1, 1, correction_, pressure);
  if (convergence.iterations == 0) return convergence;
  if (set.count == flow_.pressure.projection) {
    set.count = 0;
  } else {
    combine(space, 1, -1, set.solutions, correction_, set.count, known_);
  }
  extend(set);
  return convergence;
}

void PressureSolver::extend(ProjectionSet& set) {
  Space& space = operators_.space();
  // A second pass takes out what round-off left in the first.
  for (Buffer<double>& parts : removed_) {
    if (set.count == 0) break;
    find_products(correction_, set.images, set.count, parts);
    combine(space, 1, -1, set.solutions, correction_, set.count, parts);
  }
  Field& image = iteration_.image;
  space.reducer().sums_into(operators_.apply(poisson_, 1, correction_, image), 1, totals_);
  // Of the 2 + 2 projection components that it is given, it moves four.
  launch<extend_projection>(space.device(), space.batches(2.0 / (1 + flow_.pressure.projection)),
                            space.layout(), set.count, removed_[0], removed_[1], totals_,
                            correction_, image, set.solutions, set.images, new_count_);
  count_readback_.request(new_count_);
  is_count_awaited_ = true;
}

void PressureSolver::finish(ProjectionSet& set) {
  if (std::exchange(is_count_awaited_, false)) set.count = count_readback_.value();
}

}  // namespace tercet::bdf
