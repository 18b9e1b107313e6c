// Numbers as CloverLeaf's Fortran prints them.
#pragma once

#include <string>

namespace tercet::hydro {

// The edit descriptor Ew.d, as in "  0.1000E+03". Unlike Fortran it keeps the E of a three-digit
// exponent, so that other programs can read it.
void append_fortran_e(std::string& text, double value, int width, int digits);

inline std::string fortran_e(double value, int width, int digits) {
  std::string text;
  append_fortran_e(text, value, width, digits);
  return text;
}

// List-directed output, as in "   8.0000000000000002E-002" or "  0.50297235683269470     ".
std::string fortran_list(double value);

}  // namespace tercet::hydro
