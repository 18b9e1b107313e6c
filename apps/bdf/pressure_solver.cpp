#include "apps/bdf/pressure_solver.h"

#include "apps/bdf/algebra.h"

namespace tercet::bdf {
namespace {

std::vector<double> negated(std::vector<double> values) {
  for (double& value : values) value = -value;
  return values;
}

}  // namespace

PressureSolver::PressureSolver(Operators& operators, const Flow& flow,
                               Diagonalisation* diagonalisation)
    : operators_(operators),
      flow_(flow),
      poisson_{.h1 = 1 / flow.velocity.density},
      iteration_(operators, 1, operators.geometry().share, diagonalisation),
      correction_(operators.space().zeros(flow.pressure.projection > 0 ? 1 : 0)) {}

Convergence PressureSolver::solve(Field& source, Field& pressure, ProjectionSet& set) {
  Space& space = operators_.space();
  space.sum_copies(source);
  // K is singular: no dp can remove the mean that round-off and a net wall flux leave in r.
  const double sum = moments_of(space, operators_.geometry().share, source).sum;
  shift(space, -sum / static_cast<double>(flow_.mesh.node_count()), source);
  if (flow_.pressure.projection > 0) return solve_projected(source, pressure, set);
  return iteration_.solve(poisson_, flow_.pressure.tolerance, flow_.most_iterations, pressure,
                          source);
}

Convergence PressureSolver::solve_projected(Field& residual, Field& pressure, ProjectionSet& set) {
  Space& space = operators_.space();
  const std::vector<double> known =
      products(space, operators_.geometry().share, residual, set.solutions, set.count);
  combine(space, 1, negated(known), set.images, residual);
  combine(space, 0, known, set.solutions, correction_);
  const Convergence convergence = iteration_.solve(poisson_, flow_.pressure.tolerance,
                                                   flow_.most_iterations, correction_, residual);
  combine(space, 1, std::array{1.0}, correction_, pressure);
  if (convergence.iterations == 0) return convergence;
  if (set.count == flow_.pressure.projection) {
    set.count = 0;
  } else {
    combine(space, 1, negated(known), set.solutions, correction_);
  }
  extend(set);
  return convergence;
}

void PressureSolver::extend(ProjectionSet& set) {
  Space& space = operators_.space();
  const Field& share = operators_.geometry().share;
  double removed = 0;
  // A second pass takes out what round-off left in the first.
  for (int pass = 0; pass < 2 && set.count > 0; ++pass) {
    const std::vector<double> parts = products(space, share, correction_, set.images, set.count);
    combine(space, 1, negated(parts), set.solutions, correction_);
    for (const double part : parts) removed += part * part;
  }
  Field& image = iteration_.image;
  const double energy = operators_.apply(poisson_, 1, correction_, image);
  constexpr double negligible = 1e-14;
  if (!(energy > negligible * removed)) return;
  copy_scaled(space, 1 / std::sqrt(energy), correction_, set.solutions, set.count);
  copy_scaled(space, 1 / std::sqrt(energy), image, set.images, set.count);
  ++set.count;
}

}  // namespace tercet::bdf
