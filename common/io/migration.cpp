#include "common/io/migration.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/text.h"

namespace tercet {

// docs/files.md says what each stand-in means for a restart. Those of other apps do no harm.
SmallArrays migrate(Attributes& attributes) {
  if (attributes.at("format") != Attribute(checkpoint_format) ||
      attributes.at("format_version") != Attribute(Index{1}))
    return {};
  attributes.try_emplace("lineage", attributes.at("checksum"));
  for (const char* unknown : {"physics", "input_checksums", "findings", "checks"})
    attributes.try_emplace(unknown, "");
  auto& physics = std::get<std::string>(attributes.at("physics"));
  constexpr std::string_view slip = ".type=slip\n";
  while (physics.find(slip) != std::string::npos)
    physics.replace(physics.find(slip), slip.size(), ".type=symmetry\n");
  // Among the settings were values that VMS derived, and a key that has no effect now.
  const std::string given = std::get<std::string>(attributes.at("deck")) +
                            std::get<std::string>(attributes.at("overrides"));
  std::string kept;
  for (std::string_view lines = physics; !lines.empty();) {
    const std::string_view line = take_line(lines);
    const auto is_derived = [&](std::string_view key) {
      return line.starts_with(key) && given.find(key.substr(key.find('.') + 1)) == given.npos;
    };
    constexpr std::array derived{"fluid.sound_speed", "fluid.reference_speed",
                                 "fluid.reference_length", "time.ramp"};
    if (std::ranges::none_of(derived, is_derived) && line.find(".absorbing=") == line.npos)
      (kept += line) += '\n';
  }
  physics = kept;
  attributes.try_emplace("outlet_types", "");
  for (const char* unknown : {"first_mass", "first_energy"})
    attributes.try_emplace(unknown, std::nan(""));
  for (const char* none : {"driving_force", "sound_speed"}) attributes.try_emplace(none, 0.0);
  return {{"iteration_tally", {0, 0}},
          {"step_control", {}},
          {"outlets", {}},
          {"is_inlet", {}},
          {"window", {}}};
}

}  // namespace tercet
