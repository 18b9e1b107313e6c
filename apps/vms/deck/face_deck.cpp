#include "apps/vms/deck/face_deck.h"

#include <fmt/format.h>

#include "common/base/error.h"

namespace tercet::vms {
namespace {

Formula function_of_time(const DeckValue& value) {
  Formula formula(value);
  if (formula.varies_in_space()) value.reject("may depend on t, but not on x, y or z");
  return formula;
}

class FaceReader {
 public:
  FaceReader(TomlDeck& deck, Config& config, const std::string& name, const std::string& place)
      : deck_(deck),
        config_(config),
        table_(fmt::format("boundary.{}.", name)),
        face_{.name = name, .origin = {place}} {}

  Face read() && {
    read_keys(deck_, face_keys(face_), table_, face_.origin.text);
    if (face_.type == FaceType::inflow) read_inflow();
    if (face_.absorbing && face_.is_lumped())
      take("absorbing")->reject("is not needed: a lumped outlet lets sound out by itself");
    return std::move(face_);
  }

 private:
  const DeckValue* take(const char* key) { return deck_.take(table_ + key); }

  void read_inflow() {
    const auto [rate, file] = deck_.take_either(table_ + "flow_rate", table_ + "waveform");
    if (file != nullptr) return read_waveform(file->path().string());
    if (rate == nullptr)
      throw InputError(
          fmt::format("{}: {}flow_rate or waveform is missing", face_.origin.text, table_));
    for (const DeckValue* unused : {take("inflow_sign"), take("fourier_modes")}) {
      if (unused != nullptr && !rate->is_override) unused->reject("applies only to a waveform");
    }
    if (!face_.flow_rate.varies_in_time() && face_.inflow_at(0) < 0)
      config_.findings.push_back(warning(
          "reversed-inlet", rate->origin + " is negative, so the flow leaves through an inlet"));
  }

  void read_waveform(const std::string& name) {
    constexpr std::size_t longest_waveform = 16 << 20;
    constexpr Index usual_modes = 16, most_modes = 256;
    constexpr std::array<std::string_view, 2> sign_names{"negative", "positive"};
    const DeckValue* sign = take("inflow_sign");
    const std::size_t convention = sign != nullptr ? sign->choice(sign_names) : 0;
    Waveform& waveform =
        face_.waveform.emplace(read_file(name, longest_waveform), name, convention == 0 ? -1 : 1);
    config_.input_files.push_back({name, waveform.checksum()});
    const double noticeable = 1e-3 * waveform.peak();
    if (waveform.mean() < -noticeable) {
      config_.findings.push_back(wrong_if(
          sign == nullptr, "waveform-sign",
          fmt::format("{}: the mean flow leaves through this inlet, since {} values are read as "
                      "inflow; to flip "
                      "them, set {}inflow_sign = \"{}\"",
                      name, sign_names[convention], table_, sign_names[1 - convention])));
    }
    if (std::abs(waveform.jump()) > noticeable)
      config_.findings.push_back(warning(
          "waveform-jump",
          name + ": the last flow rate differs from the first, so each period begins with a jump"));

    const DeckValue* modes = take("fourier_modes");
    waveform.smooth(modes != nullptr ? modes->whole(0, most_modes)
                                     : std::min(usual_modes, waveform.row_count() / 2));
    if (const double change = waveform.largest_change();
        modes == nullptr && change > 0.05 * waveform.peak()) {
      config_.findings.push_back(
          wrong("smoothed-waveform",
                fmt::format("{}: smoothing moves a flow rate by {:.0f}% of the peak; raise "
                            "{}fourier_modes from {}, or set it to 0 for straight lines",
                            name, 100 * change / waveform.peak(), table_, waveform.mode_count())));
    }
  }

  TomlDeck& deck_;
  Config& config_;
  std::string table_;
  Face face_;
};

// Where only pressures drive the flow, it enters by any outflow face whose pressure is ever above
// another's. To damp that as backflow would lower the face's pressure by rho u^2/2.
bool is_pressure_inlet(const Face& face, const std::vector<Face>& faces) {
  const auto drives = [](const Face& other) {
    return other.type == FaceType::inflow || other.type == FaceType::velocity;
  };
  const auto may_be_lower = [&](const Face& other) {
    return other.is_outlet() && &other != &face &&
           (face.pressure.varies_in_time() || other.pressure.varies_in_time() ||
            other.pressure({}, 0) < face.pressure({}, 0));
  };
  return face.type == FaceType::outflow && std::ranges::none_of(faces, drives) &&
         std::ranges::any_of(faces, may_be_lower);
}

}  // namespace

Keys face_keys(Face& face) {
  const auto is = [&face](FaceType type) { return [&face, type] { return face.type == type; }; };
  const auto is_outlet = [&] { return face.is_outlet(); };
  const auto of_windkessel = [&](const char* name, double& value, FaceType type) {
    return key(name, value, &DeckValue::non_negative).when(is(type)).required();
  };
  const auto show_waveform = [&] {
    return face.waveform ? fmt::format("of mean {:.6g} and checksum {}", face.waveform->mean(),
                                       face.waveform->checksum())
                         : "";
  };
  Windkessel& model = face.windkessel;
  return {
      choice_key("type", face.type, type_names).required(),
      key("velocity", face.velocity, as<VectorFormula>).when(is(FaceType::velocity)).required(),
      choice_key("profile", face.profile, profile_names).when(is(FaceType::inflow)),
      key("flow_rate", face.flow_rate, function_of_time).or_else("waveform").when([&] {
        return face.type == FaceType::inflow && !face.waveform;
      }),
      {"waveform", nullptr, show_waveform},
      {"fourier_modes", nullptr,
       [&] { return face.waveform ? shown(face.waveform->mode_count()) : ""; }},
      {"inflow_sign"},  // it shows in the waveform's mean
      key("pressure", face.pressure, function_of_time).when(is(FaceType::outflow)),
      key("distal_pressure", face.pressure, function_of_time).when([&] {
        return face.is_lumped();
      }),
      key("backflow", face.backflow, &DeckValue::truth).when(is_outlet),
      key("absorbing", face.absorbing, &DeckValue::truth).when(is_outlet),
      of_windkessel("resistance", model.proximal, FaceType::resistance),
      of_windkessel("proximal_resistance", model.proximal, FaceType::rcr),
      of_windkessel("capacitance", model.capacitance, FaceType::rcr),
      of_windkessel("distal_resistance", model.distal, FaceType::rcr),
      key("initial_pressure", model.initial_pressure, &DeckValue::number).when(is(FaceType::rcr))};
}

void read_faces(TomlDeck& deck, Config& config) {
  std::vector<Face>& faces = config.problem.faces;
  for (const auto& [name, place] : deck.names_below("boundary"))
    faces.push_back(FaceReader(deck, config, name, place).read());
  const bool needs_level =
      config.problem.time.cycles || std::ranges::any_of(faces, &Face::is_lumped);
  for (Face& face : faces) {
    if (!deck.has(fmt::format("boundary.{}.backflow", face.name)) && is_pressure_inlet(face, faces))
      face.backflow = false;
    if (!face.absorbing || !needs_level) continue;
    throw InputError(
        fmt::format("{}: remove boundary.{}.absorbing: with lumped outlets or time.cycles, sound "
                    "leaves by itself",
                    face.origin.text, face.name));
  }
}

}  // namespace tercet::vms
