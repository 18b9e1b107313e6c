#include "apps/vms/solver/womersley_inlet.h"

#include "common/device/launch.h"
#include "modules/vms_openings.h"

namespace tercet::vms {

WomersleyInlet::WomersleyInlet(const Problem& problem, const InletShapes& shapes, Stepper& stepper,
                               int member, Device& device)
    : face_(problem.faces[shapes.face]),
      device_(device),
      term_vectors_(stepper.term_vectors),
      first_term_(member * term_vectors_.size() / 4 / stepper.members),
      direction_(shapes.direction),
      flow_rate_(harmonics_of([&](double time) { return face_.inflow_at(time); }, problem.period,
                              1 + WOMERSLEY_HARMONICS)),
      terms_(device, shapes.terms),
      shapes_(device, shapes.values) {}

void WomersleyInlet::apply(double time) {
  InletPhase phase{{direction_[0], direction_[1], direction_[2]}, {face_.inflow_at(time)}};
  for (std::size_t k = 1; k <= WOMERSLEY_HARMONICS; ++k) {
    const std::complex<double> term = flow_rate_.term(k, time);
    phase.factors[2 * k - 1] = term.real();
    phase.factors[2 * k] = -term.imag();
  }
  launch<shape_inflow>(device_, teams_sharing(device_, terms_.size()), terms_.size(), terms_,
                       shapes_, phase, first_term_, term_vectors_);
}

}  // namespace tercet::vms
