// The text of a formula, checked and ready to evaluate. Only this knows muParser.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "common/base/point.h"

namespace mu {
class Parser;
}

namespace tercet {

struct FormulaText {
  std::string text;
  std::string origin;  // "deck.toml:7: define.a"
};

// Named formulas that others may use.
using Definitions = std::map<std::string, FormulaText>;

// Each call throws InputError, which begins with the origin of the formula at fault.
class Expression {
 public:
  Expression(const FormulaText& formula, const Definitions& definitions);
  ~Expression();
  Expression(const Expression&) = delete;
  Expression& operator=(const Expression&) = delete;

  // Checks every definition, each once.
  static void check(const Definitions& definitions);

  // The value of a formula that must not use x, y, z or t.
  static double constant(const FormulaText& formula, const Definitions& definitions = {});

  // The value must be finite.
  double evaluate(Point at, double time);

  // The assignments of the definitions that are used, then the formula itself.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool varies_in_space() const { return traits_.in_space; }
  [[nodiscard]] bool varies_in_z() const { return traits_.in_z; }
  [[nodiscard]] bool varies_in_time() const { return traits_.in_time; }

 private:
  // What is known of a formula once the names in it have been followed.
  struct Traits {
    double value = 0;  // the variable that muParser reads and writes
    bool in_space = false;
    bool in_z = false;
    bool in_time = false;
    bool is_checked = false;
  };

  Expression();
  Traits resolve(const FormulaText& formula, const Definitions& definitions, int depth);
  const Traits& define(const std::string& name, const FormulaText& user,
                       const Definitions& definitions, int depth);
  [[nodiscard]] std::set<std::string> names_in(const FormulaText& formula) const;

  std::unique_ptr<mu::Parser> parser_;
  std::string origin_;
  std::string text_;
  Traits traits_;
  std::array<double, 4> variables_{};
  std::map<std::string, Traits> defined_;
};

}  // namespace tercet
