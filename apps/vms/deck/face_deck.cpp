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
    for (const DeckValue* unused :
         {take("inflow_sign"), take("fourier_modes"), take("waveform_period")}) {
      if (unused != nullptr && !rate->is_override) unused->reject("applies only to a waveform");
    }
    if (!face_.flow_rate.varies_in_time() && face_.inflow_at(0) < 0)
      config_.findings.push_back(warning(
          "reversed-inlet", rate->origin + " is negative, so the flow leaves through an inlet"));
  }

  void read_waveform(const std::string& name) {
    constexpr std::size_t longest_waveform = 16 << 20;
    constexpr std::array<std::string_view, 2> sign_names{"negative", "positive"};
    Waveform& waveform = face_.waveform.emplace(read_file(name, longest_waveform), name);
    const auto note = [&](Finding finding) {
      finding.text.insert(0, name + ": ");
      config_.findings.push_back(std::move(finding));
    };
    const DeckValue* sign = take("inflow_sign");
    if (sign == nullptr && std::abs(waveform.mean()) < 0.02 * waveform.peak()) {
      note(wrong("waveform-sign",
                 fmt::format("the mean is too near 0 to tell which values flow in: set "
                             "{}inflow_sign to \"negative\" or \"positive\"",
                             table_)));
      waveform.negate();
    } else if (sign != nullptr ? sign->choice(sign_names) == 0 : waveform.mean() <= 0) {
      waveform.negate();
    }
    config_.input_files.push_back({name, waveform.checksum()});
    if (const DeckValue* period = take("waveform_period")) waveform.stretch_to(period->positive());
    if (std::abs(waveform.jump()) > 1e-3 * waveform.peak())
      note(warning("waveform-jump",
                   "the last flow rate differs from the first, so each period begins with a jump"));

    if (const DeckValue* modes = take("fourier_modes"))
      return waveform.smooth(modes->whole(0, Waveform::most_modes));
    if (waveform.smooth_closely()) return;
    note(wrong("smoothed-waveform",
               fmt::format("even {} harmonics move a flow rate by {:.0f}% of the peak: smooth the "
                           "rows, or give {}fourier_modes",
                           waveform.mode_count(), 100 * waveform.largest_change() / waveform.peak(),
                           table_)));
  }

  TomlDeck& deck_;
  Config& config_;
  std::string table_;
  Face face_;
};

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
      {"inflow_sign"},      // it shows in the waveform's mean
      {"waveform_period"},  // and this in its checksum
      key("pressure", face.pressure, function_of_time).when(is(FaceType::outflow)),
      key("distal_pressure", face.pressure, function_of_time).when([&] {
        return face.is_lumped();
      }),
      key("backflow", face.backflow, &DeckValue::truth).when(is_outlet),
      Key{"absorbing", [](const DeckValue& given) { (void)given.truth(); }}.when(
          is_outlet),  // all are
      of_windkessel("resistance", model.proximal, FaceType::resistance),
      of_windkessel("proximal_resistance", model.proximal, FaceType::rcr),
      of_windkessel("capacitance", model.capacitance, FaceType::rcr),
      of_windkessel("distal_resistance", model.distal, FaceType::rcr),
      key("initial_pressure", model.initial_pressure, &DeckValue::number).when(is(FaceType::rcr))};
}

void read_faces(TomlDeck& deck, Config& config) {
  std::vector<Face>& faces = config.problem.faces;
  for (const auto& [name, place] : deck.names_below("boundary")) {
    Face face = FaceReader(deck, config, name, place).read();
    (face.type == FaceType::interior ? config.interior_faces : faces).push_back(std::move(face));
  }
}

}  // namespace tercet::vms
