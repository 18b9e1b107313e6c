#include "apps/bdf/flow/pressure_lag.h"

#include "apps/bdf/sem/algebra.h"

namespace tercet::bdf {

PressureLag::PressureLag(const Flow& flow, const RankMesh& mesh, Operators& operators,
                         const State& state, PressureSolver& solver, const NormalFlux& inflow)
    : flow_(flow),
      operators_(operators),
      state_(state),
      solver_(solver),
      inflow_(inflow),
      through_(operators.space(), mesh, [&](std::size_t k) {
        return flow.faces[k].type == FaceType::outflow || flow.faces[k].type == FaceType::velocity;
      }) {}

bool PressureLag::crosses_spacings(double dt) const {
  const double h = operators_.geometry().least_spacing;
  return flow_.velocity.diffusivity * dt > 100 * h * h;
}

bool PressureLag::crosses_elements(double dt) const {
  const double side = operators_.geometry().mean_side;
  return crosses_spacings(dt) && flow_.velocity.diffusivity * dt > 0.3 * side * side;
}

// The imbalance costs next to nothing, so it also serves thin boundary layers. The potential costs
// a solve.
double PressureLag::share(double noise, Field& source, Field& spare) {
  const double dt = state_.last_step.dt, given = state_.given_sizes[0];
  const double speed = std::max(state_.sizes[0], given);
  const double negligible = given > 0 || speed > noise ? 1e-5 * speed : noise;
  if (flow_.has_face(FaceType::outflow)) {
    const double length = std::cbrt(operators_.geometry().volume);
    return crosses_spacings(dt) ? imbalance(negligible * length * length) : 0;
  }
  if (!crosses_elements(dt) || speed == 0) return 0;
  return std::max(potential_speed(negligible, source, spare) - negligible, 0.0) / speed;
}

double PressureLag::imbalance(double negligible) {
  const std::vector<double> flows = through_.totals(state_.velocity.q);
  double passed = 0;
  for (const PassedVolume& face : state_.passed) passed += face.gross;
  const double excess = std::abs(flows[0]) - negligible;
  const double duration = state_.clock.time - flow_.time.begin;
  return excess > 0 ? excess / std::max(flows[1] / 2, passed / duration) : 0;
}

// The pressure's equation, with u for the acceleration, gives rho phi. A divergence that changes
// from node to node, as at a corner, is the mesh's error, which no step cures. It explains a speed
// of up to its size times their spacing.
double PressureLag::potential_speed(double negligible, Field& source, Field& phi) {
  const Geometry& geometry = operators_.geometry();
  const double density = flow_.velocity.density;
  clear_field(operators_.space(), phi);
  operators_.pressure_source(density, state_.velocity.q, phi, source);
  inflow_.subtract(1, state_.velocity.q, source);
  const double tolerance = 0.1 * negligible * std::sqrt(geometry.least_spacing);
  solver_.solve(tolerance, source, phi);
  const double energy = std::max(solver_.energy_of(phi, source), 0.0) / density;
  const double divergence = moments_of(operators_.space(), geometry.inverse_mass, source).squares;
  const double spacing = geometry.mean_side / flow_.mesh.degree;
  return (std::sqrt(energy) - spacing * std::sqrt(divergence)) / std::sqrt(geometry.volume);
}

}  // namespace tercet::bdf
