#include "apps/bdf/flow/tolerances.h"

#include <fmt/format.h>

#include "apps/bdf/flow/step_control.h"
#include "common/base/text.h"

namespace tercet::bdf {
namespace {

// Shares of the unit. The others' is the rounding of a field. A looser one for the pressure would
// often skip its solve, and leave it wrong in the third digit.
constexpr double single_pressure_tolerance = 2e-6, single_tolerance = 5e-6;

}  // namespace

Tolerance Tolerances::in_effect(Tolerance wanted, double default_in_single) const {
  if (!is_single() || (wanted.is_given && flow_.single_takes_tolerances)) return wanted;
  return {default_in_single};
}

double Tolerances::speed() {
  if (!speed_) {
    const double time = state_.clock.time;
    const double acceleration =
        velocity_.iteration.norm_of(geometry_.mass, velocity_.iteration.image) +
        outflows_.range_at(time) / (flow_.velocity.density * mesh_length());
    speed_ = dt() * acceleration + velocity_.walls.values.largest_at(time) +
             gain_from_fluxes(velocity_) + norm(flow_.mean_velocity.value_or(Point{}));
  }
  return *speed_;
}

double Tolerances::gain_from_fluxes(Transport& transport) const {
  const double flux = transport.flux_factor * transport.fluxes.values.largest_at(state_.clock.time);
  return dt() * flux / (transport.equation.density * mesh_length());
}

FieldSizes Tolerances::noise() {
  const auto left_by = [&](Tolerance tolerance, double per_rate) {
    return in_effect(tolerance, 0).is_given ? 1e4 * tolerance.value * dt() / per_rate : 0;
  };
  const double more = is_single() ? 10 : 1;
  return {more * 1e-5 * speed() + left_by(flow_.velocity.tolerance, flow_.velocity.density) +
              left_by(flow_.pressure.tolerance, std::sqrt(mesh_length())),
          more * more * 1e-7 * std::abs(state_.scalar_centre) +
              (flow_.scalar ? left_by(flow_.scalar->tolerance, flow_.scalar->density) : 0)};
}

// The norm of the pressure's residual is an acceleration times the root of a length.
int Tolerances::solve_pressure(const Solve& solve) {
  const auto size = [&] { return speed() * std::sqrt(mesh_length()); };
  return solve_to(in_effect(flow_.pressure.tolerance, single_pressure_tolerance), size, "pressure",
                  solve);
}

int Tolerances::solve(Transport& transport, const Solve& solve) {
  const bool is_velocity = &transport == &velocity_;
  const auto size = [&] {
    return transport.equation.density *
           (is_velocity ? speed()
                        : transport.iteration.norm_of(geometry_.mass, transport.history.q) +
                              gain_from_fluxes(transport));
  };
  return solve_to(in_effect(transport.equation.tolerance, single_tolerance), size,
                  is_velocity ? "velocity" : "scalar", solve);
}

// In double, a smaller residual's square could underflow. In single, the residual itself could, or
// the change that it asks of the field.
double Tolerances::least_tolerance() const {
  if (!is_single()) return 1e-140;
  const double density = std::max(flow_.velocity.density, flow_.scalar ? flow_.scalar->density : 0);
  return 1e-31 * std::max({1.0, std::pow(geometry_.unit, -3), density / dt()});
}

int Tolerances::solve_to(Tolerance wanted, const std::function<double()>& size, const char* name,
                         const Solve& solve) {
  constexpr double harmful = 1e-4;  // this and the next two are shares of the unit
  const double reachable = is_single() ? 2e-7 : 1e-12, noticeable = is_single() ? harmful : 1e-8;
  const auto unit = [&] { return size() / (100 * dt()); };
  double tolerance =
      wanted.is_given ? wanted.value : std::max(wanted.value * unit(), least_tolerance());
  if (wanted.is_given && is_single() && state_.clock.step == 1)
    require_reachable(tolerance, reachable * unit(), name);
  // The deck's tolerance cannot allow for short steps that it does not know of.
  const bool is_part = dt() < state_.last_step.dt;
  if (wanted.is_given && (is_part || StepControl::estimates(flow_.time)))
    tolerance = std::max(tolerance, reachable * unit());
  const Convergence convergence = solve(tolerance);
  if (!std::isfinite(convergence.residual) || convergence.residual > tolerance)
    fail(convergence, tolerance, name);
  if (!wanted.is_given || convergence.iterations > 0 || convergence.was_needed ||
      convergence.residual == 0)
    return convergence.iterations;
  const double share = convergence.residual / unit();
  if (share > (convergence.was_guessed ? harmful : noticeable) &&
      told_.emplace(name, share > harmful).second) {
    console_.note(wrong_if(
        share > harmful, "loose-tolerance",
        fmt::format(
            "at step {}, solver.{}_tolerance = {} stopped the solve before it started, "
            "with a residual of {:.2g} where the flow's own scale is {:.2g}. That "
            "tolerance is absolute: lower it, or leave it out for one that follows the flow",
            state_.clock.step, name, tolerance, convergence.residual, unit())));
  }
  return 0;
}

// The first step may be far shorter than the later ones, which are those that count.
void Tolerances::require_reachable(double tolerance, double least, const char* name) const {
  constexpr double usual_cfl = 0.4;
  least *= dt() / state_.last_step.dt *
           (flow_.time.dt ? 1 : std::min(state_.last_step.cfl / usual_cfl, 1.0));
  if (tolerance >= least) return;
  throw SharedError(
      ExitStatus::bad_input,
      fmt::format(
          "solver.{}_tolerance = {} is far below the rounding of floats in this flow: raise it "
          "above {:.2g}, set solver.tolerances_in_single = false for the defaults, or use "
          "--precision double",
          name, tolerance, 1.1 * least));
}

void Tolerances::fail(Convergence convergence, double tolerance, const char* name) const {
  const bool has_smoother =
      std::string_view(name) == "pressure" && flow_.pressure.method == PressureMethod::multigrid;
  const std::string cause =
      std::isfinite(convergence.residual)
          ? fmt::format(
                "is still {:.3g} after {}: raise solver.{}_tolerance from {:.3g}, or "
                "solver.max_iterations{}; if the flow has run away,",
                convergence.residual, count_of(convergence.iterations, "iteration"), name,
                tolerance,
                has_smoother ? ", or on very sheared or slender elements solver.smoothing" : "")
      : is_single() ? "is not finite: use other units or --precision double, or"
                    : "is not finite:";
  throw Breakdown(fmt::format(
      "at step {}, time {}, the {} residual {} {}refine the mesh (the CFL number is {:.3g})",
      state_.clock.step, state_.clock.time, name, cause, flow_.time.dt ? "lower time.dt or " : "",
      state_.last_step.cfl));
}

}  // namespace tercet::bdf
