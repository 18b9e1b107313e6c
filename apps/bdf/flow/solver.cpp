#include "apps/bdf/flow/solver.h"

#include <fmt/format.h>

#include <numbers>

#include "apps/bdf/flow/step_size.h"
#include "apps/bdf/sem/algebra.h"
#include "common/base/text.h"
#include "common/device/launch.h"
#include "modules/bdf_history.h"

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

std::vector<bool> outflows_of(const Flow& flow) {
  std::vector<bool> outflows;
  outflows.reserve(flow.faces.size());
  for (const Face& face : flow.faces) outflows.push_back(face.type == FaceType::outflow);
  return outflows;
}

// Whether a face with a given velocity may meet another. Only a plain box can tell that none does.
bool may_have_corners(const Flow& flow) {
  if (!flow.has_face(FaceType::wall) && !flow.has_face(FaceType::velocity)) return false;
  return !flow.mesh.is_plain_box() || std::ranges::count(flow.mesh.box.sides, "") < 4;
}

}  // namespace

Solver::Solver(const Flow& flow, Discretisation& shared)
    : flow_(flow),
      operators_(shared.operators),
      space_(operators_.space()),
      state_(empty_state(flow, space_)),
      velocity_(flow.velocity, state_.velocity, shared, flow.faces,
                {velocity_masks(shared.mesh, flow.faces), &Face::velocity, &Face::normal_gradient,
                 flow.velocity.density * flow.velocity.diffusivity}),
      pressure_solver_(flow, shared, outflows_of(flow)),
      pressure_source_(space_.zeros()),
      watch_(flow, shared.mesh, space_.world(), velocity_.walls.values),
      inflow_(space_, shared.mesh, flow.faces, FaceType::velocity),
      symmetry_(space_, shared.mesh, flow.faces, FaceType::symmetry),
      outflow_(space_, shared.mesh, flow.faces, flow.velocity.density),
      forcing_(flow, space_, operators_.geometry()),
      filter_(space_, operators_.geometry(), flow.filter) {
  if (flow.scalar) {
    scalar_.emplace(*flow.scalar, state_.scalar, shared, flow.faces,
                    Transport::Conditions{scalar_masks(shared.mesh, flow.faces), &Face::scalar,
                                          &Face::scalar_flux, 1});
  }
  if (flow.mean_velocity)
    mean_velocity_.emplace(flow, *flow.mean_velocity, operators_, velocity_, pressure_solver_);
  for (Transport* transport : transports())
    space_.evaluate(transport->equation.initial, flow.time.begin, transport->history.q);
  if (flow.perturbation) perturb(*flow.perturbation);
  if (!flow.mesh.names_faces) {  // named faces first set their values in the first step
    for (Transport* transport : transports())
      transport->walls.write_into(transport->history.q, flow.time.begin);
    watch_.add_to_balance(flow.time.begin);
  }
  if (flow.time.exact_history) start_from_exact_history();
}

double Solver::bytes_per_point(const Flow& flow) {
  constexpr int per_component = 8;  // its history, load, and CG's two vectors
  constexpr int per_equation = 2;   // its weights and diagonal
  constexpr int pressure = 2, positions_and_lists = 8;
  const int fields = Geometry::components + (3 * per_component + per_equation) + pressure +
                     (flow.scalar ? per_component + per_equation : 0) +
                     static_cast<int>(flow.force.size()) +
                     (flow.mean_velocity ? MeanVelocity::fields : 0);
  return 8.0 * (fields + positions_and_lists) + PressureSolver::bytes_per_point(flow);
}

double Solver::pressure_datum() {
  if (flow_.has_face(FaceType::outflow)) return 0;
  const Geometry& geometry = operators_.geometry();
  return moments_of(space_, geometry.mass, state_.pressure).sum / geometry.volume;
}

void Solver::perturb(const Perturbation& perturbation) {
  const Nodes& nodes = space_.nodes();
  space_.evaluate({perturbation.amplitude}, flow_.time.begin, spare_vector());
  const std::vector<double> amplitudes = space_.download(spare_vector());
  for (int c = 0; c < 3; ++c) {
    const auto seed = static_cast<std::uint64_t>(3 * perturbation.seed + c);
    std::vector<double> values = space_.download(state_.velocity.q, c);
    nodes.for_each_point([&](ElementPoint at) {
      values[nodes.place(at)] += amplitudes[nodes.place(at)] * nodes.random_value(at, seed);
    });
    space_.upload(values, state_.velocity.q, c);
  }
}

std::vector<Transport*> Solver::transports() {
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
      space_.evaluate(transport->equation.exact, start - lag * dt, transport->history.q);
    }
    find_explicit_terms(start - lag * dt);
    for (Transport* transport : transports()) {
      History<double>& history = transport->history;
      swap_level(history);
      std::swap(transport->load, lag == 1 ? history.terms1 : history.terms2);
    }
  }
}

void Solver::step(Console* console) {
  console_ = console;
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

  velocity_.walls.write_into(state_.velocity.q, clock.time);
  watch_.add_to_balance(clock.time);
  if (const auto fault = watch_.warning();
      fault && console_ != nullptr && warned_of_.insert("walls").second)
    console_->note(wrong("net-inflow", *fault));
  state_.last_step.pressure_iterations = solve_pressure(step, acceleration);
  state_.iteration_tally[0] += state_.last_step.pressure_iterations;
  ++state_.iteration_tally[1];
  operators_.subtract_gradient(state_.pressure, velocity_.load);
  state_.last_step.velocity_iterations = solve_helmholtz(step, velocity_, "velocity");
  pressure_solver_.finish(state_.projection);
  if (mean_velocity_) state_.driving_force = mean_velocity_->restore(state_.pressure);

  if (scalar_) {
    Transport& scalar = *scalar_;
    apply_history(step, step, scalar);
    scalar.walls.write_into(state_.scalar.q, clock.time);
    state_.last_step.scalar_iterations = solve_helmholtz(step, scalar, "scalar");
    filter_.apply(state_.scalar.q, 1);
  }
  filter_.apply(state_.velocity.q, 3);
  filter_.apply(state_.pressure, 1);
}

double Solver::find_explicit_terms(double time) {
  Field none;
  const double rate = operators_.convect(flow_.dealias, state_.velocity.q, state_.scalar.q,
                                         velocity_.load, scalar_ ? scalar_->load : none);
  forcing_.add_to(time, state_.scalar.q, velocity_.load);
  for (Transport* transport : transports())
    filter_.relax(transport->history.q, transport->history.components, transport->load);
  return rate;
}

// A flow too slow to limit the step says nothing of what is to come, so the walls and the force are
// then watched all through the step. The golden ratio keeps those times out of step with any
// period.
double Solver::choose_step(double rate) {
  const Clock& clock = state_.clock;
  if (!flow_.time.dt) rate = std::max(rate, buoyancy_frequency());
  return next_step_size(flow_.time, clock, rate, [&](double dt) {
    constexpr int instants = 16;
    const bool walls_change =
        velocity_.walls.values.varies_in_time() || !velocity_.walls.is_placed();
    const auto wall_rate = [&](double time) { return walls_change ? watch_.rate_at(time) : 0; };
    double coming = wall_rate(clock.time_after(dt));
    if (clock.step > 0 && dt * rate >= 0.5 * flow_.time.cfl) return coming;
    for (int k = 1; k <= instants; ++k) {
      coming = std::max(coming, wall_rate(clock.time + dt * std::fmod(k * std::numbers::phi, 1)));
    }
    return std::max(coming, rate_from_forces(dt));
  });
}

// After the first step only the forces' growth counts, since the velocity already reflects the
// rest.
double Solver::rate_from_forces(double dt) {
  const double now = clock().time, spacing = operators_.geometry().least_spacing;
  const bool is_first = clock().step == 0;
  const auto growth_of = [&](const std::function<double(double)>& size_at) {
    const double answered = is_first ? 0 : size_at(now);
    double growth = 0;
    for (const double fraction : Forcing::step_fractions)
      growth = std::max(growth, size_at(now + fraction * dt) - answered);
    return growth;
  };
  double acceleration = forcing_.coming_acceleration(now, dt, is_first, spare_vector()) +
                        growth_of([&](double time) { return outflow_acceleration(time); });
  if (flow_.buoyancy && scalar_) {
    Transport& scalar = *scalar_;
    const double flux =
        growth_of([&](double time) { return scalar.fluxes.values.largest_at(time); });
    const double given =
        growth_of([&](double time) { return scalar.walls.values.largest_at(time); });
    acceleration +=
        norm(*flow_.buoyancy) * (given + flux * dt / (scalar.equation.density * spacing));
  }
  return (acceleration * dt + (is_first ? norm(flow_.mean_velocity.value_or(Point{})) : 0)) /
         spacing;
}

// No gradient is steeper than the scalar's whole spread over the least spacing.
double Solver::buoyancy_frequency() {
  if (!flow_.buoyancy) return 0;
  const Geometry& geometry = operators_.geometry();
  const double mean = moments_of(space_, geometry.mass, state_.scalar.q).sum / geometry.volume;
  const double spread = moments_of(space_, geometry.mass, state_.scalar.q, 0, {}, mean).largest;
  return std::sqrt(norm(*flow_.buoyancy) * spread / geometry.least_spacing);
}

double Solver::outflow_acceleration(double time) {
  if (!flow_.has_face(FaceType::outflow)) return 0;
  return outflow_.range_at(time) / (flow_.velocity.density * mesh_length());
}

// Where walls meet, third-order extrapolation in the pressure's curl-curl term is unstable once nu
// dt/h^2 exceeds 1.
int Solver::curl_order(int order, double dt) const {
  const double h = operators_.geometry().least_spacing;
  const bool is_stiff = flow_.velocity.diffusivity * dt > h * h && may_have_corners(flow_);
  return std::min({order, flow_.time.curl_order, is_stiff ? 2 : highest_order});
}

void Solver::apply_history(const Coefficients& step, const Coefficients& guess,
                           Transport& transport) {
  History<double>& history = transport.history;
  const double density = transport.equation.density;
  const auto levels = [](const std::array<double, 3>& c) { return Levels{c[0], c[1], c[2]}; };
  const HistoryStep factors{levels(step.ab), levels(step.lags), levels(guess.ab), density,
                            density / step.dt};
  launch<advance_history>(space_.device(), space_.groups_of(history.components), space_.layout(),
                          history.components, step.order, factors, operators_.geometry().mass,
                          history.q, history.q1, history.terms1, history.q2, history.terms2,
                          transport.load);
  std::swap(history.terms1, history.terms2);
  std::swap(history.q1, history.q2);
  std::swap(history.q, history.q1);
}

int Solver::solve_pressure(const Coefficients& step, const Field& acceleration) {
  outflow_.impose(clock().time, state_.velocity.q, state_.velocity.q1, state_.pressure);
  operators_.pressure_source(flow_.velocity.density, acceleration, state_.pressure,
                             pressure_source_);
  inflow_.subtract(step.bd1 / step.dt, state_.velocity.q, pressure_source_);
  symmetry_.subtract(1, acceleration, pressure_source_);
  // The norm of the pressure's residual is an acceleration times the root of a length.
  const auto unit = [&] { return unit_of(speed() * std::sqrt(mesh_length())); };
  return solve_to(flow_.pressure.tolerance, unit, "pressure", [&](double tolerance) {
    return pressure_solver_.solve(tolerance, pressure_source_, state_.pressure, state_.projection);
  });
}

int Solver::solve_helmholtz(const Coefficients& step, Transport& transport, const char* name) {
  const Equation& equation = transport.equation;
  History<double>& history = transport.history;
  transport.system.h = {equation.density * equation.diffusivity,
                        equation.density * step.bd1 / step.dt};
  operators_.subtract_helmholtz(transport.system.h, history.components, history.q, transport.load);
  transport.fluxes.add_to(transport.load, clock().time);
  transport.assemble_load();
  const auto unit = [&] {
    return unit_of(equation.density *
                   (&transport == &velocity_ ? speed() : scalar_size(transport)));
  };
  return solve_to(equation.tolerance, unit, name, [&](double tolerance) {
    return transport.iteration.solve(tolerance, flow_.most_iterations, history.q, transport.load);
  });
}

double Solver::speed() {
  if (!speed_) {
    const double acceleration =
        velocity_.iteration.norm_of(operators_.geometry().mass, velocity_.iteration.image);
    speed_ = state_.last_step.dt * (acceleration + outflow_acceleration(clock().time)) +
             velocity_.walls.values.largest_at(clock().time) + gain_from_fluxes(velocity_) +
             norm(flow_.mean_velocity.value_or(Point{}));
  }
  return *speed_;
}

double Solver::scalar_size(Transport& scalar) {
  return scalar.iteration.norm_of(operators_.geometry().mass, scalar.history.q) +
         gain_from_fluxes(scalar);
}

double Solver::gain_from_fluxes(Transport& transport) const {
  const double flux = transport.flux_factor * transport.fluxes.values.largest_at(clock().time);
  return state_.last_step.dt * flux / (transport.equation.density * mesh_length());
}

int Solver::solve_to(Tolerance wanted, const std::function<double()>& unit, const char* name,
                     const std::function<Convergence(double)>& solve) {
  constexpr double least_tolerance = 1e-140;  // a smaller residual's square could underflow
  constexpr double noticeable = 1e-8, harmful = 1e-4;  // of the unit
  const double tolerance =
      wanted.is_given ? wanted.value : std::max(wanted.value * unit(), least_tolerance);
  const Convergence convergence = solve(tolerance);
  if (std::isfinite(convergence.residual) && convergence.residual <= tolerance) {
    const bool has_not_started =
        wanted.is_given && convergence.iterations == 0 && convergence.residual > 0;
    const double share = has_not_started && console_ != nullptr ? convergence.residual / unit() : 0;
    if (share > noticeable &&
        warned_of_.insert(fmt::format("{} {}", name, share > harmful)).second) {
      console_->note(wrong_if(
          share > harmful, "loose-tolerance",
          fmt::format("at step {}, solver.{}_tolerance = {} stopped the solve before it started, "
                      "with a residual "
                      "of {:.2g} where the flow's own scale is {:.2g}. That tolerance is absolute: "
                      "lower it, or "
                      "leave it out for one that follows the flow",
                      clock().step, name, tolerance, convergence.residual, unit())));
    }
    return convergence.iterations;
  }
  const bool has_smoother =
      std::string_view(name) == "pressure" && flow_.pressure.method == PressureMethod::multigrid;
  const std::string cause =
      std::isfinite(convergence.residual)
          ? fmt::format(
                "is still {:.3g} after {}: raise solver.{}_tolerance from {:.3g}, or "
                "solver.max_iterations{}; if the flow has run away,",
                convergence.residual, count_of(convergence.iterations, "iteration"), name,
                tolerance, has_smoother ? ", or on very flat elements solver.smoothing" : "")
          : "is not finite:";
  throw Breakdown(fmt::format(
      "at step {}, time {}, the {} residual {} lower {} or refine the "
      "mesh (the CFL number is {:.3g})",
      clock().step, clock().time, name, cause, step_key(flow_.time), state_.last_step.cfl));
}

}  // namespace tercet::bdf
