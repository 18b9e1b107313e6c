// Naming the points of a grid in a hexahedron, which has n of them along each direction.
#pragma once

#include <array>
#include <cstddef>

namespace tercet {

// Indices along three directions.
using Triple = std::array<int, 3>;

inline Triple point_indices(int point, int n) {
  return {point % n, point / n % n, point / (n * n)};
}
inline int point_at(Triple indices, int n) {
  return (indices[2] * n + indices[1]) * n + indices[0];
}

// Point (a, b) of the layer that lies `depth` inside a face. a is along the earlier of the other
// two directions.
inline Triple face_point(std::size_t face, int a, int b, int n, int depth = 0) {
  const int layer = face % 2 == 0 ? depth : n - 1 - depth;
  return face < 2 ? Triple{layer, a, b} : face < 4 ? Triple{a, layer, b} : Triple{a, b, layer};
}

// One element's copy of a node.
struct ElementPoint {
  int element = 0;  // its place in HexMesh::elements
  int point = 0;

  bool operator==(const ElementPoint&) const = default;
};

}  // namespace tercet
