#include "common/deck/formula.h"

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <set>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {
namespace {

constexpr std::array<std::string_view, 4> variable_names{"x", "y", "z", "t"};

// ber x + i bei x = J0(x i^(3/2)), of which Womersley's profile is made. The power series keeps
// ten digits up to x = 40.
std::complex<double> kelvin(double x) {
  std::complex<double> term = 1;
  std::complex<double> sum = 1;
  for (int k = 1; k < 200 && std::abs(term) > 1e-17 * std::abs(sum); ++k) {
    term *= std::complex(0.0, x * x / (4 * k * k));
    sum += term;
  }
  return std::abs(x) <= 40 ? sum : std::complex<double>(NAN, NAN);
}

std::string text_of(const DeckValue& value) {
  if (std::holds_alternative<std::string>(value.content)) return value.text();
  return fmt::format("{}", value.number());
}

}  // namespace

class Formula::Parser {
 public:
  // The text is the assignments of the definitions that are used, then the formula itself.
  Parser(const DeckValue& value, const Definitions& definitions) : origin_(value.origin) {
    parser_.ClearConst();  // muParser's own _pi has only 13 digits
    for (const char* name : {"pi", "_pi"}) parser_.DefineConst(name, std::numbers::pi);
    parser_.DefineConst("_e", std::numbers::e);
    parser_.DefineFun("ber", [](double x) { return kelvin(x).real(); });
    parser_.DefineFun("bei", [](double x) { return kelvin(x).imag(); });
    for (std::size_t k = 0; k < variables_.size(); ++k) {
      parser_.DefineVar(std::string(variable_names[k]), &variables_[k]);
    }
    const std::string own_text = resolve(value, definitions);
    text += own_text;
    checked(value, [&] {
      parser_.SetExpr(text);
      parser_.Eval();
    });
  }

  double evaluate(Point at, double time) {
    variables_ = {at[0], at[1], at[2], time};
    const double result = parser_.Eval();
    if (std::isfinite(result)) return result;
    throw InputError(fmt::format("{} is not finite at {}, t = {}", origin_, to_text(at), time));
  }

  std::string text;
  std::set<std::string> used_variables;

 private:
  template <class Calls>
  static void checked(const DeckValue& value, const Calls& calls) {
    try {
      calls();
    } catch (const mu::ParserError& error) {
      value.reject(fmt::format("is not a valid formula: {}", error.GetMsg()));
    }
  }

  // Checks one formula, adds the definitions that it needs to `text`, and returns its own text.
  std::string resolve(const DeckValue& value, const Definitions& definitions) {
    const std::string own_text = text_of(value);
    mu::varmap_type names;
    checked(value, [&] {
      parser_.SetExpr(own_text);
      names = parser_.GetUsedVar();
    });
    for (const auto& [name, address] : names) {
      if (std::ranges::find(variable_names, name) != variable_names.end()) {
        used_variables.insert(name);
      } else if (!parser_.GetVar().contains(name)) {
        define(name, value, definitions);
      }
    }
    int results = 0;
    checked(value, [&] {
      parser_.SetExpr(own_text);
      parser_.Eval(results);
    });
    if (results != 1) value.reject("has a comma outside a function: write a decimal point");
    return "(" + own_text + ")";
  }

  void define(const std::string& name, const DeckValue& user, const Definitions& definitions) {
    const auto definition = definitions.find(name);
    if (definition == definitions.end()) {
      std::vector<std::string_view> known{"pi"};
      for (const auto& entry : definitions) known.emplace_back(entry.first);
      user.reject(fmt::format("uses {}, which is not x, y, z, t or defined{}", quote(name),
                              name.size() > 2 ? suggestion(name, known) : ""));
    }
    const auto [slot, is_new] = defined_.try_emplace(name, 0);
    if (!is_new) definition->second.reject("is defined in terms of itself");
    const std::string own_text = resolve(definition->second, definitions);
    text += fmt::format("{}={},", name, own_text);
    parser_.DefineVar(name, &slot->second);
  }

  mu::Parser parser_;
  std::string origin_;
  std::array<double, 4> variables_{};
  std::map<std::string, double> defined_;
};

Formula::Formula(const DeckValue& value, const Definitions& definitions) {
  if (!std::holds_alternative<std::string>(value.content)) {
    constant_ = value.number();
    return;
  }
  const auto parser = std::make_shared<Parser>(value, definitions);
  varies_in_time_ = parser->used_variables.erase("t") > 0;
  varies_in_space_ = !parser->used_variables.empty();
  if (varies_in_time_ || varies_in_space_) {
    parser_ = parser;
    text_ = parser->text;
  } else {
    constant_ = parser->evaluate({}, 0);
  }
}

double Formula::operator()(Point at, double time) const {
  return parser_ ? parser_->evaluate(at, time) : constant_;
}

VectorFormula::VectorFormula(const DeckValue& list, const Definitions& definitions) {
  std::ranges::transform(list.list(3), components.begin(),
                         [&](const DeckValue& value) { return Formula(value, definitions); });
}

bool VectorFormula::varies_in_time() const {
  return std::ranges::any_of(components, &Formula::varies_in_time);
}

Definitions read_definitions(TomlDeck& deck, const std::string& table, Definitions definitions) {
  for (const auto& [name, place] : deck.names_below(table)) {
    const DeckValue& value = *deck.take(fmt::format("{}.{}", table, name));
    if (name == "pi" || std::ranges::find(variable_names, name) != variable_names.end()) {
      value.reject("is a built-in name");
    }
    definitions.insert_or_assign(name, value);
  }
  for (const auto& [name, value] : definitions) [[maybe_unused]]
    const Formula check(value, definitions);
  return definitions;
}

}  // namespace tercet
