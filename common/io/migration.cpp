#include "common/io/migration.h"

#include <cmath>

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
  for (const char* unknown : {"first_mass", "first_energy"})
    attributes.try_emplace(unknown, std::nan(""));
  attributes.try_emplace("driving_force", 0.0);
  return {{"iteration_tally", {0, 0}}, {"step_control", {}}};
}

}  // namespace tercet
