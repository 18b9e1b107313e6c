#include "apps/bdf/deck/key_tables.h"

namespace tercet::bdf {
namespace {

template <std::size_t Count>
using Names = std::array<std::string_view, Count>;

constexpr Names<6> face_type_names{"wall",    "symmetry", "velocity",
                                   "outflow", "periodic", "interior"};
constexpr Names<3> start_names{"graded", "ramp", "exact"};
constexpr Names<3> filter_names{"none", "explicit", "relaxation"};
constexpr Names<3> smoother_names{"schwarz", "jacobi", "element_schwarz"};
constexpr Names<2> cycle_names{"down_and_up", "up"};
constexpr Names<2> kernels_names{"tuned", "plain"};
constexpr Names<3> direction_names{"x", "y", "z"};

FieldFormula one_formula(const DeckValue& value) { return {Formula(value)}; }

FieldFormula three_formulas(const DeckValue& value) {
  const VectorFormula vector(value);
  return {vector.components.begin(), vector.components.end()};
}

Key tolerance_key(const std::string& field, Tolerance& tolerance) {
  return {"solver." + field + "_tolerance",
          [&](const DeckValue& value) { tolerance = {value.positive(), !value.is_default}; },
          [&] { return tolerance.is_given ? shown(tolerance.value) : ""; }};
}

void read_sides(const DeckValue& names, HexBox& box) {
  for (std::size_t side = 0; side < 6; ++side) {
    const std::string& name = names.list(6)[side].text();
    if (name.empty()) names.reject("has an empty name");
    if (name != "periodic") box.sides[side] = name;
    if (side % 2 == 1 && box.sides[side].empty() != box.sides[side - 1].empty()) {
      names.reject(
          fmt::format("makes only one end of {} periodic: the order is x-, x+, y-, y+, z-, z+",
                      "xyz"[side / 2]));
    }
  }
}

void read_walled_directions(const DeckValue& kinds, HexBox& box) {
  constexpr Names<2> kind_names{"periodic", "dirichlet"};
  for (std::size_t side = 0; side < 6; ++side) {
    if (kinds.list(3)[side / 2].choice(kind_names) == 1) box.sides[side] = MeshConfig::all_sides;
  }
}

// One name, or a list of both.
void read_ignored(const DeckValue& given, MeshFile& file) {
  constexpr Names<2> names{"solids", "axis"};
  const auto* list = std::get_if<std::vector<DeckValue>>(&given.content);
  for (const DeckValue& name : list != nullptr ? *list : std::vector{given})
    (name.choice(names) == 0 ? file.request.drops_solids : file.ignores_axis) = true;
}

FieldFormula steady_map(const DeckValue& value) {
  FieldFormula map = three_formulas(value);
  if (varies_in_time(map)) value.reject("must not depend on t");
  return map;
}

Point driving_direction(const DeckValue& value) {
  if (!std::isnormal(norm(value.point())))
    value.reject("must not be 0, since it gives the direction of the driving force");
  return value.point();
}

double below_one(const DeckValue& value) {
  if (value.non_negative() >= 1) value.reject("must be less than 1");
  return value.number();
}

}  // namespace

Keys scalar_property_keys(Equation& scalar) {
  return {key("scalar.density", scalar.density, &DeckValue::positive),
          key("scalar.diffusivity", scalar.diffusivity, &DeckValue::non_negative)};
}

Keys mesh_keys(MeshConfig& mesh) {
  constexpr Index most_elements_per_side = 10'000;
  HexBox& box = mesh.box;
  Keys keys = box_keys(box.elements, most_elements_per_side, box.lower, box.upper);
  keys.insert(
      keys.end(),
      {Key{"mesh.sides", [&](const DeckValue& names) { read_sides(names, box); },
           [&] { return fmt::format("[{}]", fmt::join(box.sides, ", ")); }}
           .or_else("mesh.boundary"),
       Key{"mesh.boundary", [&](const DeckValue& kinds) { read_walled_directions(kinds, box); }}
           .or_else("mesh.sides"),
       Key{"mesh.grading",
           [&](const DeckValue& list) {
             std::ranges::transform(list.list(3), box.grading.begin(), &DeckValue::non_negative);
           }},
       key("mesh.deformation", box.deformation, &DeckValue::number).free()});
  for (Key& of_box : keys) of_box.applies = [&] { return !mesh.file; };
  const auto has_file = [&] { return mesh.file.has_value(); };
  const auto of_file = [&](void (*read)(const DeckValue&, MeshFile&)) {
    return [&mesh, read](const DeckValue& value) {
      if (mesh.file) read(value, *mesh.file);
    };
  };
  const auto read_depth = [](const DeckValue& depth, MeshFile& file) {
    file.request.depth = depth.positive();
  };
  keys.insert(keys.end(), {Key{"mesh.file"}, Key{"mesh.depth", of_file(read_depth)}.when(has_file),
                           Key{"mesh.ignore", of_file(read_ignored)}.when(has_file),
                           key("mesh.degree", mesh.degree, whole<int>(1, highest_degree)).free(),
                           key("mesh.map", mesh.map, steady_map).free()});
  return keys;
}

Keys kernel_keys(Kernels& kernels) {
  return {choice_key("kernels", kernels, kernels_names).free()};
}

Keys equation_keys(const std::string& field, Equation& equation, bool has_walls) {
  const auto formulas = field == "scalar" ? one_formula : three_formulas;
  return {key("initial." + field, equation.initial, formulas),
          key("walls." + field, equation.walls, formulas).when([=] { return has_walls; }),
          key("exact." + field, equation.exact, formulas).free(),
          tolerance_key(field, equation.tolerance)};
}

Keys poisson_keys(Flow& flow) {
  constexpr Index highest_smoothing = 16;
  const auto has_multigrid = [&] { return flow.pressure.method == PressureMethod::multigrid; };
  Smoothing& smoothing = flow.pressure.smoothing;
  return {
      choice_key("solver.smoother", smoothing.smoother, smoother_names).when(has_multigrid).free(),
      choice_key("solver.cycle", smoothing.cycle, cycle_names).when(has_multigrid).free(),
      key("solver.smoothing", smoothing.degree, whole<int>(1, highest_smoothing))
          .when(has_multigrid)
          .free(),
      key("solver.max_iterations", flow.most_iterations, whole<int>(1, 1'000'000)).free()};
}

Keys flow_keys(FlowConfig& config) {
  constexpr Index largest_seed = Index{1} << 53, most_projected = 32;
  Flow& flow = config.flow;
  Timing& time = flow.time;
  FilterSettings& filter = flow.filter;
  const auto read_from = [&](const DeckValue& from) { flow.averaging = {from.number()}; };
  const auto read_profile = [&](const DeckValue& name) {
    if (flow.mesh.file || flow.mesh.box.deformation != 0)
      name.reject("needs the planes of a box without mesh.deformation");
    if (flow.averaging) flow.averaging->profile_direction = name.choice(direction_names);
  };
  Keys keys = time_keys(time, most_steps);
  keys.insert(
      keys.end(),
      {key("time.begin", time.begin, &DeckValue::number),
       key("time.order", time.order, whole<int>(1, highest_order)),
       key("time.curl_order", time.curl_order, whole<int>(0, highest_order)),
       choice_key("time.start", time.start, start_names).free(),
       key("time.unevenness", time.unevenness, below_one).when([&] { return time.dt.has_value(); }),
       key("time.tolerance", time.tolerance, below_one),
       key("time.dt_max", time.dt_max, &DeckValue::positive),
       key("time.cfl_limit", time.cfl_limit, &DeckValue::positive).free(),
       key("fluid.force", flow.force, three_formulas),
       key("fluid.buoyancy", flow.buoyancy, &DeckValue::point),
       key("fluid.mean_velocity", flow.mean_velocity, driving_direction),
       key("initial.perturbation", flow.perturbation, as<Formula>),
       key("initial.seed", flow.seed, whole(0, largest_seed)).when([&] {
         return flow.perturbation.has_value();
       }),
       key("exact.pressure", flow.exact_pressure, one_formula).free(),
       tolerance_key("pressure", flow.pressure.tolerance),
       key("solver.projection", flow.pressure.projection, whole<int>(0, most_projected)).free(),
       key("solver.tolerances_in_single", flow.single_takes_tolerances, &DeckValue::truth).free(),
       key("solver.dealias", flow.dealias, &DeckValue::truth),
       choice_key("filter.type", filter.type, filter_names),
       key("filter.modes", filter.modes, whole<int>(1, highest_degree)),
       key("filter.weight", filter.weight, &DeckValue::positive),
       Key{"average.from", read_from},
       Key{"average.profile", read_profile}.when([&] { return flow.averaging.has_value(); }),
       key("output.history_every", config.history_every, whole(0, most_steps)).free(),
       Key{"scalar.enabled", nullptr, [&] { return shown(flow.scalar.has_value()); }}});
  return keys;
}

Keys face_keys(Face& face) {
  const auto is = [&face](FaceType type) { return [&face, type] { return face.type == type; }; };
  const auto is_outflow = is(FaceType::outflow);
  const auto bounds = [&] { return face.type < FaceType::periodic; };
  return {choice_key("type", face.type, face_type_names).required(),
          Key{"partner"},
          key("velocity", face.velocity, three_formulas).when(is(FaceType::velocity)),
          key("pressure", face.pressure, one_formula).when(is_outflow),
          key("hydrostatic", face.hydrostatic, &DeckValue::truth).when(is_outflow),
          key("normal_gradient", face.normal_gradient, three_formulas).when(is_outflow),
          key("backflow", face.backflow, &DeckValue::truth).when(is_outflow),
          key("backflow_speed", face.backflow_speed, &DeckValue::positive).when(is_outflow),
          key("scalar", face.scalar, one_formula).when(bounds).or_else("scalar_flux"),
          key("scalar_flux", face.scalar_flux, one_formula).when(bounds).or_else("scalar")};
}

Keys probe_keys(Probe& probe) {
  return {key("at", probe.at, &DeckValue::point).required(),
          key("against", probe.against, &DeckValue::point)};
}

std::vector<std::string> known_keys() {
  // These choose how the rest is read, or belong to the other modes.
  std::vector<std::string> names{"mode",          "case",
                                 "define.*",      "solver.preconditioner",
                                 "update.points", "update.precision",
                                 "update.order",  "update.repetitions",
                                 "bp5.solves",    "bp5.iterations",
                                 "bps5.solves"};
  FlowConfig config;
  Equation equation;
  Face face;
  Probe probe;
  for (const Keys& keys :
       {fluid_keys(equation.density, equation.diffusivity), scalar_property_keys(equation),
        mesh_keys(config.flow.mesh), kernel_keys(config.method.kernels),
        equation_keys("velocity", equation, true), equation_keys("scalar", equation, true),
        poisson_keys(config.flow), flow_keys(config)})
    list_keys(keys, names);
  list_keys(face_keys(face), names, "boundary.*.");
  list_keys(probe_keys(probe), names, "probe.*.");
  return names;
}

std::map<std::string, std::string> settings_of(FlowConfig config) {
  Flow& flow = config.flow;
  std::map<std::string, std::string> texts;
  for (const Keys& keys :
       {fluid_keys(flow.velocity.density, flow.velocity.diffusivity),
        equation_keys("velocity", flow.velocity, true), poisson_keys(flow), flow_keys(config)})
    show_keys(keys, texts);
  if (flow.scalar) {
    show_keys(scalar_property_keys(*flow.scalar), texts);
    show_keys(equation_keys("scalar", *flow.scalar, true), texts);
  }
  if (flow.filter.type == FilterType::none)
    std::erase_if(texts, [](const auto& text) { return text.first.starts_with("filter."); });
  if (!flow.face_groups().empty()) show_keys(mesh_keys(flow.mesh), texts);
  for (Face& face : flow.faces) {
    for (const std::string& name : face.groups)
      show_keys(face_keys(face), texts, fmt::format("boundary.{}.", name));
  }
  return texts;
}

}  // namespace tercet::bdf
