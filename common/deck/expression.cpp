#include "common/deck/expression.h"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <cctype>
#include <complex>
#include <numbers>
#include <vector>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {
namespace {

constexpr std::array<std::string_view, 4> variable_names{"x", "y", "z", "t"};
constexpr std::string_view name_letters =
    "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::size_t longest_name = 100;  // muParser's limits
constexpr std::size_t longest_text = 19'990;
constexpr int longest_chain = 1000;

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

[[noreturn]] void reject(const FormulaText& formula, const std::string& complaint) {
  throw InputError(formula.origin + " " + complaint);
}

// The results of a text, which commas separate.
std::span<const double> evaluate_text(mu::Parser& parser, const std::string& text,
                                      const FormulaText& formula) {
  if (text.size() > longest_text) {
    reject(
        formula,
        fmt::format("is longer than the limit of {} characters, with the definitions that it uses",
                    longest_text));
  }
  try {
    parser.SetExpr(text);
    int count = 0;
    const double* const results = parser.Eval(count);
    return {results, static_cast<std::size_t>(count)};
  } catch (const mu::ParserError& error) {
    reject(formula, fmt::format("is not a valid formula: {}", error.GetMsg()));
  }
}

// muParser would assign to the name on the left.
void refuse_assignment(const FormulaText& formula) {
  const std::string_view text = formula.text;
  for (std::size_t at = 0; (at = text.find_first_of("=<>!", at)) < text.size(); ++at) {
    if (text.substr(at + 1).starts_with('=')) {
      ++at;
    } else if (text[at] == '=') {
      reject(formula, "has a single =, but a comparison is written ==, <=, >= or !=");
    }
  }
}

// muParser would read 0 < x < 1 as (0 < x) < 1.
void refuse_chained_comparison(const FormulaText& formula) {
  std::vector<int> comparisons{0};  // since the last separator, inside each open bracket
  for (const char letter : formula.text) {
    if (letter == '(') comparisons.push_back(0);
    if (letter == ')' && comparisons.size() > 1) comparisons.pop_back();
    if (std::string_view("&|?:,").find(letter) != std::string_view::npos) comparisons.back() = 0;
    if ((letter == '<' || letter == '>') && ++comparisons.back() > 1) {
      reject(formula, "chains two comparisons: write a < x < b as a < x && x < b");
    }
  }
}

}  // namespace

Expression::Expression() : parser_(std::make_unique<mu::Parser>()) {
  parser_->ClearConst();  // muParser's own _pi has only 13 digits
  for (const char* name : {"pi", "_pi"}) parser_->DefineConst(name, std::numbers::pi);
  parser_->DefineConst("_e", std::numbers::e);
  parser_->DefineFun("ber", [](double x) { return kelvin(x).real(); });
  parser_->DefineFun("bei", [](double x) { return kelvin(x).imag(); });
  for (std::size_t k = 0; k < variables_.size(); ++k) {
    parser_->DefineVar(std::string(variable_names[k]), &variables_[k]);
  }
}

Expression::Expression(const FormulaText& formula, const Definitions& definitions) : Expression() {
  origin_ = formula.origin;
  traits_ = resolve(formula, definitions, 0);
  text_ += "(" + formula.text + ")";
  evaluate_text(*parser_, text_, formula);
}

Expression::~Expression() = default;

void Expression::check(const Definitions& definitions) {
  Expression all;
  for (const auto& [name, formula] : definitions) {
    if (all.parser_->GetConst().contains(name) || std::ranges::count(variable_names, name) > 0) {
      reject(formula, "is a built-in name");
    }
    all.define(name, formula, definitions, 0);
  }
}

double Expression::constant(const FormulaText& formula, const Definitions& definitions) {
  Expression expression(formula, definitions);
  if (expression.varies_in_space() || expression.varies_in_time()) {
    reject(formula, "must not depend on x, y, z or t");
  }
  return expression.evaluate({}, 0);
}

double Expression::evaluate(Point at, double time) {
  variables_ = {at[0], at[1], at[2], time};
  const double result = parser_->Eval();
  if (std::isfinite(result)) return result;
  throw InputError(fmt::format("{} is not finite at {}, t = {}", origin_, to_text(at), time));
}

// The names that are neither functions nor constants.
std::set<std::string> Expression::names_in(const FormulaText& formula) const {
  const std::string_view text = formula.text;
  std::set<std::string> names;
  for (std::size_t end = 0, at = 0; (at = text.find_first_of(name_letters, end)) < text.size();) {
    end = std::min(text.find_first_not_of(name_letters, at), text.size());
    if (std::isdigit(text[at]) != 0 || (at > 0 && text[at - 1] == '.')) continue;  // in a number
    const std::string name(text.substr(at, end - at));
    const std::size_t next = text.find_first_not_of(' ', end);
    if (next == std::string_view::npos || text[next] != '(') {
      if (!parser_->GetConst().contains(name)) names.insert(name);
    } else if (!parser_->GetFunDef().contains(name)) {
      std::vector<std::string_view> known;
      for (const auto& function : parser_->GetFunDef()) known.emplace_back(function.first);
      reject(formula, fmt::format("calls the unknown function {}{}", quote(name),
                                  name == "pow"     ? "; a power is written a^b"
                                  : name.size() > 2 ? suggestion(lower_case(name), known)
                                                    : "; a product is written a*(b)"));
    } else if (next != end) {
      reject(formula, fmt::format("has a space between {} and its bracket", quote(name)));
    }
  }
  return names;
}

// Checks one formula, and adds the definitions that it needs to the text.
Expression::Traits Expression::resolve(const FormulaText& formula, const Definitions& definitions,
                                       int depth) {
  refuse_assignment(formula);
  refuse_chained_comparison(formula);
  Traits traits{.is_checked = true};
  for (const std::string& name : names_in(formula)) {
    const Traits used =
        std::ranges::count(variable_names, name) > 0
            ? Traits{.in_space = name != "t", .in_z = name == "z", .in_time = name == "t"}
            : define(name, formula, definitions, depth + 1);
    traits.in_space = traits.in_space || used.in_space;
    traits.in_z = traits.in_z || used.in_z;
    traits.in_time = traits.in_time || used.in_time;
  }
  const std::span<const double> results = evaluate_text(*parser_, formula.text, formula);
  if (results.size() != 1) reject(formula, "has a comma outside a function: write a decimal point");
  traits.value = results.front();
  return traits;
}

const Expression::Traits& Expression::define(const std::string& name, const FormulaText& user,
                                             const Definitions& definitions, int depth) {
  const auto definition = definitions.find(name);
  if (definition == definitions.end()) {
    std::vector<std::string_view> known{"pi"};
    for (const auto& entry : definitions) known.emplace_back(entry.first);
    reject(user, fmt::format("uses {}, which is not x, y, z, t or defined{}", quote(name),
                             name.size() > 2 ? suggestion(name, known) : ""));
  }
  const FormulaText& formula = definition->second;
  const auto [slot, is_new] = defined_.try_emplace(name);
  Traits& traits = slot->second;
  if (traits.is_checked) return traits;
  if (!is_new) reject(formula, "is defined in terms of itself");
  if (name.size() > longest_name) {
    reject(formula, fmt::format("has a name longer than the limit of {} letters", longest_name));
  }
  if (depth > longest_chain) {
    reject(formula,
           fmt::format("is in a chain of definitions longer than the limit of {}", longest_chain));
  }
  traits = resolve(formula, definitions, depth);
  if (!traits.in_space && !traits.in_time && !std::isfinite(traits.value)) {
    reject(formula, "is not finite");
  }
  text_ += fmt::format("{}=({}),", name, formula.text);
  const bool can_be_used = name.find_first_not_of(name_letters) == std::string::npos &&
                           !name.empty() && std::isdigit(name.front()) == 0 &&
                           !parser_->GetConst().contains(name);
  if (can_be_used) parser_->DefineVar(name, &traits.value);
  return traits;
}

}  // namespace tercet
