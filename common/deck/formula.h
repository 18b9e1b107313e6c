// A function of x, y, z and t that a deck gives as a number or as text.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include "common/deck/toml_deck.h"
#include "common/mesh/point.h"

namespace tercet {

// Named formulas that others may use.
using Definitions = std::map<std::string, DeckValue>;

// Copies share one parser, so they must stay on one thread.
class Formula {
 public:
  Formula() = default;
  explicit Formula(double constant) : constant_(constant) {}

  // Throws InputError.
  Formula(const DeckValue& value, const Definitions& definitions);

  // Throws InputError if the value is not finite.
  [[nodiscard]] double operator()(Point at, double time) const;

  [[nodiscard]] bool varies_in_space() const { return varies_in_space_; }
  [[nodiscard]] bool varies_in_time() const { return varies_in_time_; }

  bool operator==(const Formula& other) const {
    return constant_ == other.constant_ && text_ == other.text_;
  }

 private:
  class Parser;

  double constant_ = 0;
  std::string text_;  // with the definitions that it uses; empty for a constant
  std::shared_ptr<Parser> parser_;
  bool varies_in_space_ = false;
  bool varies_in_time_ = false;
};

struct VectorFormula {
  std::array<Formula, 3> components;

  VectorFormula() = default;
  VectorFormula(const DeckValue& list, const Definitions& definitions);

  [[nodiscard]] Point operator()(Point at, double time) const {
    return {components[0](at, time), components[1](at, time), components[2](at, time)};
  }

  [[nodiscard]] bool varies_in_time() const;
  bool operator==(const VectorFormula&) const = default;
};

// Adds the keys of a table to `definitions`, or replaces them there. Throws InputError.
Definitions read_definitions(TomlDeck& deck, const std::string& table,
                             Definitions definitions = {});

}  // namespace tercet
