#include "apps/bdf/flow/pressure_solver.h"

#include "apps/bdf/sem/algebra.h"
#include "apps/bdf/solvers/conjugate_gradients.h"
#include "apps/bdf/solvers/float_range.h"
#include "apps/bdf/solvers/gmres.h"
#include "apps/bdf/solvers/multigrid/multigrid.h"

namespace tercet::bdf {

PressureSolver::PressureSolver(const Flow& flow, Discretisation& shared,
                               const std::vector<bool>& masked)
    : space_(shared.operators.space()),
      flow_(flow),
      constraints_(space_, shared.operators.geometry(),
                   std::array{FaceMask(shared.mesh.topology, masked)}, Constraints::Norm::per_node),
      system_(shared.operators, constraints_, {.h1 = 1 / flow.velocity.density}),
      totals_(space_.device(), 2) {
  const PressureMethod method = flow.pressure.method;
  if (method == PressureMethod::multigrid) {
    preconditioner_ = shared.multigrid(masked, flow.pressure.smoothing);
    iteration_ = std::make_unique<Gmres>(system_, *preconditioner_);
  } else {
    preconditioner_ = method == PressureMethod::fdm ? shared.diagonalisation()
                                                    : std::make_shared<Jacobi>(system_);
    auto cg = std::make_unique<ConjugateGradients>(system_, *preconditioner_);
    if (constraints_.is_free && space_.precision() == Precision::in_single)
      cg->remove_null_part = [this](Field& residual) { remove_mean(residual); };
    iteration_ = std::move(cg);
  }
  if (flow.pressure.projection > 0)
    projection_.emplace(system_, *iteration_, flow.pressure.projection);
}

double PressureSolver::bytes_per_point(const Flow& flow, double real) {
  constexpr int weights = 1, cg_and_grids = 2 + 3;
  const int projection = flow.pressure.projection > 0 ? 2 * flow.pressure.projection + 1 : 0;
  if (flow.pressure.method != PressureMethod::multigrid)
    return real * (weights + projection + cg_and_grids);
  return real * (weights + projection + Gmres::fields) +
         Multigrid::bytes_per_point(flow.mesh.degree);
}

// K is singular: no dp can remove the mean that round-off and a net wall flux leave in r.
void PressureSolver::remove_mean(Field& residual) {
  subtract_mean(space_, constraints_.weights, static_cast<double>(space_.node_count()), residual,
                totals_);
}

Convergence PressureSolver::solve(double tolerance, Field& source, Field& pressure,
                                  ProjectionSet* set) {
  space_.sum_copies(source);
  constraints_.clear(source);
  if (constraints_.is_free) remove_mean(source);
  const int most = flow_.most_iterations;
  return solve_in_range(constraints_, iteration_->spare(), tolerance, pressure, source,
                        [&](double scaled) {
                          return projection_ && set != nullptr
                                     ? projection_->solve(scaled, most, pressure, source, *set)
                                     : iteration_->solve(scaled, most, pressure, source);
                        });
}

double PressureSolver::energy_of(const Field& pressure, Field& image) {
  return space_.reducer().sums(system_.apply(pressure, image, {})).front();
}

}  // namespace tercet::bdf
