#include "apps/vms/solver.h"

#include <fmt/core.h>

#include <numbers>

#include "apps/vms/records.h"

namespace tercet::vms {
namespace {

bool force_varies(const Problem& problem) {
  return problem.fluid.force && problem.fluid.force->varies_in_time();
}

bool formulas_vary(const Problem& problem) {
  return force_varies(problem) || std::ranges::any_of(problem.faces, [](const Face& face) {
           return face.velocity.varies_in_time() || face.flow_rate.varies_in_time() ||
                  face.pressure.varies_in_time();
         });
}

double ramp_factor(double time, double ramp) {
  return time < ramp ? 0.5 * (1 - std::cos(std::numbers::pi * time / ramp)) : 1;
}

}  // namespace

Solver::Solver(const Config& config, const Domain& domain, const Scales& scales, Device& device,
               const Communicator& world)
    : problem_(config.problem),
      domain_(domain),
      scales_(scales),
      world_(world),
      stepper_(domain.part, domain.boundary.terms(), problem_.faces.size(), device, world),
      schedule_(choose_schedule(config, scales, stepper_.eigenvalue_bound())),
      term_vectors_(domain.boundary.terms().vectors),
      formulas_vary_(formulas_vary(problem_)) {
  Arrays& arrays = stepper_.arrays();
  arrays.state.write(domain.initial_state);
  if (problem_.fluid.force) {
    arrays.minus_force = Buffer<double>(device, arrays.state.size());
    world.together([&] { set_force(0); });
  }
  // Steps of no length. The first imposes the boundary, the second makes step -1 equal to step 0,
  // and the third finds pi.
  set_inputs(0, 0);
  stepper_.node_pass(0);
  stepper_.node_pass(0);
  stepper_.element_pass(coefficients(0));
  largest_speed_ = stepper_.node_pass(0);
  for (std::size_t face = 0; face < problem_.faces.size(); ++face) {
    if (problem_.faces[face].absorbing) add_absorber(face, device);
  }
}

void Solver::step() {
  const double dt = schedule_.dt;
  set_inputs(dt, static_cast<double>(step_ + 1) * dt);
  stepper_.element_pass(coefficients(dt));
  largest_speed_ = stepper_.node_pass(dt);
  ++step_;
  if (largest_speed_ > 100 * std::max(scales_.sound_speed, scales_.speed)) report_divergence();
}

void Solver::add_absorber(std::size_t face, Device& device) {
  std::vector<int> nodes;
  std::vector<double> weights;
  for (const SurfaceNode& at : domain_.boundary.surfaces()[face].nodes) {
    if (!domain_.part.owned[static_cast<std::size_t>(at.node)]) continue;
    nodes.push_back(at.node);
    weights.insert(weights.end(), {at.normal[0], at.normal[1], at.normal[2], 0});
  }
  Absorber& absorber = absorbers_.emplace_back(Absorber{face, {device, world_, nodes, weights}});
  absorber.mean_outflow = absorber.outflow.of(stepper_.arrays().state);
}

void Solver::set_force(double time) {
  if (!problem_.fluid.force) return;
  std::vector<double> records(4 * domain_.part.node_count());
  for (std::size_t node = 0; node < domain_.part.node_count(); ++node) {
    set_point(records, 4 * node, -1 * (*problem_.fluid.force)(domain_.part.positions[node], time));
  }
  stepper_.arrays().minus_force.write(records);
}

// Forces and outlet pressures act in the middle of the step, and velocities at its end.
void Solver::set_inputs(double dt, double end_time) {
  const double middle = end_time - 0.5 * dt;
  std::vector<double> records(FACE_SIZE * problem_.faces.size());
  const auto evaluate = [&] {
    for (std::size_t k = 0; k < problem_.faces.size(); ++k) {
      const Face& face = problem_.faces[k];
      double* const record = &records[FACE_SIZE * k];
      if (face.type == FaceType::outflow) {
        record[FACE_IS_OUTLET] = 1;
        record[FACE_VALUE] = face.pressure({}, middle) / problem_.fluid.density;
        record[FACE_BACKFLOW] = face.backflow ? 0.5 : 0;
      } else {
        record[FACE_VALUE] = ramp_factor(end_time, scales_.ramp) *
                             (face.type == FaceType::inflow ? face.inflow_at(end_time) : 1);
      }
    }
    if (force_varies(problem_)) set_force(middle);
    if (domain_.boundary.velocities_vary()) {
      domain_.boundary.update_velocities(term_vectors_, end_time);
      stepper_.arrays().term_vectors.write(term_vectors_);
    }
  };
  formulas_vary_ ? world_.together(evaluate) : evaluate();  // only a formula can fail

  const double c = scales_.sound_speed;
  for (auto& [face, outflow, mean_outflow] : absorbers_) {
    const double excess = outflow.of(stepper_.arrays().state) - mean_outflow;
    records[FACE_SIZE * face + FACE_VALUE] += c * excess / domain_.boundary.surfaces()[face].area;
    mean_outflow += dt * c / (3 * scales_.length) * excess;
  }
  if (records == face_records_) return;
  face_records_ = std::move(records);
  stepper_.arrays().faces.write(face_records_);
}

Coefficients Solver::coefficients(double dt) const {
  return {problem_.fluid.viscosity, scales_.sound_speed * scales_.sound_speed, dt};
}

// Names the fastest node, and of equals the one with the lowest number.
void Solver::report_divergence() const {
  const TetPart& part = domain_.part;
  const std::vector<double> state = stepper_.arrays().state.to_vector();
  using Worst = std::array<double, 5>;  // speed, minus the node's number, position
  Worst worst{-1};
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    const double speed = norm(point_at(state, STATE_SIZE * node));
    const auto [x, y, z] = static_cast<std::array<double, 3>>(part.positions[node]);
    const bool finite = std::isfinite(speed + state[STATE_SIZE * node + 3]);
    worst = std::max(
        worst, {finite ? speed : INFINITY, -static_cast<double>(part.node_numbers[node]), x, y, z});
  }
  const std::vector<double> all = world_.gather(worst);
  for (std::size_t k = 0; k < all.size(); k += worst.size()) {
    worst = std::max(worst, {all[k], all[k + 1], all[k + 2], all[k + 3], all[k + 4]});
  }
  throw SharedError(
      ExitStatus::run_failed,
      fmt::format(
          "the flow diverged at step {}, t = {:.6g}: the speed is {:.3g} at node {}, {}. Lower "
          "{} (the CFL number is {:.3g}), raise fluid.reference_speed ({:.3g}) and "
          "fluid.sound_speed ({:.3g}), or refine the mesh there",
          step_, time(), worst[0], static_cast<Index>(-worst[1]), to_text(point_at(worst, 2)),
          problem_.time.dt ? "time.dt" : "time.cfl", schedule_.cfl, scales_.speed,
          scales_.sound_speed));
}

}  // namespace tercet::vms
