#include "apps/bdf/flow/solver.h"

#include "apps/bdf/sem/algebra.h"
#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {
namespace {

State empty_state(const Flow& flow, Discretisation& shared) {
  shared.bound();  // now, since it needs room that the fields will take
  const Space& space = shared.operators.space();
  const Index stride = space.layout().stride;
  return {.clock = {.time = flow.time.begin},
          .passed = std::vector<PassedVolume>(flow.faces.size()),
          .velocity = {space.device(), space.precision(), 3, stride},
          .scalar = {space.device(), space.precision(), flow.scalar ? 1 : 0, stride},
          .pressure = space.zeros(),
          .projection = {.solutions = space.zeros(flow.pressure.projection),
                         .images = space.zeros(flow.pressure.projection)},
          .velocity_corrections = {shared.singles().space(), 3},
          .scalar_corrections = {shared.singles().space(), flow.scalar ? 1 : 0}};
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

auto is_of_type(const Flow& flow, FaceType type) {
  return [&flow, type](std::size_t face) { return flow.faces[face].type == type; };
}

}  // namespace

Solver::Solver(const Flow& flow, Discretisation& shared, Console& console)
    : flow_(flow),
      console_(console),
      operators_(shared.operators),
      space_(operators_.space()),
      state_(empty_state(flow, shared)),
      velocity_(flow.velocity, state_.velocity, state_.velocity_corrections, shared, flow.faces,
                {velocity_masks(shared.mesh, flow.faces), &Face::velocity, &Face::normal_gradient,
                 flow.velocity.density * flow.velocity.diffusivity}),
      scalar_(flow.scalar
                  ? std::make_unique<Transport>(
                        *flow.scalar, state_.scalar, state_.scalar_corrections, shared, flow.faces,
                        Transport::Conditions{scalar_masks(shared.mesh, flow.faces), &Face::scalar,
                                              &Face::scalar_flux, 1})
                  : nullptr),
      pressure_solver_(flow, shared, outflows_of(flow)),
      pressure_source_(space_.zeros()),
      wall_watch_(flow, shared.mesh, space_.world(), velocity_.walls.values),
      inflow_(space_, shared.mesh, is_of_type(flow, FaceType::velocity)),
      symmetry_(space_, shared.mesh, is_of_type(flow, FaceType::symmetry)),
      symmetry_force_(flow, space_, shared.mesh),
      outflows_(flow, space_, shared.mesh, state_.passed),
      lag_(flow, shared.mesh, operators_, state_, pressure_solver_, inflow_),
      forcing_(flow, space_, operators_.geometry()),
      filter_(operators_, flow.filter),
      layer_weights_(space_.array_of(space_.basis().weights)),
      control_(flow, shared.mesh, space_, operators_.geometry(), state_),
      tolerances_(flow, operators_.geometry(), state_, velocity_, outflows_, console),
      runaway_(flow, operators_.geometry(), state_, velocity_, scalar_.get(), console) {
  if (Hydrostatics::is_needed(flow)) hydrostatics_.emplace(flow, space_, shared.mesh);
  if (flow.mean_velocity)
    mean_velocity_.emplace(flow, *flow.mean_velocity, operators_, velocity_, pressure_solver_);
  for (Transport* transport : transports())
    space_.evaluate(transport->equation.initial, flow.time.begin, transport->history.q);
  if (flow.perturbation) perturb(*flow.perturbation);
  if (flow.time.start == Start::exact) start_from_exact_history();
  runaway_.start();
  if (space_.precision() == Precision::in_single)
    float_limits_.emplace(flow, state_, velocity_, scalar_.get(), console);
}

double Solver::bytes_per_point(const Flow& flow, Precision precision, bool is_affine) {
  const double real = precision == Precision::in_single ? sizeof(float) : sizeof(double);
  const int components = flow.scalar ? 4 : 3, equations = flow.scalar ? 2 : 1;
  // Its history, load and CG's two vectors, and the two levels that undo a step.
  const int per_component = StepControl::estimates(flow.time) ? 10 : 8;
  constexpr int weights = 1, scaling = 2;  // of each equation
  constexpr int pressure = 2, positions_and_lists = 72;
  const int fields = Geometry::components(Geometry::Use::flow, is_affine) +
                     components * per_component + equations * weights + pressure +
                     Forcing::fields(flow) + (flow.mean_velocity ? MeanVelocity::fields : 0);
  constexpr int cg_vectors = 4;
  const int singles = Geometry::components(Geometry::Use::matrices, is_affine) +
                      components * (cg_vectors + Corrections::count) +
                      equations * (weights + scaling);
  return real * fields + 4.0 * singles + positions_and_lists +
         PressureSolver::bytes_per_point(flow, real);
}

void Solver::adopt_loaded_state(bool has_sizes) {
  pressure_solver_.adopt(state_.projection);
  if (!has_sizes) runaway_.start();
}

double Solver::pressure_datum() {
  if (flow_.has_face(FaceType::outflow)) return 0;
  const Geometry& geometry = operators_.geometry();
  return moments_of(space_, geometry.mass, state_.pressure).sum / geometry.volume;
}

// A plane flow takes the noise of its lowest nodes, and none across the layer.
void Solver::perturb(const Formula& amplitude) {
  const Nodes& nodes = space_.nodes();
  const int n = nodes.basis().size(), own_points = flow_.is_plane ? n * n : nodes.points();
  space_.evaluate({amplitude}, flow_.time.begin, spare_vector());
  const std::vector<double> amplitudes = space_.download(spare_vector());
  for (int c = 0; c < (flow_.is_plane ? 2 : 3); ++c) {
    const auto seed = static_cast<std::uint64_t>(3 * flow_.seed + c);
    std::vector<double> values = space_.download(state_.velocity.q, c);
    nodes.for_each_point([&](ElementPoint at) {
      values[nodes.place(at)] += amplitudes[nodes.place(at)] *
                                 nodes.random_value({at.element, at.point % own_points}, seed);
    });
    space_.upload(values, state_.velocity.q, c);
  }
}

std::vector<Transport*> Solver::transports() {
  if (scalar_) return {&velocity_, scalar_.get()};
  return {&velocity_};
}

void Solver::start_from_exact_history() {
  const double start = state_.clock.time;
  const double dt = control_.begin_step(find_explicit_terms(start));
  state_.clock.earlier_steps = {dt, dt};
  for (const int lag : {1, 2}) {
    const auto swap_level = [&](History& history) {
      std::swap(history.q, lag == 1 ? history.q1 : history.q2);
    };
    for (Transport* transport : transports()) {
      swap_level(transport->history);
      space_.evaluate(transport->equation.exact, start - lag * dt, transport->history.q);
    }
    find_explicit_terms(start - lag * dt);
    for (Transport* transport : transports()) {
      History& history = transport->history;
      swap_level(history);
      std::swap(transport->load, lag == 1 ? history.terms1 : history.terms2);
    }
  }
}

void Solver::step() {
  // A first step of order 1 would limit a run of order 3 to order 2.
  const bool is_graded = clock().step == 0 && flow_.time.start == Start::graded &&
                         flow_.time.order == 3 && !StepControl::estimates(flow_.time);
  for (;;) {
    const double rate = find_explicit_terms(clock().time);
    const double dt = control_.begin_step(rate);
    state_.last_step = {.dt = dt, .cfl = dt * rate};
    ++state_.clock.step;
    if (is_graded) advance_in_parts(dt);
    if (is_graded || advance(dt)) break;
  }
  runaway_.widen_bounds();
  is_unchecked_ = true;
  if (clock().step % RunawayWatch::interval == 0) check();
}

void Solver::conclude() {
  check();
  if (float_limits_) float_limits_->check_ranges();
}

void Solver::check() {
  if (!std::exchange(is_unchecked_, false)) return;
  if (float_limits_) float_limits_->check();
  runaway_.check(tolerances_.noise());
  if (pressure_lag() <= 0.02) return;
  console_.note(
      wrong("pressure-lag",
            "the flow gains or loses over 2% on its way, since the step is too long for so "
            "viscous a fluid: lower time.dt, or leave it out"));
}

double Solver::pressure_lag() {
  return lag_.share(tolerances_.noise()[0], pressure_source_, spare_vector());
}

// 1/64 + 1/64 + 1/32 + ... + 1/2
void Solver::advance_in_parts(double dt) {
  advance(dt / 64);
  for (int parts = 64; parts > 1; parts /= 2) {
    find_explicit_terms(clock().time);
    advance(dt / parts);
  }
}

bool Solver::advance(double dt) {
  const auto [last_dt, older_dt] = clock().earlier_steps;
  const std::array steps{dt, last_dt, older_dt};
  const int known_levels = older_dt > 0 ? 3 : last_dt > 0 ? 2 : 1;
  const Coefficients step(std::min(flow_.time.order, known_levels), steps);
  const Coefficients terms(std::min(control_.explicit_order(), known_levels), steps);
  const double start = clock().time;
  const std::array<ForceLevel, 3> levels{{{start, terms.ab[0]},
                                          {start - last_dt, terms.ab[1]},
                                          {start - last_dt - older_dt, terms.ab[2]}}};
  state_.clock.advance(dt);
  tolerances_.begin_step();
  apply_history(step, terms, {curl_order(step.order, dt), steps}, velocity_);
  if (scalar_) apply_history(step, terms, terms, *scalar_);

  // Q = gs(load/rho - nu B curl curl ue)/Bbar, where ue is the extrapolated velocity.
  Field& vorticity = velocity_.iteration.direction;
  Field& acceleration = velocity_.iteration.image;
  operators_.averaged_curl(state_.velocity.q, vorticity);
  operators_.averaged_curl(-flow_.velocity.diffusivity, vorticity, 1 / flow_.velocity.density,
                           velocity_.load, acceleration);
  const bool is_estimated = StepControl::estimates(flow_.time);
  if (is_estimated || clock().step % RunawayWatch::interval == 0 ||
      is_finished(flow_.time, clock()))
    tolerances_.speed();  // for noise(), while the acceleration lasts

  StepRecord& record = state_.last_step;
  velocity_.walls.write_into(state_.velocity.q, clock().time);
  wall_watch_.check({&clock().time, 1}, console_);
  record.pressure_iterations = solve_pressure(
      step, std::span(levels).first(static_cast<std::size_t>(terms.order)), acceleration);
  state_.iteration_tally[0] += record.pressure_iterations;
  ++state_.iteration_tally[1];
  operators_.subtract_gradient(state_.pressure, velocity_.load);
  record.velocity_iterations = solve_helmholtz(step, velocity_);
  if (mean_velocity_) state_.driving_force = mean_velocity_->restore(state_.pressure);
  if (scalar_) {
    scalar_->walls.write_into(state_.scalar.q, clock().time);
    record.scalar_iterations = solve_helmholtz(step, *scalar_);
  }
  if (flow_.is_plane) flatten();
  for (History* history : state_.histories()) filter_.apply(history->q, history->components);
  filter_.apply(state_.pressure, 1);
  if (is_estimated && !control_.accepts_step(terms, tolerances_.noise(), pressure_lag()))
    return false;
  outflows_.add_passed(dt, state_.velocity.q, operators_.geometry().volume, console_);
  return true;
}

void Solver::flatten() {
  const auto flatten_field = [&](Field& field, int components) {
    launch<average_across_layer>(space_.device(), space_.groups_of(components), space_.layout(),
                                 space_.basis().size(), components, layer_weights_, field);
  };
  for (History* history : state_.histories()) flatten_field(history->q, history->components);
  flatten_field(state_.pressure, 1);
}

double Solver::find_explicit_terms(double time) {
  Field none;
  const double rate = operators_.convect(flow_.dealias, state_.velocity.q, state_.scalar.q,
                                         velocity_.load, scalar_ ? scalar_->load : none);
  outflows_.steady_entering_flow(operators_.geometry(), state_.velocity.q, velocity_.load);
  forcing_.add_to(time, state_.scalar.q, velocity_.load);
  for (Transport* transport : transports())
    filter_.relax(transport->history.q, transport->history.components, transport->load);
  return rate;
}

// Where walls meet, third-order extrapolation in the pressure's curl-curl term is unstable once nu
// dt/h^2 exceeds 1. With an outflow, so is the second once viscosity crosses the channel in a step,
// which is taken to be no thinner than a mean element.
int Solver::curl_order(int order, double dt) const {
  if (flow_.has_face(FaceType::outflow) && lag_.crosses_elements(dt)) order = 1;
  const double h = operators_.geometry().least_spacing;
  const bool is_stiff = flow_.velocity.diffusivity * dt > h * h && may_have_corners(flow_);
  return std::min({order, flow_.time.curl_order, is_stiff ? 2 : highest_order});
}

void Solver::apply_history(const Coefficients& step, const Coefficients& terms,
                           const Coefficients& guess, Transport& transport) {
  History& history = transport.history;
  advance_levels(space_.device(), space_.groups_of(history.components), space_.layout(),
                 history_step(step, terms, guess, transport.equation.density),
                 operators_.geometry().mass, history, transport.load);
  std::swap(history.terms1, history.terms2);
  std::swap(history.q1, history.q2);
  std::swap(history.q, history.q1);
}

// The scalar is still the extrapolated one.
int Solver::solve_pressure(const Coefficients& step, std::span<const ForceLevel> levels,
                           const Field& acceleration) {
  outflows_.impose(clock().time, state_.velocity.q, state_.velocity.q1, state_.pressure);
  if (hydrostatics_) hydrostatics_->add_to(state_.pressure, levels, state_.scalar.q);
  operators_.pressure_source(flow_.velocity.density, acceleration, state_.pressure,
                             pressure_source_);
  inflow_.subtract(step.bd1 / step.dt, state_.velocity.q, pressure_source_);
  symmetry_.subtract(1, acceleration, pressure_source_);
  symmetry_force_.add_to(pressure_source_, levels, state_.scalar.q);
  return tolerances_.solve_pressure([&](double tolerance) {
    return pressure_solver_.solve(tolerance, pressure_source_, state_.pressure, &state_.projection);
  });
}

int Solver::solve_helmholtz(const Coefficients& step, Transport& transport) {
  const Equation& equation = transport.equation;
  History& history = transport.history;
  transport.system.h = {equation.density * equation.diffusivity, step.inertia(equation.density)};
  return tolerances_.solve(transport, [&](double tolerance) {
    transport.solver.guess(tolerance, transport.corrections, history.q);
    operators_.subtract_helmholtz(transport.system.h, history.components, history.q,
                                  transport.load);
    transport.fluxes.add_to(transport.load, clock().time);
    transport.assemble_load();
    return transport.solver.solve(tolerance, flow_.most_iterations, history.q, transport.load,
                                  &transport.corrections);
  });
}

}  // namespace tercet::bdf
