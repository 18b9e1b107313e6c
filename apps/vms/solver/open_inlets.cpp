#include "apps/vms/solver/open_inlets.h"

#include <numbers>

#include "apps/vms/setup/network.h"

namespace tercet::vms {
namespace {

bool is_driven_by_heads(const Problem& problem) {
  return std::ranges::none_of(problem.faces, [](const Face& face) {
    return face.type == FaceType::inflow || face.type == FaceType::velocity;
  });
}

// Where changing heads drive the flow, each face is its inlet in turn.
bool is_entered_in_turn(const Sample& sample, const Face& face) {
  return face.type == FaceType::outflow && sample.scales.pulse.swinging_drive > 0 &&
         is_driven_by_heads(sample.config.problem);
}

bool draws_fluid_in(const Sample& sample, const Communicator& world) try {
  const int instants = sample.scales.pulse.omega > 0 ? 32 : 1;
  double net = 0, gross = 0;
  for (int k = 0; k < instants; ++k) {
    const double inflow = total_inflow(sample.config.problem, *sample.domain,
                                       averaging_time(sample.scales) * k / instants, world);
    net += inflow;
    gross += std::abs(inflow);
  }
  return net < -0.1 * gross;
} catch (const SharedError&) {
  return false;  // the run reports the formula, if it gets that far
}

}  // namespace

double averaging_time(const Scales& scales) {
  const Pulse& pulse = scales.pulse;
  if (pulse.period > 0) return pulse.period;
  return pulse.omega > 0 ? 2 * std::numbers::pi / pulse.omega : scales.ringing();
}

std::vector<double> expected_inlets(const Sample& sample, const Communicator& world) {
  const Problem& problem = sample.config.problem;
  std::vector<double> flags(problem.faces.size());
  const bool is_drawn = problem.has_outlet() && draws_fluid_in(sample, world);
  world.together([&] {
    const auto head = [&](std::size_t face) { return sample.domain->head(problem, face, 0); };
    const double mean_head = sample.domain->over_outlets(problem, head);
    for (std::size_t k = 0; k < flags.size(); ++k) {
      if (!problem.faces[k].is_outlet()) continue;
      const bool is_pressed =
          is_driven_by_heads(problem) && sample.scales.pulse.mean_drive > 0 && head(k) > mean_head;
      flags[k] = is_drawn || is_pressed || is_entered_in_turn(sample, problem.faces[k]) ? 1 : 0;
    }
  });
  return flags;
}

// To damp an inflow below a fiftieth of U changes the pressure by nothing that matters.
std::vector<double> measured_inlets(const Sample& sample, const Outlets::State& state) {
  const std::vector<Face>& faces = sample.config.problem.faces;
  std::vector<double> flags(faces.size());
  auto outlet = state.outlets.begin();
  for (std::size_t k = 0; k < faces.size(); ++k) {
    if (!faces[k].is_outlet()) continue;
    const double speed = (outlet++)->flow_sum / (averaging_time(sample.scales) *
                                                 sample.domain->boundary.surfaces()[k].area);
    flags[k] = speed < -0.02 * sample.scales.speed || is_entered_in_turn(sample, faces[k]) ? 1 : 0;
  }
  return flags;
}

}  // namespace tercet::vms
