// A function of x, y, z and t that a deck gives as a number or as text.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "common/base/point.h"
#include "common/deck/toml_deck.h"

namespace tercet {

// Copies share one parser, so they must stay on one thread.
class Formula {
 public:
  Formula() = default;
  explicit Formula(double constant) : constant_(constant) {}

  // Throws InputError.
  explicit Formula(const DeckValue& value);

  // Throws InputError if the value is not finite.
  [[nodiscard]] double operator()(Point at, double time) const;

  [[nodiscard]] bool varies_in_space() const {
    return expression_ && expression_->varies_in_space();
  }
  [[nodiscard]] bool varies_in_z() const { return expression_ && expression_->varies_in_z(); }
  [[nodiscard]] bool varies_in_time() const {
    return expression_ && !fixed_time_ && expression_->varies_in_time();
  }

  // The same formula with t held at one value.
  [[nodiscard]] Formula at_time(double time) const {
    Formula fixed = *this;
    fixed.fixed_time_ = time;
    return fixed;
  }

  // With the definitions that it uses.
  [[nodiscard]] std::string text() const;

  bool operator==(const Formula& other) const { return text() == other.text(); }

 private:
  double constant_ = 0;
  std::optional<double> fixed_time_;
  std::shared_ptr<Expression> expression_;  // null for a constant
};

struct VectorFormula {
  std::array<Formula, 3> components;

  VectorFormula() = default;
  explicit VectorFormula(const DeckValue& list);

  [[nodiscard]] Point operator()(Point at, double time) const {
    return {components[0](at, time), components[1](at, time), components[2](at, time)};
  }

  [[nodiscard]] bool varies_in_time() const;
  bool operator==(const VectorFormula&) const = default;
};

std::string text_of(std::span<const Formula> formulas);

}  // namespace tercet
