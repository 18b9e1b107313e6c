#include "apps/hydro/output/fortran_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace tercet::hydro {
namespace {

// |value| = d.ddd times 10^exponent, rounded to `digits` digits.
struct Decimal {
  Decimal(double value, int digits) {
    mantissa = {text.data(), static_cast<std::size_t>(digits + 1)};
    if (digits == 4 && set_four_digits(std::abs(value))) return;
    char* const end = std::to_chars(text.data(), text.data() + text.size(), std::abs(value),
                                    std::chars_format::scientific, digits - 1)
                          .ptr;
    std::from_chars(&text[mantissa.size() + 2], end, exponent);
    if (text[mantissa.size() + 1] == '-') exponent = -exponent;
  }

  // A quicker way for field files. False if the size is unusual, or too near a tie to be sure of.
  bool set_four_digits(double size) {
    if (size == 0) {
      std::fill_n(text.begin(), 5, '0');
      return true;
    }
    if (size < 1e-12 || size > 1e12) return false;
    double scaled = 1000 * size;
    for (; scaled < 999.5; --exponent) scaled *= 10;
    for (; scaled >= 10'000; ++exponent) scaled *= 0.1;
    auto whole = static_cast<int>(scaled);
    if (whole < 1000 || whole == 9999 || std::abs(scaled - whole - 0.5) < 1e-6) return false;
    if (scaled - whole > 0.5) ++whole;
    for (const std::size_t place : {4U, 3U, 2U, 0U}) {
      text[place] = static_cast<char>('0' + whole % 10);
      whole /= 10;
    }
    return true;
  }

  std::array<char, 32> text{};
  std::string_view mantissa;
  int exponent = 0;
};

}  // namespace

void append_fortran_e(std::string& text, double value, int width, int digits) {
  if (!std::isfinite(value)) {
    text += fmt::format("{:>{}}", value, width);
    return;
  }
  const Decimal decimal(value, digits);
  const int exponent = value == 0 ? 0 : decimal.exponent + 1, size = std::abs(exponent);
  std::array<char, 48> field{};
  char* end = field.data();
  if (value < 0) *end++ = '-';
  for (const char letter : {'0', '.', decimal.mantissa[0]}) *end++ = letter;
  end = std::copy(decimal.mantissa.begin() + 2, decimal.mantissa.end(), end);
  for (const char letter : {'E', exponent < 0 ? '-' : '+'}) *end++ = letter;
  if (size < 10) *end++ = '0';
  end = std::to_chars(end, end + 3, size).ptr;
  text.append(static_cast<std::size_t>(std::max<std::ptrdiff_t>(width - (end - field.data()), 0)),
              ' ');
  text.append(field.data(), end);
}

std::string fortran_list(double value) {
  constexpr int digits = 17;
  if (!std::isfinite(value)) return fmt::format("{:>26}", value);
  const Decimal decimal(value, digits);
  if (decimal.exponent >= -1 && decimal.exponent < digits) {
    return fmt::format("{:#21.{}f}     ", value, digits - 1 - decimal.exponent);
  }
  return fmt::format("{:>21}E{:+04}", (value < 0 ? "-" : "") + std::string(decimal.mantissa),
                     decimal.exponent);
}

}  // namespace tercet::hydro
