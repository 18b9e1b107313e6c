#include "common/deck/formula.h"

#include <fmt/format.h>

#include <algorithm>

namespace tercet {

Formula::Formula(const DeckValue& value) {
  if (!std::holds_alternative<std::string>(value.content)) {
    constant_ = value.number();
    return;
  }
  const auto expression = std::make_shared<Expression>(value.as_formula(), *value.definitions);
  if (expression->varies_in_time() || expression->varies_in_space()) {
    expression_ = expression;
  } else {
    constant_ = expression->evaluate({}, 0);
  }
}

double Formula::operator()(Point at, double time) const {
  time = fixed_time_.value_or(time);
  return expression_ ? expression_->evaluate(at, time) : constant_;
}

std::string Formula::text() const {
  return expression_ ? expression_->text() : fmt::format("{}", constant_ + 0.0);
}

VectorFormula::VectorFormula(const DeckValue& list) {
  std::ranges::transform(list.list(3), components.begin(),
                         [](const DeckValue& value) { return Formula(value); });
}

bool VectorFormula::varies_in_time() const {
  return std::ranges::any_of(components, &Formula::varies_in_time);
}

std::string text_of(std::span<const Formula> formulas) {
  std::string text;
  for (const Formula& formula : formulas) text += (text.empty() ? "" : "; ") + formula.text();
  return text;
}

}  // namespace tercet
