// A small flow that uses every kind of face and most options, on a mesh file or a box.
#pragma once

#include <cmath>
#include <numbers>

#include "tests/apps/bdf/commands.h"
#include "tests/support/re2_writer.h"

namespace tercet::testing {

// It is 2 x 1 x 1 and periodic in z. No two layers are alike, and only the symmetry face is flat.
inline Re2Mesh duct_mesh(std::array<int, 3> counts = {4, 3, 2}) {
  Re2Mesh mesh = re2_box(counts, {2, 1, 1}, {"v", "O", "W", "SYM", "P", "P"});
  for (Re2Element& element : mesh.elements) {
    for (Point& corner : element.corners) {
      const double x = corner[0], y = corner[1], z = corner[2];
      const double wave = std::cos(2 * std::numbers::pi * z + x);
      corner = corner + 0.05 * Point{y * wave, (1 - y) * wave, std::sin(3 * x + y)};
    }
  }
  return mesh;
}

// These write their files in the workspace, and return the start of a command.
inline std::string duct_on(const Workspace& here, const std::string& mesh_keys) {
  here.write("duct.toml", R"toml(
    fluid = {density = 2, kinematic_viscosity = 0.05, buoyancy = [0, 0.5, 0]}
    scalar = {density = 3, diffusivity = 0.02}
    initial = {velocity = ["y*(2 - y)", 0, "0.1*y*sin(x)"], scalar = "(1 - y)*x/2"}
    filter.type = "explicit"
    time = {dt = 0.01, steps = 8}
    probe.middle = {at = [1.2, 0.55, 0.3], against = [0.3, 0.2, 0.8]}
    average.from = 0.02
    output.history_every = 2

    [boundary]
    v = {type = "velocity", velocity = ["y*(2 - y)*(1 + t*sin(2*pi*z))", 0, 0], scalar = 0}
    O = {type = "outflow", pressure = "0.1*y", backflow_speed = 0.5}
    W = {type = "wall", scalar_flux = "0.1*x"}
    SYM.type = "symmetry"

    [mesh]
    degree = 4
    )toml" + mesh_keys);
  return bdf() + "duct.toml ";
}

inline std::string duct_from_file(const Workspace& here, const Re2Mesh& mesh = duct_mesh()) {
  here.write("duct.re2", re2_bytes(mesh));
  return duct_on(here, "file = 'duct.re2'");
}

inline std::string duct_as_box(const Workspace& here) {
  return duct_on(here, R"toml(
    elements = [4, 3, 2]
    lower = [0, 0, 0]
    upper = [2, 1, 1]
    sides = ["v", "O", "W", "SYM", "periodic", "periodic"])toml");
}

}  // namespace tercet::testing
