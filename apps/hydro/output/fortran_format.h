// Numbers as CloverLeaf's Fortran prints them.
#pragma once

#include <string>

namespace tercet::hydro {

// The edit descriptor Ew.d, as in "  0.1000E+03". Unlike Fortran it keeps the E of a three-digit
// exponent, so that other programs can read it.
std::string fortran_e(double value, int width, int digits);

// List-directed output, as in "   8.0000000000000002E-002" or "  0.50297235683269470     ".
std::string fortran_list(double value);

}  // namespace tercet::hydro
