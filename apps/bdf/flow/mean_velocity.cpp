#include "apps/bdf/flow/mean_velocity.h"

#include <fmt/format.h>

#include <utility>

#include "apps/bdf/sem/algebra.h"

namespace tercet::bdf {
namespace {

double relative_tolerance(const Space& space) {
  return space.precision() == Precision::in_single ? 1e-6 : 1e-12;
}

}  // namespace

MeanVelocity::MeanVelocity(const Flow& flow, Point wanted, Operators& operators,
                           Transport& velocity, PressureSolver& pressure_solver)
    : flow_(flow),
      operators_(operators),
      velocity_(velocity),
      speed_(norm(wanted)),
      direction_(1 / speed_ * wanted),
      ones_(operators.space().zeros()),
      unit_pressure_(operators.space().zeros()),
      unit_velocity_(operators.space().zeros(3)) {
  Space& space = operators.space();
  const double density = flow.velocity.density, volume = operators.geometry().volume;
  space.evaluate({Formula(1)}, 0, ones_);
  Field& force = velocity.load;
  space.evaluate({Formula(direction_[0]), Formula(direction_[1]), Formula(direction_[2])}, 0,
                 force);
  Field source = space.zeros();
  operators.pressure_source(density, force, unit_pressure_, source);
  const double tolerance = relative_tolerance(space) * std::sqrt(std::cbrt(volume));
  require_converged(pressure_solver.solve(tolerance, source, unit_pressure_), tolerance);
  // The pressure balances a part of the unit force, which is the mean of |grad p/rho|^2. If that is
  // all of it, as in a closed box, no flow results.
  const double energy = pressure_solver.energy_of(unit_pressure_, source);
  if (energy < (1 - std::max(1e-8, 100 * relative_tolerance(space))) * density * volume) return;
  throw SharedError(ExitStatus::bad_input,
                    fmt::format("no flow can pass along fluid.mean_velocity = {}: the mesh must be "
                                "periodic in that direction",
                                to_text(wanted)));
}

void MeanVelocity::require_converged(Convergence convergence, double tolerance) const {
  if (convergence.residual <= tolerance) return;
  throw Breakdown(
      fmt::format("the solve for fluid.mean_velocity has a residual of {:.3g} after {} "
                  "iterations: raise solver.max_iterations from {}",
                  convergence.residual, convergence.iterations, flow_.most_iterations));
}

double MeanVelocity::mean_along(const Field& velocity) {
  Space& space = operators_.space();
  const Geometry& geometry = operators_.geometry();
  const std::vector<double> sums =
      space.reducer().sums(product_terms(space, geometry.mass, ones_, velocity, 3), 3);
  return dot(direction_, {sums[0], sums[1], sums[2]}) / geometry.volume;
}

// From zero each time, so that a restart finds the same bits.
void MeanVelocity::find_unit_velocity() {
  Space& space = operators_.space();
  const double density = flow_.velocity.density;
  Field& load = velocity_.load;
  clear_field(space, load, 3);
  add_uniform_load(space, operators_.geometry().mass, density * direction_, {}, load);
  operators_.subtract_gradient(unit_pressure_, load);
  clear_field(space, unit_velocity_, 3);
  const double tolerance = relative_tolerance(space) * density;
  velocity_.assemble_load();
  require_converged(velocity_.solver.solve(tolerance, flow_.most_iterations, unit_velocity_, load),
                    tolerance);
  unit_mean_ = mean_along(unit_velocity_);
}

double MeanVelocity::restore(Field& pressure) {
  if (std::exchange(solved_, velocity_.system.h) != velocity_.system.h) find_unit_velocity();
  const double force = (speed_ - mean_along(velocity_.history.q)) / unit_mean_;
  add_scaled_field(operators_.space(), force, unit_velocity_, velocity_.history.q, 3);
  add_scaled_field(operators_.space(), force, unit_pressure_, pressure);
  return force;
}

}  // namespace tercet::bdf
