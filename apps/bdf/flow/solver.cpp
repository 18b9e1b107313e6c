#include "apps/bdf/flow/solver.h"

#include <fmt/format.h>

#include <numbers>

#include "apps/bdf/flow/step_size.h"
#include "apps/bdf/sem/algebra.h"
#include "common/base/text.h"
#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {
namespace {

State empty_state(const Flow& flow, const Space& space) {
  const Index stride = space.layout().stride;
  return {.clock = {.time = flow.time.begin},
          .velocity = {space.device(), 3, stride},
          .scalar = {space.device(), flow.scalar ? 1 : 0, stride},
          .pressure = space.zeros(),
          .projection = {.solutions = space.zeros(flow.pressure.projection),
                         .images = space.zeros(flow.pressure.projection)}};
}

Diagonalisation* diagonalisation_for(const Flow& flow, Discretisation& shared) {
  if (flow.pressure.preconditioner != Preconditioner::fdm) return nullptr;
  return shared.diagonalisation ? &*shared.diagonalisation
                                : &shared.diagonalisation.emplace(shared.operators.space());
}

}  // namespace

Solver::Transport::Transport(const Equation& its_equation, History<double>& its_history,
                             Discretisation& shared, double start_time)
    : equation(its_equation),
      history(its_history),
      load(shared.operators.space().zeros(history.components)),
      walls(shared.operators.space(), shared.wall_points, equation, start_time),
      iteration(shared.operators, history.components, shared.operators.geometry().free_weights) {}

Solver::Solver(const Flow& flow, Discretisation& shared)
    : flow_(flow),
      operators_(shared.operators),
      space_(operators_.space()),
      updates_(space_.device(), space_.batches().points, space_.layout().stride),
      state_(empty_state(flow, space_)),
      velocity_(flow.velocity, state_.velocity, shared, flow.time.begin),
      pressure_solver_(operators_, flow, diagonalisation_for(flow, shared)),
      pressure_source_(space_.zeros()),
      force_(space_.zeros(static_cast<int>(flow.force.size()))) {
  if (flow.scalar) scalar_.emplace(*flow.scalar, state_.scalar, shared, flow.time.begin);
  for (Transport* transport : transports()) {
    space_.sample(transport->equation.initial, flow.time.begin, transport->history.q);
    transport->walls.impose(flow.time.begin, transport->history.q);
  }
  if (flow.time.exact_history) start_from_exact_history();
}

double Solver::bytes_per_point(const Flow& flow) {
  constexpr int per_component = 8;  // its history, load, and CG's two vectors
  constexpr int pressure = 4, grids_and_lists = 7;
  const int projection = flow.pressure.projection > 0 ? 2 * flow.pressure.projection + 1 : 0;
  const int fields = Geometry::components + (3 * per_component + 1) + pressure + projection +
                     (flow.scalar ? per_component + 1 : 0) + static_cast<int>(flow.force.size());
  return 8.0 * (fields + grids_and_lists);
}

std::vector<Solver::Transport*> Solver::transports() {
  if (scalar_) return {&velocity_, &*scalar_};
  return {&velocity_};
}

void Solver::start_from_exact_history() {
  const double start = state_.clock.time;
  const double dt = choose_step(find_explicit_terms(start));
  state_.clock.earlier_steps = {dt, dt};
  for (const int lag : {1, 2}) {
    const auto swap_level = [&](History<double>& history) {
      std::swap(history.q, lag == 1 ? history.q1 : history.q2);
    };
    for (Transport* transport : transports()) {
      swap_level(transport->history);
      space_.sample(transport->equation.exact, start - lag * dt, transport->history.q);
    }
    find_explicit_terms(start - lag * dt);
    for (Transport* transport : transports()) {
      History<double>& history = transport->history;
      swap_level(history);
      std::swap(transport->load, lag == 1 ? history.terms1 : history.terms2);
    }
  }
}

void Solver::step() {
  Clock& clock = state_.clock;
  const double rate = find_explicit_terms(clock.time);
  const double dt = choose_step(rate);
  const auto [last_dt, older_dt] = clock.earlier_steps;
  const int known_levels = older_dt > 0 ? 3 : last_dt > 0 ? 2 : 1;
  const int order = std::min(flow_.time.order, known_levels);
  const Coefficients step(order, {dt, last_dt, older_dt});
  clock.advance(dt);
  state_.last_step = {.dt = dt, .cfl = dt * rate};
  speed_.reset();

  // Q = gs(load/rho - nu B curl curl ue)/Bbar, where ue is the extrapolated velocity.
  apply_history(step, {curl_order(order, dt), {dt, last_dt, older_dt}}, velocity_);
  Field& vorticity = velocity_.iteration.direction;
  Field& acceleration = velocity_.iteration.image;
  operators_.averaged_curl(state_.velocity.q, vorticity);
  operators_.averaged_curl(-flow_.velocity.diffusivity, vorticity, 1 / flow_.velocity.density,
                           velocity_.load, acceleration);

  velocity_.walls.impose(clock.time, state_.velocity.q);
  if (velocity_.walls.balance().is_upset() && warned_of_.insert("walls").second) {
    warnings_.push_back(imbalance_warning(velocity_.walls.balance()));
  }
  state_.last_step.pressure_iterations = solve_pressure(step, acceleration);
  operators_.subtract_gradient(state_.pressure, velocity_.load);
  state_.last_step.velocity_iterations = solve_helmholtz(step, velocity_, "velocity");
  pressure_solver_.finish(state_.projection);

  if (!scalar_) return;
  Transport& scalar = *scalar_;
  apply_history(step, step, scalar);
  scalar.walls.impose(clock.time, state_.scalar.q);
  state_.last_step.scalar_iterations = solve_helmholtz(step, scalar, "scalar");
}

double Solver::find_explicit_terms(double time) {
  Field none;
  const double rate = operators_.convect(flow_.dealias, state_.velocity.q, state_.scalar.q,
                                         velocity_.load, scalar_ ? scalar_->load : none);
  if (flow_.force.empty()) return rate;
  const bool varies = std::ranges::any_of(flow_.force, &Formula::varies_in_time);
  if (!force_time_ || (varies && force_time_ != time)) space_.sample(flow_.force, time, force_);
  force_time_ = time;
  launch<add_force>(space_.device(), space_.batches(), space_.layout(), operators_.geometry().mass,
                    force_, velocity_.load);
  return rate;
}

// A flow too slow to limit the step says nothing of what is to come, so the walls and the force are
// then watched all through the step. The golden ratio keeps those times out of step with any
// period.
double Solver::choose_step(double rate) {
  const Clock& clock = state_.clock;
  return next_step_size(flow_.time, clock, rate, [&](double dt) {
    constexpr int samples = 16;
    double coming = velocity_.walls.rate_at(clock.time_after(dt));
    if (clock.step > 0 && dt * rate >= 0.5 * flow_.time.cfl) return coming;
    for (int k = 1; k <= samples; ++k) {
      coming = std::max(
          coming, velocity_.walls.rate_at(clock.time + dt * std::fmod(k * std::numbers::phi, 1)));
    }
    return std::max(coming, rate_from_force(dt));
  });
}

// After the first step only its growth counts, since the flow has answered the rest.
double Solver::rate_from_force(double dt) {
  const bool is_first = state_.clock.step == 0;
  const bool varies = std::ranges::any_of(flow_.force, &Formula::varies_in_time);
  if (flow_.force.empty() || !(is_first || varies)) return 0;
  const auto peaks_of = [&](const Field& force) {
    Point peaks{};
    for (int c = 0; double& peak : peaks)
      peak = moments_of(space_, operators_.geometry().mass, force, c++).largest;
    return peaks;
  };
  const Point answered = is_first ? Point{} : peaks_of(force_);
  double largest = 0;
  for (const double fraction : {1.0, 0.62, 0.24}) {
    if (varies) space_.sample(flow_.force, state_.clock.time + fraction * dt, spare_vector());
    largest =
        std::max(largest, std::ranges::max(peaks_of(varies ? spare_vector() : force_) - answered));
  }
  return largest * dt / operators_.geometry().least_spacing;
}

// Where walls meet, third-order extrapolation in that term is unstable once nu dt/h^2 exceeds 1.
int Solver::curl_order(int order, double dt) const {
  const double h = operators_.geometry().least_spacing;
  const bool is_stiff =
      flow_.mesh.wall_directions() >= 2 && flow_.velocity.diffusivity * dt > h * h;
  return std::min({order, flow_.time.curl_order, is_stiff ? 2 : highest_order});
}

void Solver::apply_history(const Coefficients& step, const Coefficients& guess,
                           Transport& transport) {
  History<double>& history = transport.history;
  const double density = transport.equation.density;
  updates_.ext(step, density, history, transport.load);
  updates_.bdf(step, density, operators_.geometry().mass, history, transport.load);
  launch<extrapolate>(space_.device(), space_.batches_of(history.components), space_.layout(),
                      history.components, guess.ab[0], guess.ab[1], guess.ab[2], history.q,
                      history.q1, history.q2);
  std::swap(history.q1, history.q2);
  std::swap(history.q, history.q1);
}

int Solver::solve_pressure(const Coefficients& step, const Field& acceleration) {
  operators_.pressure_source(flow_.velocity.density, acceleration, state_.pressure,
                             pressure_source_);
  velocity_.walls.subtract_flux(step.bd1 / step.dt, pressure_source_);
  // The norm of the pressure's residual is an acceleration times the root of a length.
  const auto unit = [&] {
    return unit_of(speed() * std::sqrt(std::cbrt(operators_.geometry().volume)));
  };
  return solve_to(flow_.pressure.tolerance, unit, "pressure", [&](double tolerance) {
    return pressure_solver_.solve(tolerance, pressure_source_, state_.pressure, state_.projection);
  });
}

int Solver::solve_helmholtz(const Coefficients& step, Transport& transport, const char* name) {
  const Equation& equation = transport.equation;
  History<double>& history = transport.history;
  const Helmholtz h{equation.density * equation.diffusivity, equation.density * step.bd1 / step.dt};
  operators_.subtract_helmholtz(h, history.components, history.q, transport.load);
  space_.sum_copies(transport.load, history.components);
  const auto unit = [&] {
    const bool is_velocity = &transport == &velocity_;
    return unit_of(equation.density * (is_velocity ? speed()
                                                   : transport.iteration.norm_of(
                                                         operators_.geometry().mass, history.q)));
  };
  return solve_to(equation.tolerance, unit, name, [&](double tolerance) {
    return transport.iteration.solve(h, tolerance, flow_.most_iterations, history.q,
                                     transport.load);
  });
}

double Solver::speed() {
  if (!speed_) {
    const double acceleration =
        velocity_.iteration.norm_of(operators_.geometry().mass, velocity_.iteration.image);
    speed_ = state_.last_step.dt * acceleration + velocity_.walls.largest();
  }
  return *speed_;
}

int Solver::solve_to(Tolerance wanted, const std::function<double()>& unit, const char* name,
                     const std::function<Convergence(double)>& solve) {
  constexpr double least_tolerance = 1e-140;  // a smaller residual's square could underflow
  constexpr double noticeable = 1e-8;         // of the unit
  const double tolerance =
      wanted.is_given ? wanted.value : std::max(wanted.value * unit(), least_tolerance);
  const Convergence convergence = solve(tolerance);
  if (std::isfinite(convergence.residual) && convergence.residual <= tolerance) {
    if (wanted.is_given && convergence.iterations == 0 && convergence.residual > 0 &&
        !warned_of_.contains(name) && convergence.residual > noticeable * unit()) {
      warned_of_.insert(name);
      warnings_.push_back(
          fmt::format("at step {}, solver.{}_tolerance = {} stopped the solve before it started, "
                      "with a residual "
                      "of {:.2g} where the flow's own scale is {:.2g}. That tolerance is absolute: "
                      "lower it, or "
                      "leave it out for one that follows the flow",
                      clock().step, name, tolerance, convergence.residual, unit()));
    }
    return convergence.iterations;
  }
  const std::string cause =
      std::isfinite(convergence.residual)
          ? fmt::format(
                "is still {:.3g} after {}: raise solver.{}_tolerance from {:.3g}, or "
                "solver.max_iterations; if the flow has run away,",
                convergence.residual, count_of(convergence.iterations, "iteration"), name,
                tolerance)
          : "is not finite:";
  throw SharedError(ExitStatus::run_failed,
                    fmt::format("at step {}, time {}, the {} residual {} lower {} or refine the "
                                "mesh (the CFL number is {:.3g})",
                                clock().step, clock().time, name, cause, step_key(flow_.time),
                                state_.last_step.cfl));
}

}  // namespace tercet::bdf
