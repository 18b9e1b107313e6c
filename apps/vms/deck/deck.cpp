#include "apps/vms/deck/deck.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/vms/deck/duration.h"
#include "apps/vms/deck/face_deck.h"
#include "common/base/error.h"
#include "common/base/files.h"

namespace tercet::vms {
namespace {

constexpr Index most_cells_per_side = 100'000;
constexpr Index most_probe_points = 100'000;
constexpr std::size_t longest_probe_name = 200;
constexpr Index built_in_steps = 100;
constexpr Index most_cycles = 1'000'000;

Keys mesh_keys(BoxConfig& box) {
  Keys keys = box_keys(box.cells, most_cells_per_side, box.lower, box.upper);
  keys.push_back(key("mesh.map", box.map, as<VectorFormula>).free());
  keys.push_back({"mesh.sides",
                  [&](const DeckValue& names) {
                    std::ranges::transform(names.list(6), box.sides.begin(), &DeckValue::text);
                  },
                  [&] { return fmt::format("{}", fmt::join(box.sides, ", ")); }});
  return keys;
}

Keys flow_keys(Config& config) {
  Problem& problem = config.problem;
  Fluid& fluid = problem.fluid;
  Timing& time = problem.time;
  Keys keys{key("fluid.sound_speed", fluid.sound_speed, &DeckValue::positive),
            key("fluid.reference_speed", fluid.reference_speed, &DeckValue::non_negative),
            key("fluid.reference_length", fluid.reference_length, &DeckValue::positive),
            key("fluid.angular_frequency", fluid.angular_frequency, &DeckValue::non_negative),
            key("fluid.force", fluid.force, as<VectorFormula>),
            key("time.ramp", time.ramp, &DeckValue::non_negative),
            key("time.period", time.period, &DeckValue::positive),
            key("time.cycles", time.cycles, whole(1, most_cycles)).free(),
            key("time.cycle_tolerance", time.cycle_tolerance, &DeckValue::non_negative).free(),
            key("initial.velocity", problem.initial.velocity, as<VectorFormula>),
            key("initial.pressure", problem.initial.pressure, as<Formula>),
            key("exact.velocity", problem.exact.velocity, as<VectorFormula>).free(),
            key("exact.pressure", problem.exact.pressure, as<Formula>).free(),
            key("output.history_every", config.history_every, whole(0, most_steps)).free(),
            key("output.frame_interval", config.frame_interval, &DeckValue::positive)
                .or_else("output.frames_per_cycle")
                .free(),
            {"output.frames_per_cycle"},
            choice_key("kernels", config.schedule, kernel_names).free(),
            {"mesh.file"},
            {"define.*"}};
  for (const Keys& shared :
       {fluid_keys(fluid.density, fluid.viscosity), time_keys(time, most_steps)})
    keys.insert(keys.end(), shared.begin(), shared.end());
  return keys;
}

Keys probe_keys(ProbeLine& probe) {
  return {key("from", probe.from, &DeckValue::point).required(),
          key("to", probe.to, &DeckValue::point).required(),
          key("points", probe.points, whole(1, most_probe_points))};
}

TomlDeck open_deck(std::string_view text, const std::string& name,
                   std::span<const Override> overrides) {
  Config config;
  BoxConfig box;
  Face face;
  ProbeLine probe;
  std::vector<std::string> known;
  list_keys(mesh_keys(box), known);
  list_keys(flow_keys(config), known);
  list_keys(face_keys(face), known, "boundary.*.");
  list_keys(probe_keys(probe), known, "probe.*.");
  return {text, name, overrides, std::vector<std::string_view>(known.begin(), known.end())};
}

class DeckReader {
 public:
  DeckReader(std::string_view text, const std::string& name, std::span<const Override> overrides)
      : deck_(open_deck(text, name, overrides)),
        config_{.name = name, .mesh_origin = name},
        is_built_in_(text.empty()) {}

  Config read() && {
    deck_.check_definitions();
    read_mesh();
    read_keys(deck_, flow_keys(config_));
    Timing& time = config_.problem.time;
    if (time.end) time.end = deck_.take("time.end")->positive();
    if (is_built_in_ && time.is_until_steady()) time.steps = built_in_steps;
    read_faces(deck_, config_);
    if (config_.problem.faces.empty() && config_.problem.box) pose_duct_flow(*config_.problem.box);
    settle_duration(config_);
    if (!time.cycles && deck_.has("time.cycle_tolerance"))
      deck_.take("time.cycle_tolerance")->reject("needs time.cycles, the most to run");
    read_frames_per_cycle();
    for (const auto& [name, place] : deck_.names_below("probe")) read_probe(name, place);
    config_.problem.ensemble = deck_.take_ensemble();
    deck_.require_all_taken();
    return std::move(config_);
  }

 private:
  void read_mesh() {
    const auto [file, cells] = deck_.take_either("mesh.file", "mesh.elements");
    if (file != nullptr) {
      config_.mesh_file = file->path();
      config_.mesh_origin = file->origin;
      return;
    }
    if (cells != nullptr) config_.mesh_origin = cells->origin;
    BoxConfig& box = config_.problem.box.emplace();
    read_keys(deck_, mesh_keys(box));
    require_box(deck_, box.lower, box.upper);
  }

  void read_frames_per_cycle() {
    const DeckValue* count = deck_.take("output.frames_per_cycle");
    if (count == nullptr || config_.frame_interval > 0) return;
    const double period = config_.problem.period;
    if (period == 0) count->reject("needs time.period or a waveform");
    config_.frame_interval = period / static_cast<double>(count->whole(1, most_steps));
  }

  // A box with no boundary conditions is a duct along z, with a mean speed of 1.
  void pose_duct_flow(const BoxConfig& box) {
    if (box.sides != BoxConfig().sides) return;
    const Point size = box.upper - box.lower;
    const Origin origin{config_.mesh_origin};
    config_.problem.faces = {{.name = "inlet",
                              .origin = origin,
                              .type = FaceType::inflow,
                              .flow_rate = Formula(size[0] * size[1])},
                             {.name = "outlet", .origin = origin, .type = FaceType::outflow},
                             {.name = "wall", .origin = origin, .type = FaceType::wall}};
  }

  void read_probe(const std::string& name, const std::string& place) {
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c == '-';
    };
    if (!std::ranges::all_of(name, is_plain) || name.size() > longest_probe_name) {
      throw InputError(
          fmt::format("{}: a probe names a file, so its name must be letters, digits, _ and -, up "
                      "to the limit of {}",
                      place, longest_probe_name));
    }
    read_keys(deck_, probe_keys(config_.probes.emplace_back(ProbeLine{name})),
              fmt::format("probe.{}.", name), place);
  }

  TomlDeck deck_;
  Config config_;
  bool is_built_in_;
};

}  // namespace

Config parse_deck(std::string_view text, const std::string& name,
                  std::span<const Override> overrides) {
  return DeckReader(text, name, overrides).read();
}

std::map<std::string, std::string> settings_of(Config config) {
  std::map<std::string, std::string> texts;
  if (config.problem.box) show_keys(mesh_keys(*config.problem.box), texts);
  show_keys(flow_keys(config), texts);
  for (Face& face : config.problem.faces)
    show_keys(face_keys(face), texts, fmt::format("boundary.{}.", face.name));
  return texts;
}

}  // namespace tercet::vms
