// The start of a command that runs tercet-hydro.
#pragma once

#include <string>

#include "tests/support/program.h"

namespace tercet::testing {

inline std::string hydro() { return program("tercet-hydro") + "--backend cpu "; }

inline std::string hydro(const std::string& deck) {
  return hydro() + shipped_deck("hydro/" + deck + ".in");
}

}  // namespace tercet::testing
