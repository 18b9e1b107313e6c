#include "apps/vms/setup/physics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tercet::vms {

// What the solver derives has six digits, so that another maths library makes no difference.
Physics physics_of(const Problem& problem, const Scales& scales) {
  Physics physics;
  const auto set = [&](const std::string& key, const auto& value) {
    physics[key] = fmt::format("{}", value);
  };
  const auto set_derived = [&](const char* key, std::optional<double> given, double value) {
    physics[key] = given ? fmt::format("{}", value) : fmt::format("{:.6g}", value);
  };
  const Fluid& fluid = problem.fluid;
  set("fluid.density", fluid.density);
  set("fluid.kinematic_viscosity", fluid.viscosity);
  set_derived("fluid.sound_speed", fluid.sound_speed, scales.sound_speed);
  set_derived("fluid.reference_speed", fluid.reference_speed, scales.speed);
  set_derived("fluid.reference_length", fluid.reference_length, scales.length);
  set_derived("time.ramp", problem.time.ramp, scales.ramp);
  set(problem.time.dt ? "time.dt" : "time.cfl", problem.time.dt.value_or(problem.time.cfl));
  if (problem.time.period) set("time.period", *problem.time.period);
  if (fluid.force) set("fluid.force", text_of(fluid.force->components));
  if (problem.initial.velocity)
    set("initial.velocity", text_of(problem.initial.velocity->components));
  if (problem.initial.pressure) set("initial.pressure", problem.initial.pressure->text());
  if (problem.box) set("mesh.sides", fmt::format("{}", fmt::join(problem.box->sides, ", ")));
  for (const Face& face : problem.faces) {
    const std::string table = fmt::format("boundary.{}.", face.name);
    set(table + "type", type_names[static_cast<std::size_t>(face.type)]);
    if (face.type == FaceType::velocity) set(table + "velocity", text_of(face.velocity.components));
    if (face.type == FaceType::inflow) {
      set(table + "profile", profile_names[static_cast<std::size_t>(face.profile)]);
      if (face.waveform) {
        set(table + "fourier_modes", face.waveform->mode_count());
        set(table + "waveform", fmt::format("of mean {:.6g} and checksum {}", face.waveform->mean(),
                                            face.waveform->checksum()));
      } else {
        set(table + "flow_rate", face.flow_rate.text());
      }
    }
    if (!face.is_outlet()) continue;
    set(table + (face.is_lumped() ? "distal_pressure" : "pressure"), face.pressure.text());
    const Windkessel& model = face.windkessel;
    if (face.type == FaceType::resistance) set(table + "resistance", model.proximal);
    if (face.type == FaceType::rcr) {
      set(table + "proximal_resistance", model.proximal);
      set(table + "capacitance", model.capacitance);
      set(table + "distal_resistance", model.distal);
      if (model.initial_pressure) set(table + "initial_pressure", *model.initial_pressure);
    }
    set(table + "absorbing", face.absorbing);
    set(table + "backflow", face.backflow);
  }
  return physics;
}

}  // namespace tercet::vms
