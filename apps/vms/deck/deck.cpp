#include "apps/vms/deck/deck.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/vms/deck/face_deck.h"
#include "apps/vms/deck/pulse.h"
#include "common/base/error.h"
#include "common/base/files.h"

namespace tercet::vms {
namespace {

constexpr auto known_keys = std::to_array<std::string_view>({"define.*",
                                                             "mesh.file",
                                                             "mesh.cells",
                                                             "mesh.lower",
                                                             "mesh.upper",
                                                             "mesh.map",
                                                             "mesh.sides",
                                                             "fluid.density",
                                                             "fluid.kinematic_viscosity",
                                                             "fluid.dynamic_viscosity",
                                                             "fluid.sound_speed",
                                                             "fluid.reference_speed",
                                                             "fluid.reference_length",
                                                             "fluid.angular_frequency",
                                                             "fluid.force",
                                                             "time.end",
                                                             "time.steps",
                                                             "time.cfl",
                                                             "time.dt",
                                                             "time.ramp",
                                                             "time.period",
                                                             "time.cycles",
                                                             "time.cycle_tolerance",
                                                             "initial.velocity",
                                                             "initial.pressure",
                                                             "exact.velocity",
                                                             "exact.pressure",
                                                             "boundary.*.type",
                                                             "boundary.*.velocity",
                                                             "boundary.*.profile",
                                                             "boundary.*.flow_rate",
                                                             "boundary.*.waveform",
                                                             "boundary.*.inflow_sign",
                                                             "boundary.*.pressure",
                                                             "boundary.*.absorbing",
                                                             "boundary.*.backflow",
                                                             "boundary.*.fourier_modes",
                                                             "boundary.*.resistance",
                                                             "boundary.*.proximal_resistance",
                                                             "boundary.*.capacitance",
                                                             "boundary.*.distal_resistance",
                                                             "boundary.*.distal_pressure",
                                                             "boundary.*.initial_pressure",
                                                             "output.frame_interval",
                                                             "output.frames_per_cycle",
                                                             "output.history_every",
                                                             "probe.*.from",
                                                             "probe.*.to",
                                                             "probe.*.points"});

constexpr Index most_cells_per_side = 100'000;
constexpr Index most_probe_points = 100'000;
constexpr std::size_t longest_probe_name = 200;
constexpr Index most_cycles = 1'000'000;

class DeckReader {
 public:
  DeckReader(std::string_view text, const std::string& name, std::span<const Override> overrides)
      : deck_(text, name, overrides, known_keys), config_{.name = name, .mesh_origin = name} {}

  Config read() && {
    deck_.check_definitions();
    read_mesh();
    read_fluid();
    read_time();
    config_.problem.initial = read_fields("initial");
    config_.problem.exact = read_fields("exact");
    read_faces(deck_, config_);
    if (config_.problem.faces.empty() && config_.problem.box) pose_duct_flow(*config_.problem.box);
    settle_pulse(config_);
    read_output();
    for (const auto& [name, place] : deck_.names_below("probe")) read_probe(name, place);
    config_.problem.ensemble = deck_.take_ensemble();
    deck_.require_all_taken();
    return std::move(config_);
  }

 private:
  std::optional<double> number(const std::string& key, double (DeckValue::*check)() const) {
    const DeckValue* value = deck_.take(key);
    return value != nullptr ? std::optional((value->*check)()) : std::nullopt;
  }

  std::optional<VectorFormula> vector(const std::string& key) {
    const DeckValue* value = deck_.take(key);
    return value != nullptr ? std::optional(VectorFormula(*value)) : std::nullopt;
  }

  void read_mesh() {
    const auto [file, cells] = deck_.take_either("mesh.file", "mesh.cells");
    if (file != nullptr) {
      config_.mesh_file = file->path();
      config_.mesh_origin = file->origin;
      return;
    }
    BoxConfig& box = config_.problem.box.emplace();
    if (cells != nullptr) {
      config_.mesh_origin = cells->origin;
      std::ranges::transform(cells->list(3), box.cells.begin(), [](const DeckValue& count) {
        return count.whole(1, most_cells_per_side);
      });
    }
    const DeckValue* lower = deck_.take("mesh.lower");
    const DeckValue* upper = deck_.take("mesh.upper");
    if (lower != nullptr) box.lower = lower->point();
    if (upper != nullptr) box.upper = upper->point();
    if (std::ranges::min(box.upper - box.lower) <= 0) {
      (upper != nullptr ? upper : lower)
          ->reject(
              fmt::format("leaves no box from {} to {}", to_text(box.lower), to_text(box.upper)));
    }
    box.map = vector("mesh.map");
    if (const DeckValue* sides = deck_.take("mesh.sides")) {
      std::ranges::transform(sides->list(6), box.sides.begin(), &DeckValue::text);
    }
  }

  void read_fluid() {
    Fluid& fluid = config_.problem.fluid;
    fluid.density = number("fluid.density", &DeckValue::positive).value_or(fluid.density);
    const auto [kinematic, dynamic] =
        deck_.take_either("fluid.kinematic_viscosity", "fluid.dynamic_viscosity");
    if (kinematic != nullptr) fluid.viscosity = kinematic->non_negative();
    if (dynamic != nullptr) fluid.viscosity = dynamic->non_negative() / fluid.density;
    fluid.sound_speed = number("fluid.sound_speed", &DeckValue::positive);
    fluid.reference_speed = number("fluid.reference_speed", &DeckValue::non_negative);
    fluid.reference_length = number("fluid.reference_length", &DeckValue::positive);
    fluid.angular_frequency = number("fluid.angular_frequency", &DeckValue::non_negative);
    fluid.force = vector("fluid.force");
  }

  void read_time() {
    constexpr Index default_steps = 100;
    Timing& time = config_.problem.time;
    time.end = number("time.end", &DeckValue::positive);
    if (const DeckValue* steps = deck_.take("time.steps")) time.steps = steps->whole(0, most_steps);
    time.period = number("time.period", &DeckValue::positive);
    if (const DeckValue* cycles = deck_.take("time.cycles"))
      time.cycles = cycles->whole(1, most_cycles);
    if (const DeckValue* tolerance = deck_.take("time.cycle_tolerance")) {
      if (!time.cycles) tolerance->reject("needs time.cycles, the most to run");
      time.cycle_tolerance = tolerance->non_negative();
    }
    if (!time.end && !time.steps && !time.cycles) time.steps = default_steps;
    // A step size is used exactly as given, unless --set asks for a CFL number in its place.
    const DeckValue* dt = deck_.take("time.dt");
    const DeckValue* cfl = deck_.take("time.cfl");
    if (dt != nullptr && (dt->is_override || cfl == nullptr || !cfl->is_override)) {
      time.dt = dt->positive();
    } else if (cfl != nullptr) {
      time.cfl = cfl->positive();
    }
    time.ramp = number("time.ramp", &DeckValue::non_negative);
  }

  void read_output() {
    if (const auto* every = deck_.take("output.history_every"))
      config_.history_every = every->whole(0, most_steps);
    const auto [interval, count] =
        deck_.take_either("output.frame_interval", "output.frames_per_cycle");
    if (interval != nullptr) config_.frame_interval = interval->positive();
    if (count == nullptr) return;
    const double period = config_.problem.pulse.period;
    if (period == 0) count->reject("needs time.period or a waveform");
    config_.frame_interval = period / static_cast<double>(count->whole(1, most_steps));
  }

  Fields read_fields(const std::string& table) {
    Fields fields{.velocity = vector(table + ".velocity")};
    if (const DeckValue* pressure = deck_.take(table + ".pressure")) {
      fields.pressure.emplace(*pressure);
    }
    return fields;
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
    const std::string table = fmt::format("probe.{}.", name);
    ProbeLine probe{name, required_value(deck_, table + "from", place).point(),
                    required_value(deck_, table + "to", place).point()};
    if (const auto* points = deck_.take(table + "points"))
      probe.points = points->whole(1, most_probe_points);
    config_.probes.push_back(probe);
  }

  TomlDeck deck_;
  Config config_;
};

}  // namespace

Config parse_deck(std::string_view text, const std::string& name,
                  std::span<const Override> overrides) {
  return DeckReader(text, name, overrides).read();
}

}  // namespace tercet::vms
