// The start of a command that runs tercet-vms.
#pragma once

#include <string>

#include "tests/support/program.h"

namespace tercet::testing {

inline std::string vms() { return program("tercet-vms") + "--backend cpu "; }

inline std::string vms(const std::string& deck) {
  return vms() + shipped_deck("vms/" + deck + ".toml");
}

// A coarse duct with the walls, inlet and outlet of the built-in deck, to which `more` is added.
inline std::string duct_deck(const std::string& inlet, const std::string& outlet,
                             const std::string& more) {
  return "mesh = {cells = [3, 3, 5], upper = [1, 1, 2]}\nboundary.wall.type = "
         "'wall'\nboundary.inlet = {" +
         inlet + "}\nboundary.outlet = {" + outlet + "}\n" + more + "\n";
}

inline std::string cube(int n) {
  const std::string side = std::to_string(n);
  return "--set mesh.cells=[" + side + "," + side + "," + side + "] ";
}

}  // namespace tercet::testing
