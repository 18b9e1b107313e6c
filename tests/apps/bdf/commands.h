// The start of a command that runs tercet-bdf.
#pragma once

#include <string>

#include "tests/support/program.h"

namespace tercet::testing {

inline std::string bdf() { return program("tercet-bdf") + "--backend cpu "; }

inline std::string bdf(const std::string& deck) {
  return bdf() + shipped_deck("bdf/" + deck + ".toml");
}

}  // namespace tercet::testing
