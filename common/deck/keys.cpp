#include "common/deck/keys.h"

#include "common/base/error.h"

namespace tercet {

void read_keys(TomlDeck& deck, std::span<const Key> keys, const std::string& table,
               const std::string& place) {
  for (const Key& key : keys) {
    if (!key.read || (key.applies && !key.applies())) continue;
    const std::string name = table + key.name;
    if (key.is_required) {
      key.read(deck.require(name, place));
    } else if (const DeckValue* value = key.rival.empty()
                                            ? deck.take(name)
                                            : deck.take_either(name, table + key.rival).first) {
      key.read(*value);
    }
  }
}

void show_keys(const Keys& keys, std::map<std::string, std::string>& texts,
               const std::string& table) {
  for (const Key& key : keys) {
    if (!key.show || (key.applies && !key.applies())) continue;
    if (std::string text = key.show(); !text.empty()) texts[table + key.name] = std::move(text);
  }
}

void list_keys(const Keys& keys, std::vector<std::string>& names, const std::string& table) {
  for (const Key& key : keys) names.push_back(table + key.name);
}

Keys fluid_keys(double& density, double& kinematic_viscosity) {
  const auto over_density = [&](const DeckValue& value) { return value.non_negative() / density; };
  return {key("fluid.density", density, &DeckValue::positive),
          key("fluid.kinematic_viscosity", kinematic_viscosity, &DeckValue::non_negative)
              .or_else("fluid.dynamic_viscosity"),
          key("fluid.dynamic_viscosity", kinematic_viscosity, over_density)
              .or_else("fluid.kinematic_viscosity")
              .free()};
}

void require_box(TomlDeck& deck, Point lower, Point upper) {
  if (std::ranges::min(upper - lower) > 0) return;
  deck.take(deck.has("mesh.upper") ? "mesh.upper" : "mesh.lower")
      ->reject(fmt::format("leaves no box from {} to {}", to_text(lower), to_text(upper)));
}

}  // namespace tercet
