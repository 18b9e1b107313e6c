#include "apps/bdf/deck/deck.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/bdf/deck/cases.h"
#include "common/base/error.h"

namespace tercet::bdf {
namespace {

constexpr int most_projected = 32;

// clang-format off
constexpr auto known_keys = std::to_array<std::string_view>({
    "mode", "case", "define.*",
    "mesh.elements", "mesh.degree", "mesh.lower", "mesh.upper", "mesh.boundary", "mesh.grading",
    "mesh.deformation",
    "fluid.density", "fluid.kinematic_viscosity", "fluid.force",
    "scalar.enabled", "scalar.density", "scalar.diffusivity",
    "initial.velocity", "initial.scalar", "walls.velocity", "walls.scalar",
    "exact.velocity", "exact.pressure", "exact.scalar",
    "time.order", "time.curl_order", "time.start", "time.begin", "time.end", "time.steps",
    "time.dt", "time.unevenness", "time.cfl", "time.dt_max", "time.cfl_limit",
    "solver.pressure_tolerance", "solver.velocity_tolerance", "solver.scalar_tolerance",
    "solver.max_iterations", "solver.preconditioner", "solver.projection", "solver.dealias",
    "output.history_every",
    "update.points", "update.precision", "update.order", "update.repetitions",
    "bp5.iterations", "bp5.solves"});
// clang-format on

constexpr std::array<std::string_view, 3> mode_names{"flow", "update", "bp5"};
constexpr std::array<std::string_view, 2> boundary_names{"periodic", "dirichlet"};
constexpr std::array<std::string_view, 2> start_names{"ramp", "exact"};
constexpr std::array<std::string_view, 2> preconditioner_names{"fdm", "jacobi"};

constexpr Index most_steps = 1'000'000'000;
constexpr Index most_elements_per_side = 10'000;
constexpr int most_fdm_nodes_per_side = 2048;  // its set-up grows as the cube of this

bool gives_any(TomlDeck& deck, std::initializer_list<const char*> keys) {
  return std::ranges::any_of(keys, [&](const char* key) { return deck.has(key); });
}

// Whether the deck changes the flow itself, so that no case's solution holds.
bool gives_fields(TomlDeck& deck) {
  return gives_any(deck, {"initial.velocity", "initial.scalar", "walls.velocity", "walls.scalar",
                          "fluid.force", "exact.velocity", "exact.pressure", "exact.scalar"});
}

TomlDeck open_case(TomlDeck& deck) {
  const DeckValue* name = deck.take("case");
  const std::size_t unnamed = gives_fields(deck) ? case_names.size() - 1 : 0;
  const std::size_t index = name != nullptr ? name->choice(case_names) : unnamed;
  return {case_decks[index], fmt::format("case {}", case_names[index]), {}, known_keys};
}

class FlowReader {
 public:
  FlowReader(TomlDeck& deck, const std::string& name)
      : deck_(deck), case_(open_case(deck)), config_{.size_origin = name, .shape_origin = name} {
    deck_.share_definitions(case_);
  }

  FlowConfig read() && {
    read_properties();
    read_mesh();
    read_fields("velocity", 3, flow_.velocity);
    read_fields("scalar", 1, scalar_);
    flow_.force = formulas(setting("fluid.force"), 3);
    flow_.exact_pressure = exact_solution("pressure", 1);
    read_solvers();
    const DeckValue* enabled = deck_.take("scalar.enabled");
    const bool implied = case_.has("scalar.enabled") ||
                         gives_any(deck_, {"initial.scalar", "walls.scalar", "exact.scalar"});
    if (enabled != nullptr ? enabled->truth() : implied) flow_.scalar = scalar_;
    read_step_size();
    read_duration();
    read_orders();
    flow_.ensemble = deck_.take_ensemble();
    set_whole("output.history_every", 0, most_steps, config_.history_every);
    return std::move(config_);
  }

  FlowConfig read_walled_mesh() && {
    read_mesh();
    flow_.mesh.periodic = {};
    return std::move(config_);
  }

 private:
  // The deck's value, or else the case's, or else null.
  const DeckValue* setting(const std::string& key) {
    const DeckValue* value = deck_.take(key);
    return value != nullptr ? value : case_.take(key);
  }

  template <class T, class Target>
  void set(const std::string& key, T (DeckValue::*check)() const, Target& target) {
    if (const DeckValue* value = setting(key)) target = (value->*check)();
  }

  template <class T>
  void set_whole(const std::string& key, Index least, Index most, T& target) {
    if (const DeckValue* value = setting(key)) target = static_cast<T>(value->whole(least, most));
  }

  FieldFormula formulas(const DeckValue* value, std::size_t components) {
    if (value == nullptr) return {};
    if (components == 1) return {Formula(*value)};
    const VectorFormula vector(*value);
    return {vector.components.begin(), vector.components.end()};
  }

  // A property may use the names of those before it.
  void read_properties() {
    const auto name = [&](const std::string& symbol, double number) {
      if (const DeckValue* value = deck_.take("define." + symbol)) {
        value->reject("is a built-in name, which follows [fluid] and [scalar]");
      }
      deck_.define(symbol, {fmt::format("{}", number), symbol});
    };
    set("fluid.density", &DeckValue::positive, flow_.velocity.density);
    name("rho", flow_.velocity.density);
    set("fluid.kinematic_viscosity", &DeckValue::non_negative, flow_.velocity.diffusivity);
    name("nu", flow_.velocity.diffusivity);
    scalar_.diffusivity = flow_.velocity.diffusivity;
    set("scalar.density", &DeckValue::positive, scalar_.density);
    set("scalar.diffusivity", &DeckValue::non_negative, scalar_.diffusivity);
    name("kappa", scalar_.diffusivity);
    deck_.check_definitions();
  }

  void read_corner(const std::string& key, Point& corner) {
    const DeckValue* value = setting(key);
    if (value == nullptr) return;
    corner = value->point();
    if (deck_.has(key)) config_.shape_origin = value->origin;
  }

  void read_mesh() {
    HexBoxShape& mesh = flow_.mesh;
    const DeckValue& elements = *setting("mesh.elements");
    if (deck_.has("mesh.elements")) config_.size_origin = elements.origin;
    std::ranges::transform(elements.list(3), mesh.elements.begin(), [](const DeckValue& count) {
      return static_cast<int>(count.whole(1, most_elements_per_side));
    });
    mesh.degree = 7;
    set_whole("mesh.degree", 1, highest_degree, mesh.degree);
    read_corner("mesh.lower", mesh.lower);
    read_corner("mesh.upper", mesh.upper);
    if (std::ranges::min(mesh.upper - mesh.lower) <= 0) {
      throw InputError(fmt::format("{} leaves no box from {} to {}", config_.shape_origin,
                                   to_text(mesh.lower), to_text(mesh.upper)));
    }
    if (const DeckValue* sides = setting("mesh.boundary")) {
      std::ranges::transform(sides->list(3), mesh.periodic.begin(), [](const DeckValue& side) {
        return side.choice(boundary_names) == 0;
      });
    }
    if (const DeckValue* grading = setting("mesh.grading")) {
      std::ranges::transform(grading->list(3), mesh.grading.begin(), &DeckValue::non_negative);
      if (mesh.grading != Point{}) config_.shape_origin = grading->origin;
    }
    if (const DeckValue* deformation = setting("mesh.deformation")) {
      mesh.deformation = deformation->number();
      if (mesh.deformation != 0) config_.shape_origin = deformation->origin;
    }
  }

  FieldFormula exact_solution(const std::string& field, std::size_t components) {
    return formulas((gives_fields(deck_) ? deck_ : case_).take("exact." + field), components);
  }

  void read_fields(const std::string& field, std::size_t components, Equation& equation) {
    const auto own_or_exact = [&](const std::string& table) {
      for (TomlDeck* source : {&deck_, &case_}) {
        for (const std::string& key : {table + field, "exact." + field}) {
          if (const DeckValue* value = source->take(key)) return formulas(value, components);
        }
      }
      return FieldFormula();
    };
    equation.exact = exact_solution(field, components);
    equation.initial = own_or_exact("initial.");
    equation.initial.resize(components);
    if (flow_.mesh.wall_directions() > 0) equation.walls = own_or_exact("walls.");
  }

  void read_solvers() {
    PressureSettings& pressure = flow_.pressure;
    const auto read_tolerance = [&](const std::string& key, Tolerance& tolerance) {
      set(key, &DeckValue::positive, tolerance.value);
      tolerance.is_given = deck_.has(key);
    };
    read_tolerance("solver.pressure_tolerance", pressure.tolerance);
    read_tolerance("solver.velocity_tolerance", flow_.velocity.tolerance);
    read_tolerance("solver.scalar_tolerance", scalar_.tolerance);
    set_whole("solver.max_iterations", 1, 1'000'000, flow_.most_iterations);
    set("solver.dealias", &DeckValue::truth, flow_.dealias);
    if (const DeckValue* name = setting("solver.preconditioner")) {
      pressure.preconditioner = static_cast<Preconditioner>(name->choice(preconditioner_names));
    }
    const bool is_fdm = pressure.preconditioner == Preconditioner::fdm;
    const bool is_direct = is_fdm && flow_.mesh.deformation == 0;
    pressure.projection = is_direct ? 0 : 8;
    set_whole("solver.projection", 0, most_projected, pressure.projection);
    const int nodes = std::max({flow_.mesh.nodes(0), flow_.mesh.nodes(1), flow_.mesh.nodes(2)});
    if (is_fdm && nodes > most_fdm_nodes_per_side) {
      throw InputError(fmt::format(
          "{} gives {} nodes along a side, and the fast diagonalisation takes at most {}: use "
          "fewer, or solver.preconditioner = \"jacobi\"",
          config_.size_origin, nodes, most_fdm_nodes_per_side));
    }
  }

  void read_step_size() {
    Timing& time = flow_.time;
    auto [dt, cfl] = deck_.take_either("time.dt", "time.cfl");
    if (dt == nullptr && cfl == nullptr && !deck_.has("time.dt_max")) dt = case_.take("time.dt");
    if (cfl != nullptr) time.cfl = cfl->positive();
    set("time.dt_max", &DeckValue::positive, time.dt_max);
    set("time.cfl_limit", &DeckValue::positive, time.cfl_limit);
    if (dt == nullptr) return;
    time.dt = dt->positive();
    if (const DeckValue* unevenness = deck_.take("time.unevenness")) {
      time.unevenness = unevenness->non_negative();
      if (time.unevenness >= 1) unevenness->reject("must be less than 1");
    }
  }

  void read_duration() {
    Timing& time = flow_.time;
    set("time.begin", &DeckValue::number, time.begin);
    const DeckValue* end = deck_.take("time.end");
    const DeckValue* steps = end != nullptr ? deck_.take("time.steps") : setting("time.steps");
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
    const bool has_own_start = gives_any(deck_, {"initial.velocity", "initial.scalar"});
    const bool is_possible = is_known && !has_own_start;
    const DeckValue* start = deck_.take("time.start");
    time.exact_history = start != nullptr ? start->choice(start_names) == 1 : is_possible;
    if (start != nullptr && time.exact_history && !is_possible) {
      start->reject("can be \"exact\" only with an exact velocity and scalar, and no [initial]");
    }
  }

  TomlDeck& deck_;
  TomlDeck case_;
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
  return FlowReader(deck, name).read();
}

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
  return physics;
}

FlowConfig read_walled_mesh(TomlDeck& deck, const std::string& name) {
  if (const DeckValue* sides = deck.take("mesh.boundary"))
    sides->reject("is always dirichlet in this mode");
  return FlowReader(deck, name).read_walled_mesh();
}

}  // namespace tercet::bdf
