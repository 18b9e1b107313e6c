// What a deck says of its mesh and of the faces around it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/deck/formula.h"
#include "common/mesh/hex/hex_box.h"
#include "common/mesh/hex/stored_hex_mesh.h"

namespace tercet::bdf {

constexpr int highest_degree = 13;

// One formula for each component, or none if the field is not given.
using FieldFormula = std::vector<Formula>;

inline bool varies_in_time(const FieldFormula& field) {
  return std::ranges::any_of(field, &Formula::varies_in_time);
}

// Only the bytes can tell whether two paths give the same mesh. See MeshSource::holds().
struct MeshFile {
  std::filesystem::path path;
  HexFileRequest request;
  bool ignores_axis = false;

  bool operator==(const MeshFile& other) const { return request == other.request; }
};

struct MeshConfig {
  // The name of the sides that mesh.boundary closes.
  static constexpr const char* all_sides = "walls";

  int degree = 7;
  HexBox box;  // unless there is a file
  std::optional<MeshFile> file;
  FieldFormula map;
  Origin size_origin;
  Origin shape_origin;  // of what could fold it

  [[nodiscard]] int element_points() const { return (degree + 1) * (degree + 1) * (degree + 1); }
  [[nodiscard]] bool is_plain_box() const { return !file && map.empty(); }

  bool operator==(const MeshConfig&) const = default;
};

// Where faces meet, the earlier type sets the values. The last two never reach the solver.
enum class FaceType { wall, symmetry, velocity, outflow, periodic, interior };

struct Face {
  std::string name;
  Origin origin;
  std::vector<std::string> groups;  // the names that the results count it under
  FaceType type = FaceType::wall;
  FieldFormula velocity = FieldFormula(3);  // where it is given
  FieldFormula pressure = FieldFormula(1);  // this and the next three are an outflow's
  FieldFormula normal_gradient;
  std::optional<bool> hydrostatic, backflow;
  std::optional<double> backflow_speed;
  FieldFormula scalar, scalar_flux;  // at most one

  [[nodiscard]] bool gives_scalar() const { return !scalar.empty() || !scalar_flux.empty(); }
  [[nodiscard]] std::array<const FieldFormula*, 5> formulas() const {
    return {&velocity, &pressure, &normal_gradient, &scalar, &scalar_flux};
  }

  bool operator==(const Face&) const = default;
};

}  // namespace tercet::bdf
