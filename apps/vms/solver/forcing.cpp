#include "apps/vms/solver/forcing.h"

#include <numbers>

#include "apps/vms/setup/records.h"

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

Forcing::Forcing(const Sample& sample, Stepper& stepper, int member, Device& device,
                 const Communicator& world)
    : problem_(sample.config.problem),
      domain_(*sample.domain),
      scales_(sample.scales),
      stepper_(stepper),
      member_(member),
      world_(world),
      term_vectors_(domain_.boundary.terms().vectors),
      formulas_vary_(formulas_vary(problem_)) {
  stepper.set_fluid(member, problem_.fluid.viscosity, scales_.sound_speed);
  Stepper::write(stepper.arrays().state, member, domain_.initial_state);
  Stepper::write(stepper.arrays().term_vectors, member, term_vectors_);
  world.together([&] {
    set_force(0);
    for (const InletShapes& shapes : domain_.boundary.womersley_inlets())
      inlets_.emplace_back(problem_, shapes, stepper, member, device);
  });
}

void Forcing::start_absorbers(Device& device) {
  for (std::size_t face = 0; face < problem_.faces.size(); ++face) {
    if (problem_.faces[face].absorbing)
      absorbers_.emplace_back(domain_, face, stepper_, member_, device, world_);
  }
}

std::vector<double> Forcing::mean_outflows() const {
  std::vector<double> values(problem_.faces.size(), NAN);
  for (const Absorber& absorber : absorbers_) values[absorber.face()] = absorber.mean_outflow();
  return values;
}

void Forcing::restore(std::span<const double> mean_outflows) {
  const bool is_known = mean_outflows.size() == problem_.faces.size();
  for (Absorber& absorber : absorbers_)
    absorber.set_mean_outflow(is_known ? mean_outflows[absorber.face()] : NAN);
}

void Forcing::set_force(double time) {
  if (!problem_.fluid.force) return;
  std::vector<double> records(4 * domain_.part.node_count());
  for (std::size_t node = 0; node < domain_.part.node_count(); ++node) {
    set_point(records, 4 * node, -1 * (*problem_.fluid.force)(domain_.part.positions[node], time));
  }
  stepper_.set_force(member_, records);
}

// Forces and outlet pressures act in the middle of the step, and velocities at its end.
void Forcing::apply(double dt, double end_time) {
  const double middle = end_time - 0.5 * dt;
  std::vector<double> records(FACE_SIZE * problem_.faces.size());
  const auto evaluate = [&] {
    for (std::size_t k = 0; k < problem_.faces.size(); ++k) {
      const Face& face = problem_.faces[k];
      double* const record = &records[FACE_SIZE * k];
      if (face.is_outlet()) {
        record[FACE_KIND] = FACE_IS_OUTLET;
        record[FACE_VALUE] = record[FACE_PRESSURE] =
            face.pressure({}, middle) / problem_.fluid.density;
        record[FACE_BACKFLOW] = face.backflow ? 0.5 : 0;
      } else if (face.type == FaceType::slip) {
        record[FACE_KIND] = FACE_IS_SLIP;
      } else {
        const bool is_scaled = face.type == FaceType::inflow && face.profile != Profile::womersley;
        record[FACE_VALUE] =
            ramp_factor(end_time, scales_.ramp) * (is_scaled ? face.inflow_at(end_time) : 1);
      }
    }
    if (force_varies(problem_)) set_force(middle);
    if (domain_.boundary.velocities_vary()) {
      domain_.boundary.update_velocities(term_vectors_, end_time);
      Stepper::write(stepper_.arrays().term_vectors, member_, term_vectors_);
    }
    for (WomersleyInlet& inlet : inlets_) inlet.apply(end_time);
  };
  formulas_vary_ ? world_.together(evaluate) : evaluate();  // only a formula can fail

  if (records != face_records_) {
    face_records_ = std::move(records);
    Stepper::write(stepper_.arrays().faces, member_, face_records_);
  }
  for (Absorber& absorber : absorbers_)
    absorber.apply(dt, face_records_[FACE_SIZE * absorber.face() + FACE_VALUE], scales_);
}

}  // namespace tercet::vms
