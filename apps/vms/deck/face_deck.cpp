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
    face_.type = static_cast<FaceType>(require("type").choice(type_names));
    if (face_.type == FaceType::velocity) face_.velocity = VectorFormula(require("velocity"));
    if (face_.type == FaceType::inflow) read_inflow();
    if (face_.is_outlet()) read_outlet();
    return std::move(face_);
  }

 private:
  const DeckValue* take(const char* key) { return deck_.take(table_ + key); }
  const DeckValue& require(const char* key) {
    return required_value(deck_, table_ + key, face_.origin.text);
  }

  void read_outlet() {
    if (const auto* value = take(face_.is_lumped() ? "distal_pressure" : "pressure"))
      face_.pressure = function_of_time(*value);
    if (const auto* value = take("backflow")) face_.backflow = value->truth();
    if (const auto* value = take("absorbing")) {
      face_.absorbing = value->truth();
      if (face_.absorbing && face_.is_lumped())
        value->reject("is not needed: a lumped outlet lets sound out by itself");
    }
    Windkessel& model = face_.windkessel;
    if (face_.type == FaceType::resistance) model.proximal = require("resistance").non_negative();
    if (face_.type != FaceType::rcr) return;
    model.proximal = require("proximal_resistance").non_negative();
    model.capacitance = require("capacitance").non_negative();
    model.distal = require("distal_resistance").non_negative();
    if (const auto* value = take("initial_pressure")) model.initial_pressure = value->number();
  }

  void read_inflow() {
    if (const DeckValue* profile = take("profile"))
      face_.profile = static_cast<Profile>(profile->choice(profile_names));
    const auto [rate, file] = deck_.take_either(table_ + "flow_rate", table_ + "waveform");
    if (file != nullptr) return read_waveform(file->path().string());
    if (rate == nullptr)
      throw InputError(
          fmt::format("{}: {}flow_rate or waveform is missing", face_.origin.text, table_));
    for (const DeckValue* unused : {take("inflow_sign"), take("fourier_modes")}) {
      if (unused != nullptr && !rate->is_override) unused->reject("applies only to a waveform");
    }
    face_.flow_rate = function_of_time(*rate);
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

const DeckValue& required_value(TomlDeck& deck, const std::string& key, const std::string& place) {
  if (const DeckValue* value = deck.take(key)) return *value;
  throw InputError(fmt::format("{}: {} is missing", place, key));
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
