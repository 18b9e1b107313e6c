#include "apps/vms/deck.h"

#include <fmt/format.h>

#include <algorithm>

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
                                                             "output.history_every",
                                                             "probe.*.from",
                                                             "probe.*.to",
                                                             "probe.*.points"});

constexpr std::array<std::string_view, 2> sign_names{"negative", "positive"};

constexpr Index most_cells_per_side = 100'000;
constexpr Index most_probe_points = 100'000;
constexpr std::size_t longest_probe_name = 200;
constexpr std::size_t longest_waveform = 16 << 20;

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
    for (const auto& [name, place] : deck_.names_below("boundary")) read_face(name, place);
    if (config_.problem.faces.empty() && config_.problem.box) pose_duct_flow(*config_.problem.box);
    if (const auto* every = deck_.take("output.history_every")) {
      config_.history_every = every->whole(0, most_steps);
    }
    for (const auto& [name, place] : deck_.names_below("probe")) read_probe(name, place);
    config_.problem.ensemble = deck_.take_ensemble();
    deck_.require_all_taken();
    return std::move(config_);
  }

 private:
  const DeckValue& require(const std::string& key, const std::string& place) {
    if (const DeckValue* value = deck_.take(key)) return *value;
    throw InputError(fmt::format("{}: {} is missing", place, key));
  }

  std::optional<double> number(const std::string& key, double (DeckValue::*check)() const) {
    const DeckValue* value = deck_.take(key);
    return value != nullptr ? std::optional((value->*check)()) : std::nullopt;
  }

  std::optional<VectorFormula> vector(const std::string& key) {
    const DeckValue* value = deck_.take(key);
    return value != nullptr ? std::optional(VectorFormula(*value)) : std::nullopt;
  }

  Formula function_of_time(const DeckValue& value) {
    Formula formula(value);
    if (formula.varies_in_space()) value.reject("may depend on t, but not on x, y or z");
    return formula;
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
    if (!time.end && !time.steps) time.steps = default_steps;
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

  Fields read_fields(const std::string& table) {
    Fields fields{.velocity = vector(table + ".velocity")};
    if (const DeckValue* pressure = deck_.take(table + ".pressure")) {
      fields.pressure.emplace(*pressure);
    }
    return fields;
  }

  void read_face(const std::string& name, const std::string& place) {
    const std::string table = fmt::format("boundary.{}.", name);
    Face face{.name = name, .origin = {place}};
    face.type = static_cast<FaceType>(require(table + "type", place).choice(type_names));
    if (face.type == FaceType::velocity) {
      face.velocity = VectorFormula(require(table + "velocity", place));
    } else if (face.type == FaceType::inflow) {
      read_inflow(face, table);
    } else if (face.type == FaceType::outflow) {
      if (const auto* value = deck_.take(table + "pressure"))
        face.pressure = function_of_time(*value);
      if (const auto* value = deck_.take(table + "absorbing")) face.absorbing = value->truth();
      if (const auto* value = deck_.take(table + "backflow")) face.backflow = value->truth();
    }
    config_.problem.faces.push_back(std::move(face));
  }

  void read_inflow(Face& face, const std::string& table) {
    if (const DeckValue* profile = deck_.take(table + "profile")) {
      face.profile = static_cast<Profile>(profile->choice(profile_names));
    }
    const auto [rate, file] = deck_.take_either(table + "flow_rate", table + "waveform");
    const DeckValue* sign = deck_.take(table + "inflow_sign");
    if (file == nullptr) {
      if (rate == nullptr) {
        throw InputError(
            fmt::format("{}: {}flow_rate or waveform is missing", face.origin.text, table));
      }
      if (sign != nullptr && !rate->is_override) sign->reject("applies only to a waveform");
      face.flow_rate = function_of_time(*rate);
      if (!face.flow_rate.varies_in_time() && face.inflow_at(0) < 0) {
        config_.warnings.push_back(rate->origin +
                                   " is negative, so the flow leaves through an inlet");
      }
      return;
    }
    const std::size_t convention = sign != nullptr ? sign->choice(sign_names) : 0;
    const std::string name = file->path().string();
    const Waveform& waveform =
        face.waveform.emplace(read_file(name, longest_waveform), name, convention == 0 ? -1 : 1);
    config_.input_files.push_back({name, waveform.checksum()});
    const double noticeable = 1e-3 * waveform.peak();
    if (waveform.mean() < -noticeable) {
      config_.warnings.push_back(
          fmt::format("{}: the mean flow leaves through this inlet, since {} values are read as "
                      "inflow; to flip "
                      "them, set {}inflow_sign = \"{}\"",
                      name, sign_names[convention], table, sign_names[1 - convention]));
    }
    if (std::abs(waveform.jump()) > noticeable) {
      config_.warnings.push_back(
          name + ": the last flow rate differs from the first, so each period begins with a jump");
    }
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
    ProbeLine probe{name, require(table + "from", place).point(),
                    require(table + "to", place).point()};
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
