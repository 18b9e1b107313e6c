// The start of a command that runs tercet-vms.
#pragma once

#include <string>

#include "tests/support/program.h"

namespace tercet::testing {

inline std::string vms() { return program("tercet-vms") + "--backend cpu "; }

inline std::string vms(const std::string& deck) {
  return vms() + shipped_deck("vms/" + deck + ".toml");
}

inline std::string cube(int n) {
  const std::string side = std::to_string(n);
  return "--set mesh.cells=[" + side + "," + side + "," + side + "] ";
}

}  // namespace tercet::testing
