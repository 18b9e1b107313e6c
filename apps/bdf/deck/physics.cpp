#include <fmt/format.h>
#include <fmt/ranges.h>

#include "apps/bdf/deck/deck.h"
#include "apps/bdf/deck/faces.h"

namespace tercet::bdf {

Physics physics_of(const Flow& flow) {
  Physics physics;
  const auto set = [&](const std::string& key, const auto& value) {
    physics[key] = fmt::format("{}", value);
  };
  const auto set_field = [&](const std::string& key, const FieldFormula& field) {
    if (!field.empty()) set(key, text_of(field));
  };
  const auto set_equation = [&](const std::string& name, const Equation& equation) {
    set_field("initial." + name, equation.initial);
    set_field("walls." + name, equation.walls);
    if (equation.tolerance.is_given) set("solver." + name + "_tolerance", equation.tolerance.value);
  };
  set("fluid.density", flow.velocity.density);
  set("fluid.kinematic_viscosity", flow.velocity.diffusivity);
  set_field("fluid.force", flow.force);
  set_equation("velocity", flow.velocity);
  set("scalar.enabled", flow.scalar.has_value());
  if (flow.scalar) {
    set("scalar.density", flow.scalar->density);
    set("scalar.diffusivity", flow.scalar->diffusivity);
    set_equation("scalar", *flow.scalar);
  }
  const Timing& time = flow.time;
  set("time.begin", time.begin);
  set("time.order", time.order);
  set("time.curl_order", time.curl_order);
  set(time.dt ? "time.dt" : "time.cfl", time.dt.value_or(time.cfl));
  set(time.dt ? "time.unevenness" : "time.dt_max", time.dt ? time.unevenness : time.dt_max);
  if (flow.pressure.tolerance.is_given)
    set("solver.pressure_tolerance", flow.pressure.tolerance.value);
  set("solver.dealias", flow.dealias);
  if (flow.buoyancy) set("fluid.buoyancy", to_text(*flow.buoyancy));
  if (flow.mean_velocity) set("fluid.mean_velocity", to_text(*flow.mean_velocity));
  if (flow.perturbation) {
    set("initial.perturbation", flow.perturbation->amplitude.text());
    set("initial.seed", flow.perturbation->seed);
  }
  if (flow.filter.type != FilterType::none) {
    set("filter.type", filter_names[static_cast<std::size_t>(flow.filter.type)]);
    set("filter.modes", flow.filter.modes);
    set("filter.weight", flow.filter.weight);
  }
  if (flow.mesh.names_faces && !flow.mesh.file)
    set("mesh.sides", fmt::format("[{}]", fmt::join(flow.mesh.box.sides, ", ")));
  for (const Face& face : flow.faces) {
    if (!flow.mesh.names_faces) break;
    const std::string table = fmt::format("boundary.{}.", face.name);
    set(table + "type", face_type_names[static_cast<std::size_t>(face.type)]);
    if (face.type == FaceType::velocity) set_field(table + "velocity", face.velocity);
    if (face.type == FaceType::outflow) set_field(table + "pressure", face.pressure);
    set_field(table + "normal_gradient", face.normal_gradient);
    if (face.backflow_speed) set(table + "backflow_speed", *face.backflow_speed);
    set_field(table + "scalar", face.scalar);
    set_field(table + "scalar_flux", face.scalar_flux);
  }
  return physics;
}

}  // namespace tercet::bdf
