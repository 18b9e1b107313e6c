// An app lists each key of its decks once, bound to the setting that it fills. That list gives the
// reading, the suggestions for an unknown key, and what a restart compares.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>

#include "common/deck/formula.h"

namespace tercet {

struct Key {
  std::string name;
  std::function<void(const DeckValue&)> read;  // null if the app's own code takes the value
  std::function<std::string()> show;           // for a restart; empty text if it is not set
  std::function<bool()> applies;               // null if it always does
  std::string rival;
  bool is_required = false;

  // A restart may change it, since it does not shape the flow.
  [[nodiscard]] Key free() && { return show = nullptr, std::move(*this); }

  // Otherwise a deck that gives it is refused. The test sees the keys before it.
  [[nodiscard]] Key when(std::function<bool()> test) && {
    return applies = std::move(test), std::move(*this);
  }

  // A deck may give only one of the two, but --set displaces the deck's.
  [[nodiscard]] Key or_else(std::string other) && {
    return rival = std::move(other), std::move(*this);
  }

  [[nodiscard]] Key required() && { return is_required = true, std::move(*this); }
};

using Keys = std::vector<Key>;

// `table` is put before each name, and `place` is where that table begins. Throws InputError.
void read_keys(TomlDeck& deck, std::span<const Key> keys, const std::string& table = "",
               const std::string& place = "");

void show_keys(const Keys& keys, std::map<std::string, std::string>& texts,
               const std::string& table = "");

void list_keys(const Keys& keys, std::vector<std::string>& names, const std::string& table = "");

std::string shown(const auto& value) { return fmt::format("{}", value); }
inline std::string shown(Point point) { return to_text(point); }
inline std::string shown(const Formula& formula) { return formula.text(); }
inline std::string shown(const std::vector<Formula>& formulas) { return text_of(formulas); }
inline std::string shown(const VectorFormula& vector) { return text_of(vector.components); }
template <class T>
std::string shown(const std::optional<T>& value) {
  return value ? shown(*value) : "";
}

// `parse` turns a DeckValue into the setting, as &DeckValue::positive does.
template <class Setting, class Parse>
Key key(std::string name, Setting& setting, Parse parse) {
  return {std::move(name),
          [&setting, parse](const DeckValue& value) { setting = std::invoke(parse, value); },
          [&setting] { return shown(setting); }};
}

template <class T>
T as(const DeckValue& value) {
  return T(value);
}

template <class T = Index>
auto whole(Index least, Index most) {
  return [=](const DeckValue& value) { return static_cast<T>(value.whole(least, most)); };
}

// `names` are in the order of the enumerators.
template <class Enum>
Key choice_key(std::string name, Enum& setting, std::span<const std::string_view> names) {
  return {std::move(name),
          [&setting, names](const DeckValue& value) {
            setting = static_cast<Enum>(value.choice(names));
          },
          [&setting, names] { return std::string(names[static_cast<std::size_t>(setting)]); }};
}

// The keys that mean the same in every app.

// The density comes first.
Keys fluid_keys(double& density, double& kinematic_viscosity);

// For a struct with `end`, `steps`, `dt` and `cfl`.
Keys time_keys(auto& time, Index most_steps) {
  return {key("time.end", time.end, &DeckValue::number).free(),
          key("time.steps", time.steps, whole(0, most_steps)).free(),
          key("time.dt", time.dt, &DeckValue::positive).or_else("time.cfl"),
          key("time.cfl", time.cfl, &DeckValue::positive).when([&time] { return !time.dt; })};
}

// A checkpoint knows its mesh by itself, so these are free.
template <class Count>
Keys box_keys(std::array<Count, 3>& elements, Index most_per_side, Point& lower, Point& upper) {
  const auto read_counts = [&elements, most_per_side](const DeckValue& list) {
    std::ranges::transform(list.list(3), elements.begin(), whole<Count>(1, most_per_side));
  };
  return {{"mesh.elements", read_counts},
          key("mesh.lower", lower, &DeckValue::point).free(),
          key("mesh.upper", upper, &DeckValue::point).free()};
}

// Throws InputError unless the corners that box_keys() gave enclose a volume.
void require_box(TomlDeck& deck, Point lower, Point upper);

}  // namespace tercet
