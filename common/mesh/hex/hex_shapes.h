// The shapes of straight and curved hexahedra.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/point.h"

namespace tercet {

// Bit a of a corner's number tells its end of direction a. Nek and Gmsh go round each layer.
constexpr std::array<std::size_t, 8> corner_of_file_corner{0, 1, 3, 2, 4, 5, 7, 6};

// A site is one of the 3 x 3 x 3 corners and middles of an element, with r fastest.
constexpr std::array<std::size_t, 3> site_strides{1, 3, 9};

constexpr std::size_t site_of_corner(std::size_t corner) {
  return 2 * (corner & 1) + 3 * (corner & 2) + 18 * (corner >> 2);
}

// The middle of the edge, face or body with these opposite corners, numbered from 1 as in files.
constexpr std::size_t site_between(std::size_t first, std::size_t second) {
  return (site_of_corner(corner_of_file_corner[first - 1]) +
          site_of_corner(corner_of_file_corner[second - 1])) /
         2;
}

struct HexCurve {
  enum class Kind : std::uint8_t {
    node,    // the site lies at `point`, and the shape is quadratic
    sphere,  // the face lies at `radius` from `point`
    arc      // the edge, along r or s, is an arc in x and y; it turns left if `radius` is positive
  };

  Point point{};
  double radius = 0;
  std::uint32_t element = 0;
  Kind kind = Kind::node;
  std::uint8_t site = 0;
};

// Corners and sites are numbered as the file has each element, whether it is mirrored or not.
struct HexShapes {
  std::vector<std::array<Point, 8>> corners;
  std::vector<HexCurve> curves;   // in order of element
  std::vector<bool> is_mirrored;  // then positions() exchanges r and s
  bool is_plane = false;          // one layer, extruded along t and z

  [[nodiscard]] std::size_t size() const { return corners.size(); }

  // Leaves out the depth of a plane mesh.
  [[nodiscard]] double shortest_edge(std::size_t element) const;

  [[nodiscard]] Point centre(std::size_t element) const;  // of the corners

  // A grid with r fastest. The first node must be -1, and the last 1.
  [[nodiscard]] std::vector<Point> positions(std::size_t element,
                                             std::span<const double> nodes) const;

  // The sign that the Jacobian has all over a small grid, or else 0.
  [[nodiscard]] int orientation(std::size_t element) const;

  // Gives a plane mesh, of which only t = -1 is set, its other side.
  void extrude(double depth);
};

}  // namespace tercet
