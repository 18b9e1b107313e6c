// The vertices that hexahedra share, and finding faces by them.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "common/mesh/adjacency.h"
#include "common/mesh/hex/hex_shapes.h"

namespace tercet {

// Points are the same if they are closer than this share of their elements' shortest edge.
constexpr double same_point_tolerance = 0.01;

// Face f of element e is face 6e + f of the mesh. These are the corners of each f, anticlockwise as
// seen from outside a right-handed element.
constexpr std::array<std::array<std::size_t, 4>, 6> corners_of_face{
    {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}};

using HexVertices = std::array<int, 8>;
using FaceVertices = std::array<int, 4>;

// In a plane mesh, the vertex at t = 1 above one at t = -1.
constexpr int vertex_above(int vertex, std::size_t count_below) {
  return vertex + static_cast<int>(count_below);
}

// The vertices of a mesh whose file gives only the corners' positions.
std::vector<HexVertices> merge_corners(const HexShapes& shapes);

class FaceFinder {
 public:
  FaceFinder() = default;
  explicit FaceFinder(std::vector<HexVertices> vertices);

  [[nodiscard]] int vertex(std::size_t element, std::size_t corner) const {
    return vertices_[element][corner];
  }

  [[nodiscard]] FaceVertices sorted_vertices(std::size_t face) const;

  // The faces whose least vertex this is.
  [[nodiscard]] std::span<const int> faces_from(int least) const;

  // The faces that have these vertices in any order.
  [[nodiscard]] std::span<const int> faces_on(FaceVertices vertices) const;

  // Visits each set of faces that have the same vertices.
  void for_each_set(const std::function<void(std::span<const int>)>& visit) const;

 private:
  std::vector<HexVertices> vertices_;
  Adjacency faces_at_;  // by their least vertex, and then in order of sorted_vertices()
};

}  // namespace tercet
