#include "apps/bdf/deck/deck.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/bdf/deck/faces.h"
#include "apps/bdf/deck/mesh_table.h"
#include "apps/bdf/deck/presets.h"
#include "apps/bdf/deck/solver_table.h"

namespace tercet::bdf {
namespace {

// clang-format off
constexpr auto known_keys = std::to_array<std::string_view>({
    "mode", "case", "define.*",
    "mesh.elements", "mesh.degree", "mesh.lower", "mesh.upper", "mesh.boundary", "mesh.grading",
    "mesh.deformation", "mesh.file", "mesh.depth", "mesh.sides", "mesh.map",
    "boundary.*.type", "boundary.*.partner", "boundary.*.velocity", "boundary.*.pressure",
    "boundary.*.normal_gradient", "boundary.*.backflow_speed", "boundary.*.scalar",
    "boundary.*.scalar_flux",
    "fluid.density", "fluid.kinematic_viscosity", "fluid.force", "fluid.buoyancy",
    "fluid.mean_velocity",
    "scalar.enabled", "scalar.density", "scalar.diffusivity",
    "initial.velocity", "initial.scalar", "initial.perturbation", "initial.seed",
    "walls.velocity", "walls.scalar",
    "exact.velocity", "exact.pressure", "exact.scalar",
    "time.order", "time.curl_order", "time.start", "time.begin", "time.end", "time.steps",
    "time.dt", "time.unevenness", "time.cfl", "time.dt_max", "time.cfl_limit",
    "solver.pressure_tolerance", "solver.velocity_tolerance", "solver.scalar_tolerance",
    "solver.max_iterations", "solver.preconditioner", "solver.projection", "solver.dealias",
    "solver.smoother", "solver.smoothing",
    "filter.type", "filter.modes", "filter.weight",
    "probe.*.at", "probe.*.against", "average.from", "average.profile", "output.history_every",
    "update.points", "update.precision", "update.order", "update.repetitions",
    "bp5.iterations", "bp5.solves", "bps5.solves"});
// clang-format on

constexpr std::array<std::string_view, 4> mode_names{"flow", "update", "bp5", "bps5"};
constexpr std::array<std::string_view, 2> start_names{"ramp", "exact"};
constexpr std::array<std::string_view, 3> direction_names{"x", "y", "z"};

constexpr Index most_steps = 1'000'000'000;

// Whether the deck changes the flow itself, so that no case's solution holds.
bool gives_fields(TomlDeck& deck) {
  return gives_any(deck, {"initial.velocity", "initial.scalar", "walls.velocity", "walls.scalar",
                          "fluid.force", "fluid.buoyancy", "fluid.mean_velocity", "exact.velocity",
                          "exact.pressure", "exact.scalar"});
}

TomlDeck case_of(TomlDeck& deck) {
  const DeckValue* name = deck.take("case");
  const bool is_custom = gives_fields(deck) || gives_any(deck, {"mesh.file", "mesh.sides"});
  const std::size_t unnamed = is_custom ? case_names.size() - 1 : 0;
  const std::size_t index = name != nullptr ? name->choice(case_names) : unnamed;
  return {case_decks[index], fmt::format("case {}", case_names[index]), {}, known_keys};
}

class FlowReader : Settings {
 public:
  FlowReader(TomlDeck& given, const std::string& deck_name, TomlDeck its_case)
      : Settings{given, std::move(its_case), deck_name} {
    deck.share_definitions(defaults);
  }

  FlowConfig read() && {
    read_properties();
    flow_.mesh = read_mesh(*this);
    read_fields("velocity", 3, flow_.velocity);
    read_fields("scalar", 1, scalar_);
    flow_.faces = read_faces(*this, flow_.mesh, flow_.velocity.exact);
    flow_.exact_pressure = exact_solution("pressure", 1);
    read_forcing();
    read_perturbation();
    read_solvers(*this, flow_, scalar_);
    choose_scalar();
    read_step_size();
    read_filter();
    read_duration();
    read_orders();
    read_probes();
    read_averaging();
    flow_.ensemble = deck.take_ensemble();
    set_whole("output.history_every", 0, most_steps, config_.history_every);
    return std::move(config_);
  }

  FlowConfig read_walled_mesh() && {
    flow_.mesh = read_mesh(*this);
    flow_.mesh.box.sides.fill(MeshConfig::all_sides);
    return std::move(config_);
  }

  FlowConfig read_poisson_problem() && {
    deck.check_definitions();
    flow_.pressure.method = PressureMethod::multigrid;
    flow_.pressure.smoothing = read_smoothing(*this);
    read_most_iterations(*this, flow_);
    return std::move(*this).read_walled_mesh();
  }

 private:
  // A property may use the names of those before it.
  void read_properties() {
    const auto define = [&](const std::string& symbol, double number) {
      if (const DeckValue* value = deck.take("define." + symbol)) {
        value->reject("is a built-in name, which follows [fluid] and [scalar]");
      }
      deck.define(symbol, {fmt::format("{}", number), symbol});
    };
    set("fluid.density", &DeckValue::positive, flow_.velocity.density);
    define("rho", flow_.velocity.density);
    set("fluid.kinematic_viscosity", &DeckValue::non_negative, flow_.velocity.diffusivity);
    define("nu", flow_.velocity.diffusivity);
    scalar_.diffusivity = flow_.velocity.diffusivity;
    set("scalar.density", &DeckValue::positive, scalar_.density);
    set("scalar.diffusivity", &DeckValue::non_negative, scalar_.diffusivity);
    define("kappa", scalar_.diffusivity);
    deck.check_definitions();
  }

  FieldFormula exact_solution(const std::string& field, std::size_t components) {
    return formulas_of((gives_fields(deck) ? deck : defaults).take("exact." + field), components);
  }

  void read_fields(const std::string& field, std::size_t components, Equation& equation) {
    const auto own_or_exact = [&](const std::string& table) {
      for (TomlDeck* source : {&deck, &defaults}) {
        for (const std::string& key : {table + field, "exact." + field}) {
          if (const DeckValue* value = source->take(key)) return formulas_of(value, components);
        }
      }
      return FieldFormula();
    };
    equation.exact = exact_solution(field, components);
    equation.initial = own_or_exact("initial.");
    equation.initial.resize(components);
    if (!flow_.mesh.names_faces && !flow_.mesh.box.face_names().empty())
      equation.walls = own_or_exact("walls.");
  }

  void read_forcing() {
    flow_.force = formulas_of(take("fluid.force"), 3);
    set("fluid.buoyancy", &DeckValue::point, flow_.buoyancy);
    if (const DeckValue* mean = take("fluid.mean_velocity")) {
      if (!std::isnormal(norm(flow_.mean_velocity.emplace(mean->point()))))
        mean->reject("must not be 0, since it gives the direction of the driving force");
    }
  }

  void read_perturbation() {
    const DeckValue* amplitude = take("initial.perturbation");
    if (amplitude == nullptr) return;
    constexpr Index largest_seed = Index{1} << 53;
    set_whole("initial.seed", 0, largest_seed,
              flow_.perturbation.emplace(Perturbation{Formula(*amplitude)}).seed);
  }

  void choose_scalar() {
    const auto gives_scalar = [](const Face& face) {
      return !face.scalar.empty() || !face.scalar_flux.empty();
    };
    const DeckValue* enabled = deck.take("scalar.enabled");
    const bool implied = defaults.has("scalar.enabled") || flow_.buoyancy ||
                         gives_any(deck, {"initial.scalar", "walls.scalar", "exact.scalar"}) ||
                         std::ranges::any_of(flow_.faces, gives_scalar);
    if (enabled != nullptr ? enabled->truth() : implied) flow_.scalar = scalar_;
    if (!flow_.scalar) flow_.buoyancy.reset();
    if (flow_.mesh.file) flow_.mesh.file->request.has_scalar = flow_.scalar.has_value();
  }

  // Its other keys may stay when its type is "none", so that one setting turns it off.
  void read_filter() {
    FilterSettings& filter = flow_.filter;
    const DeckValue* type = take("filter.type");
    if (type == nullptr) return;
    filter.type = static_cast<FilterType>(type->choice(filter_names));
    filter.weight = filter.type == FilterType::relaxation ? 10 : 0.05;
    set("filter.weight", &DeckValue::positive, filter.weight);
    set_whole("filter.modes", 1, highest_degree, filter.modes);
    if (filter.type == FilterType::none) return;
    if (filter.modes >= flow_.mesh.degree)
      type->reject(
          fmt::format("needs filter.modes, {}, to be less than mesh.degree", filter.modes));
    if (filter.type == FilterType::each_step) {
      if (filter.weight > 1)
        take("filter.weight")->reject("must be at most 1 for an explicit filter");
      return;
    }
    // The term is extrapolated, which at third order is unstable once w dt nears 1.
    Timing& time = flow_.time;
    if (!time.dt) time.dt_max = std::min(time.dt_max, 0.5 / filter.weight);
    if (time.dt.value_or(0) * filter.weight > 0.9) {
      config_.findings.push_back(
          warning("strong-filter",
                  type->origin + " may be unstable: keep filter.weight times time.dt below 0.5"));
    }
  }

  void read_probes() {
    constexpr std::size_t most_probes = 1000;
    for (const auto& [probe_name, place] : deck.names_below("probe")) {
      if (flow_.probes.size() == most_probes)
        throw InputError(
            fmt::format("{}: this is beyond the limit of {} probes", place, most_probes));
      const std::string table = fmt::format("probe.{}.", probe_name);
      flow_.probes.push_back({probe_name, {place}, require(table + "at", place).point()});
      set(table + "against", &DeckValue::point, flow_.probes.back().against);
    }
  }

  void read_averaging() {
    const DeckValue* from = take("average.from");
    if (from == nullptr) return;
    Averaging& averaging = flow_.averaging.emplace(Averaging{from->number()});
    const DeckValue* profile = take("average.profile");
    if (profile == nullptr) return;
    averaging.profile_direction = profile->choice(direction_names);
    if (flow_.mesh.file || flow_.mesh.box.deformation != 0)
      profile->reject("needs the planes of a box without mesh.deformation");
  }

  void read_step_size() {
    Timing& time = flow_.time;
    auto [dt, cfl] = deck.take_either("time.dt", "time.cfl");
    if (dt == nullptr && cfl == nullptr && !deck.has("time.dt_max")) dt = defaults.take("time.dt");
    if (cfl != nullptr) time.cfl = cfl->positive();
    set("time.dt_max", &DeckValue::positive, time.dt_max);
    set("time.cfl_limit", &DeckValue::positive, time.cfl_limit);
    if (dt == nullptr) return;
    time.dt = dt->positive();
    if (const DeckValue* unevenness = deck.take("time.unevenness")) {
      time.unevenness = unevenness->non_negative();
      if (time.unevenness >= 1) unevenness->reject("must be less than 1");
    }
  }

  void read_duration() {
    Timing& time = flow_.time;
    set("time.begin", &DeckValue::number, time.begin);
    const DeckValue* end = deck.take("time.end");
    const DeckValue* steps = end != nullptr ? deck.take("time.steps") : take("time.steps");
    if (steps != nullptr) time.steps = steps->whole(0, most_steps);
    if (end == nullptr) return;
    const double duration = time.end.emplace(end->number()) - time.begin;
    if (duration <= 0) end->reject(fmt::format("must be later than the start, {}", time.begin));
    if (!time.steps && duration / time.dt.value_or(time.dt_max) > most_steps) {
      end->reject(fmt::format("is more than {} steps away", most_steps));
    }
  }

  void read_orders() {
    Timing& time = flow_.time;
    set_whole("time.order", 1, highest_order, time.order);
    set_whole("time.curl_order", 0, highest_order, time.curl_order);
    const bool is_known = !flow_.velocity.exact.empty() && !(flow_.scalar && scalar_.exact.empty());
    const bool has_own_start =
        gives_any(deck, {"initial.velocity", "initial.scalar", "initial.perturbation"});
    const bool is_possible = is_known && !has_own_start;
    const DeckValue* start = deck.take("time.start");
    time.exact_history = start != nullptr ? start->choice(start_names) == 1 : is_possible;
    if (start != nullptr && time.exact_history && !is_possible) {
      start->reject("can be \"exact\" only with an exact velocity and scalar, and no [initial]");
    }
  }

  FlowConfig config_;
  Flow& flow_ = config_.flow;
  Equation scalar_;  // read even if it is off, so that one setting turns it off
};

}  // namespace

TomlDeck open_deck(const DeckText& text, std::span<const Override> overrides) {
  return {text.text, text.name, overrides, known_keys};
}

Mode read_mode(TomlDeck& deck) {
  const DeckValue* mode = deck.take("mode");
  return mode != nullptr ? static_cast<Mode>(mode->choice(mode_names)) : Mode::flow;
}

FlowConfig read_flow(TomlDeck& deck, const std::string& name) {
  return FlowReader(deck, name, case_of(deck)).read();
}

FlowConfig read_walled_mesh(TomlDeck& deck, const std::string& name, Mode mode) {
  for (const char* key : {"mesh.boundary", "mesh.sides"}) {
    if (const DeckValue* sides = deck.take(key)) sides->reject("is always dirichlet in this mode");
  }
  if (mode == Mode::bp5) return FlowReader(deck, name, case_of(deck)).read_walled_mesh();
  const bool shapes_mesh = gives_any(deck, {"mesh.file", "mesh.map", "mesh.lower", "mesh.upper",
                                            "mesh.grading", "mesh.deformation"});
  TomlDeck defaults(shapes_mesh ? case_decks.back() : kershaw_deck, "mode bps5", {}, known_keys);
  return FlowReader(deck, name, std::move(defaults)).read_poisson_problem();
}

}  // namespace tercet::bdf
