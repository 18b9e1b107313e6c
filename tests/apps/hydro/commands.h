// The start of a command that runs tercet-hydro.
#pragma once

#include <string>

#include "tests/support/program.h"

namespace tercet::testing {

inline std::string hydro() { return program("tercet-hydro") + "--backend cpu "; }

// Gas passes through the walls of some decks, so their mass changes.
inline std::string hydro(const std::string& deck) {
  return hydro() + shipped_deck("hydro/" + deck + ".in") +
         (deck == "through_walls" || deck == "moving" || deck == "thin" ? "--allow drift " : "");
}

}  // namespace tercet::testing
