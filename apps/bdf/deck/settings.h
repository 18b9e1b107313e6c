// A deck, with its built-in case behind it. Everything here throws InputError.
#pragma once

#include <algorithm>

#include "apps/bdf/deck/mesh_config.h"
#include "common/base/error.h"

namespace tercet::bdf {

inline bool gives_any(const TomlDeck& deck, std::initializer_list<const char*> keys) {
  return std::ranges::any_of(keys, [&](const char* key) { return deck.has(key); });
}

// None if the value is null.
inline FieldFormula formulas_of(const DeckValue* value, std::size_t components) {
  if (value == nullptr) return {};
  if (components == 1) return {Formula(*value)};
  const VectorFormula vector(*value);
  return {vector.components.begin(), vector.components.end()};
}

struct Settings {
  TomlDeck& deck;
  TomlDeck defaults;
  std::string name;  // the deck's

  // The deck's value, or else the case's, or else null.
  const DeckValue* take(const std::string& key) {
    const DeckValue* value = deck.take(key);
    return value != nullptr ? value : defaults.take(key);
  }

  // `place` is that of the table which needs the key.
  const DeckValue& require(const std::string& key, const std::string& place) {
    if (const DeckValue* value = deck.take(key)) return *value;
    throw InputError(place + ": " + key + " is missing");
  }

  template <class T, class Target>
  void set(const std::string& key, T (DeckValue::*check)() const, Target& target) {
    if (const DeckValue* value = take(key)) target = (value->*check)();
  }

  template <class T>
  void set_whole(const std::string& key, Index least, Index most, T& target) {
    if (const DeckValue* value = take(key)) target = static_cast<T>(value->whole(least, most));
  }

  // `names` are in the order of the enumerators.
  template <class Enum>
  void set_choice(const std::string& key, std::span<const std::string_view> names, Enum& target) {
    if (const DeckValue* value = take(key)) target = static_cast<Enum>(value->choice(names));
  }
};

}  // namespace tercet::bdf
