#include "apps/vms/solver/forcing.h"

#include <numbers>

#include "apps/vms/setup/records.h"

namespace tercet::vms {
namespace {

// At one node of a face. Up to this cell Reynolds number, viscosity alone keeps an inflow stable.
double viscous_inflow(const Problem& problem, const Surface& surface) {
  constexpr double reynolds = 40;
  return reynolds * problem.fluid.viscosity *
         std::sqrt(2 * surface.area / static_cast<double>(surface.triangle_count));
}

double ramp_factor(double time, double ramp) {
  return time < ramp ? 0.5 * (1 - std::cos(std::numbers::pi * time / ramp)) : 1;
}

}  // namespace

Forcing::Forcing(const Sample& sample, Stepper& stepper, int member, Device& device,
                 const Communicator& world)
    : is_inlet(sample.config.problem.faces.size()),
      problem_(sample.config.problem),
      domain_(*sample.domain),
      local_force_(problem_.fluid.local_force()),
      ramp_(sample.scales.ramp),
      stepper_(stepper),
      member_(member),
      world_(world),
      term_vectors_(domain_.boundary.terms().vectors),
      formulas_vary_(problem_.varies_in_time()) {
  stepper.set_fluid(member, problem_.fluid.viscosity, sample.scales.sound_speed);
  Stepper::write(stepper.states, member, domain_.initial_state);
  Stepper::write(stepper.term_vectors, member, term_vectors_);
  world.together([&] {
    set_force(0);
    for (const InletShapes& shapes : domain_.boundary.womersley_inlets())
      inlets_.emplace_back(problem_, shapes, stepper, member, device);
  });
}

void Forcing::set_force(double time) {
  if (!local_force_) return;
  std::vector<double> records(4 * domain_.part.node_count());
  for (std::size_t node = 0; node < domain_.part.node_count(); ++node) {
    set_point(records, 4 * node, (*local_force_)(domain_.part.positions[node], time));
  }
  stepper_.set_force(member_, records);
}

// Forces and outlet pressures act in the middle of the step, and velocities at its end.
void Forcing::apply(double dt, double end_time) {
  const double middle = end_time - 0.5 * dt;
  std::vector<double> records(FACE_SIZE * problem_.faces.size());
  const auto evaluate = [&] {
    const Point gravity = problem_.fluid.gravity(middle);
    for (std::size_t k = 0; k < problem_.faces.size(); ++k) {
      const Face& face = problem_.faces[k];
      double* const record = &records[FACE_SIZE * k];
      if (face.is_outlet()) {
        record[FACE_KIND] = FACE_IS_OUTLET;
        record[FACE_PRESSURE] = face.pressure({}, middle) / problem_.fluid.density;
        record[FACE_HYDROSTATIC] = dot(gravity, domain_.boundary.surfaces()[k].centre);
        record[FACE_BACKFLOW] = face.backflow ? 0.5 : 0;
        record[FACE_SPARED] =
            is_inlet[k] != 0 ? HUGE_VAL : viscous_inflow(problem_, domain_.boundary.surfaces()[k]);
      } else if (face.type == FaceType::slip) {
        record[FACE_KIND] = FACE_IS_SLIP;
      } else {
        const bool is_scaled = face.type == FaceType::inflow && face.profile != Profile::womersley;
        record[FACE_VALUE] =
            ramp_factor(end_time, ramp_) * (is_scaled ? face.inflow_at(end_time) : 1);
      }
    }
    if (local_force_ && local_force_->varies_in_time()) set_force(middle);
    if (domain_.boundary.velocities_vary()) {
      domain_.boundary.update_velocities(term_vectors_, end_time);
      Stepper::write(stepper_.term_vectors, member_, term_vectors_);
    }
    for (WomersleyInlet& inlet : inlets_) inlet.apply(end_time);
  };
  formulas_vary_ ? world_.together(evaluate) : evaluate();  // only a formula can fail

  if (records != face_records_) {
    face_records_ = std::move(records);
    Stepper::write(stepper_.faces, member_, face_records_);
  }
}

}  // namespace tercet::vms
