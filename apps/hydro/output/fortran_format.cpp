#include "apps/hydro/output/fortran_format.h"

#include <fmt/format.h>

#include <cmath>

namespace tercet::hydro {
namespace {

// |value| = d.ddd times 10^exponent, rounded to `digits` digits.
struct Decimal {
  Decimal(double value, int digits) {
    const std::string text = fmt::format("{:.{}e}", std::abs(value), digits - 1);
    const std::size_t marker = text.find('e');
    mantissa = text.substr(0, marker);
    exponent = std::stoi(text.substr(marker + 1));
  }

  std::string mantissa;
  int exponent;
};

}  // namespace

std::string fortran_e(double value, int width, int digits) {
  if (!std::isfinite(value)) return fmt::format("{:>{}}", value, width);
  const Decimal decimal(value, digits);
  const std::string text =
      fmt::format("{}0.{}{}E{:+03}", value < 0 ? "-" : "", decimal.mantissa[0],
                  decimal.mantissa.substr(2), value == 0 ? 0 : decimal.exponent + 1);
  return fmt::format("{:>{}}", text, width);
}

std::string fortran_list(double value) {
  constexpr int digits = 17;
  if (!std::isfinite(value)) return fmt::format("{:>26}", value);
  const Decimal decimal(value, digits);
  if (decimal.exponent >= -1 && decimal.exponent < digits) {
    return fmt::format("{:#21.{}f}     ", value, digits - 1 - decimal.exponent);
  }
  return fmt::format("{:>21}E{:+04}", (value < 0 ? "-" : "") + decimal.mantissa, decimal.exponent);
}

}  // namespace tercet::hydro
