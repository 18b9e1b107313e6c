// What a deck says of its mesh and of the faces around it.
#pragma once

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

// Only the bytes can tell whether two paths give the same mesh. See MeshSource::holds().
struct MeshFile {
  std::filesystem::path path;
  HexFileRequest request;

  bool operator==(const MeshFile& other) const { return request == other.request; }
};

struct MeshConfig {
  // The one face of a box whose deck has mesh.boundary and [walls], and so names none.
  static constexpr const char* all_sides = "walls";

  int degree = 7;
  HexBox box;  // unless there is a file
  std::optional<MeshFile> file;
  FieldFormula map;
  bool names_faces = false;
  Origin size_origin;
  Origin shape_origin;  // of what could fold it

  [[nodiscard]] int element_points() const { return (degree + 1) * (degree + 1) * (degree + 1); }
  [[nodiscard]] bool is_plain_box() const { return !file && map.empty(); }

  bool operator==(const MeshConfig&) const = default;
};

// Where faces meet, the earlier type sets the values.
enum class FaceType { wall, symmetry, velocity, outflow };

struct Face {
  std::string name;
  Origin origin;
  FaceType type = FaceType::wall;
  FieldFormula velocity = FieldFormula(3);  // where it is given
  FieldFormula pressure = FieldFormula(1);  // this and the next two are an outflow's
  FieldFormula normal_gradient;
  std::optional<double> backflow_speed;
  FieldFormula scalar, scalar_flux;  // at most one

  bool operator==(const Face&) const = default;
};

}  // namespace tercet::bdf
