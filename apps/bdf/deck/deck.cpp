#include "apps/bdf/deck/deck.h"

#include "apps/bdf/deck/faces.h"
#include "apps/bdf/deck/key_tables.h"
#include "apps/bdf/deck/presets.h"
#include "apps/bdf/deck/pressure_method.h"

namespace tercet::bdf {
namespace {

bool gives_any(const TomlDeck& deck, std::initializer_list<const char*> keys) {
  return std::ranges::any_of(keys, [&](const char* key) { return deck.has(key); });
}

// Whether the deck changes the flow itself, so that no case's solution holds.
bool gives_fields(const TomlDeck& deck) {
  return gives_any(deck, {"initial.velocity", "initial.scalar", "walls.velocity", "walls.scalar",
                          "fluid.force", "fluid.buoyancy", "fluid.mean_velocity", "exact.velocity",
                          "exact.pressure", "exact.scalar"});
}

DeckText case_of(TomlDeck& deck) {
  const DeckValue* name = deck.take("case");
  const bool is_custom = gives_fields(deck) || gives_any(deck, {"mesh.file", "mesh.sides"});
  const std::size_t unnamed = is_custom ? case_names.size() - 1 : 0;
  const std::size_t index = name != nullptr ? name->choice(case_names) : unnamed;
  return {fmt::format("case {}", case_names[index]), std::string(case_decks[index])};
}

// Reads the tables of keys, and applies the rules that join several.
class FlowReader {
 public:
  FlowReader(TomlDeck& deck, const std::string& name, const DeckText& its_case) : deck_(deck) {
    std::vector<std::string> displaced;
    if (gives_any(deck, {"time.dt_max", "time.tolerance"})) displaced.emplace_back("time.dt");
    if (deck.has("time.end")) displaced.emplace_back("time.steps");
    if (gives_fields(deck)) displaced.emplace_back("exact.pressure");
    deck.add_defaults(open_deck(its_case), displaced);
    flow_.mesh.size_origin = flow_.mesh.shape_origin = {name};
    read_keys(deck_, kernel_keys(config_.method.kernels));
  }

  FlowConfig read() && {
    read_properties();
    read_mesh();
    const bool names_faces = flow_.mesh.file || deck_.has("mesh.sides");
    const bool has_walls = !names_faces && !flow_.mesh.box.face_names().empty();
    read_equation("velocity", flow_.velocity, has_walls);
    read_equation("scalar", scalar_, has_walls);
    flow_.faces = read_faces(deck_, flow_.mesh, names_faces, flow_.velocity.exact);
    choose_pressure_method(deck_, flow_);
    read_keys(deck_, poisson_keys(flow_));
    read_keys(deck_, flow_keys(config_));
    choose_scalar();
    if (has_walls) flow_.faces = {face_of_all_sides(flow_)};
    settle_filter();
    settle_duration();
    settle_start();
    read_probes();
    flow_.ensemble = deck_.take_ensemble();
    return std::move(config_);
  }

  FlowConfig read_walled_mesh() && {
    read_mesh();
    flow_.mesh.box.sides.fill(MeshConfig::all_sides);
    config_.method.stores_geometry = true;  // as the bake-offs define them
    return std::move(config_);
  }

  FlowConfig read_poisson_problem() && {
    deck_.check_definitions();
    flow_.pressure.method = PressureMethod::multigrid;
    // A solve from zero gains most from one long polynomial. A deck's own degree keeps the flows'
    // cycle.
    if (!deck_.has("solver.smoothing"))
      flow_.pressure.smoothing = {.degree = 8, .cycle = Cycle::up};
    read_keys(deck_, poisson_keys(flow_));
    return std::move(*this).read_walled_mesh();
  }

 private:
  // A property may use the names of those before it.
  void read_properties() {
    const auto define = [&](const std::string& symbol, double number) {
      if (const DeckValue* value = deck_.take("define." + symbol))
        value->reject("is a built-in name, which follows [fluid] and [scalar]");
      deck_.define(symbol, {shown(number), symbol});
    };
    const Keys fluid = fluid_keys(flow_.velocity.density, flow_.velocity.diffusivity);
    read_keys(deck_, std::span(fluid).first(1));
    define("rho", flow_.velocity.density);
    read_keys(deck_, fluid);
    define("nu", flow_.velocity.diffusivity);
    scalar_.diffusivity = flow_.velocity.diffusivity;
    read_keys(deck_, scalar_property_keys(scalar_));
    define("kappa", scalar_.diffusivity);
    deck_.check_definitions();
  }

  void read_mesh() {
    MeshConfig& mesh = flow_.mesh;
    const auto [file, elements] = deck_.take_either("mesh.file", "mesh.elements");
    if (file != nullptr) {
      mesh.file = {file->path()};
      mesh.shape_origin = {file->path().string()};
    }
    if (const DeckValue* size = file != nullptr ? file : elements; !size->is_default)
      mesh.size_origin = {size->origin};
    read_keys(deck_, mesh_keys(mesh));
    require_box(deck_, mesh.box.lower, mesh.box.upper);
    for (const auto& [key, shapes] : {std::pair{"mesh.lower", !mesh.file},
                                      {"mesh.upper", !mesh.file},
                                      {"mesh.grading", mesh.box.grading != Point{}},
                                      {"mesh.deformation", mesh.box.deformation != 0},
                                      {"mesh.map", true}}) {
      if (shapes && deck_.has(key)) mesh.shape_origin = {deck_.take(key)->origin};
    }
  }

  // An exact solution stands in for the other formulas, and the deck's own for the case's.
  void read_equation(const std::string& field, Equation& equation, bool has_walls) {
    read_keys(deck_, equation_keys(field, equation, has_walls));
    const bool has_own_exact = deck_.has("exact." + field);
    const auto fill = [&](const std::string& table, FieldFormula& formulas) {
      if (!deck_.has(table + field) && (has_own_exact || formulas.empty()))
        formulas = equation.exact;
    };
    fill("initial.", equation.initial);
    if (has_walls) fill("walls.", equation.walls);
    equation.initial.resize(field == "scalar" ? 1 : 3);
    if (gives_fields(deck_) && !has_own_exact) equation.exact.clear();
  }

  void choose_scalar() {
    const DeckValue* enabled = deck_.take("scalar.enabled");
    const bool implied = flow_.buoyancy ||
                         gives_any(deck_, {"initial.scalar", "walls.scalar", "exact.scalar"}) ||
                         std::ranges::any_of(flow_.faces, &Face::gives_scalar);
    if (enabled != nullptr ? enabled->truth() : implied) flow_.scalar = scalar_;
    if (!flow_.scalar) flow_.buoyancy.reset();
    if (flow_.mesh.file) flow_.mesh.file->request.has_scalar = flow_.scalar.has_value();
  }

  // Its other keys may stay when its type is "none", so that one setting turns it off.
  void settle_filter() {
    FilterSettings& filter = flow_.filter;
    const DeckValue* type = deck_.take("filter.type");
    for (const char* key : {"filter.modes", "filter.weight"}) {
      if (type == nullptr && deck_.has(key)) deck_.take(key)->reject("needs a filter.type");
    }
    if (type == nullptr || filter.type == FilterType::none) return;
    if (!deck_.has("filter.weight"))
      filter.weight = filter.type == FilterType::relaxation ? 10 : 0.05;
    if (filter.modes >= flow_.mesh.degree)
      type->reject(
          fmt::format("needs filter.modes, {}, to be less than mesh.degree", filter.modes));
    if (filter.type == FilterType::each_step && filter.weight > 1)
      deck_.take("filter.weight")->reject("must be at most 1 for an explicit filter");
    if (filter.type == FilterType::relaxation && flow_.time.dt.value_or(0) * filter.weight > 0.9) {
      config_.findings.push_back(
          warning("strong-filter",
                  type->origin + " may be unstable: keep filter.weight times time.dt below 0.5"));
    }
  }

  void settle_duration() {
    const Timing& time = flow_.time;
    if (!time.end) return;
    const DeckValue& end = *deck_.take("time.end");
    if (*time.end <= time.begin)
      end.reject(fmt::format("must be later than the start, {}", time.begin));
    const double steps =
        (*time.end - time.begin) / time.dt.value_or(time.dt_max.value_or(INFINITY));
    if (!time.steps && steps > most_steps)
      end.reject(fmt::format("is more than {} steps away", most_steps));
    if (time.dt && !time.steps && time.unevenness == 0 &&
        std::abs(steps - std::round(steps)) > 1e-6) {
      config_.findings.push_back(
          warning("past-end", fmt::format("{} is not a whole number of steps away, so the results "
                                          "are those of time {:.6g}",
                                          end.origin, time.begin + std::ceil(steps) * *time.dt)));
    }
    if (flow_.averaging && flow_.averaging->from >= *time.end) {
      config_.findings.push_back(wrong(
          "empty-average",
          deck_.take("average.from")->origin + " is not before time.end, so nothing is averaged"));
    }
  }

  void settle_start() {
    const bool is_known = !flow_.velocity.exact.empty() && !(flow_.scalar && scalar_.exact.empty());
    const bool is_possible = is_known && !gives_any(deck_, {"initial.velocity", "initial.scalar",
                                                            "initial.perturbation"});
    const DeckValue* start = deck_.take("time.start");
    if (start == nullptr && is_possible) flow_.time.start = Start::exact;
    if (start != nullptr && flow_.time.start == Start::exact && !is_possible)
      start->reject("can be \"exact\" only with an exact velocity and scalar, and no [initial]");
  }

  void read_probes() {
    constexpr std::size_t most_probes = 1000;
    for (const auto& [name, place] : deck_.names_below("probe")) {
      if (flow_.probes.size() == most_probes)
        throw InputError(
            fmt::format("{}: this is beyond the limit of {} probes", place, most_probes));
      read_keys(deck_, probe_keys(flow_.probes.emplace_back(Probe{name, {place}})),
                fmt::format("probe.{}.", name), place);
    }
  }

  TomlDeck& deck_;
  FlowConfig config_;
  Flow& flow_ = config_.flow;
  Equation scalar_;  // read even if it is off, so that one setting turns it off
};

}  // namespace

TomlDeck open_deck(const DeckText& text, std::span<const Override> overrides) {
  const std::vector<std::string> known = known_keys();
  return {text.text, text.name, overrides,
          std::vector<std::string_view>(known.begin(), known.end())};
}

Mode read_mode(TomlDeck& deck) {
  constexpr std::array<std::string_view, 4> names{"flow", "update", "bp5", "bps5"};
  const DeckValue* mode = deck.take("mode");
  return mode != nullptr ? static_cast<Mode>(mode->choice(names)) : Mode::flow;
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
  const std::string defaults(shapes_mesh ? case_decks.back() : kershaw_deck);
  return FlowReader(deck, name, {"mode bps5", defaults}).read_poisson_problem();
}

}  // namespace tercet::bdf
