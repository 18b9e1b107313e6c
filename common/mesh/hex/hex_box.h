// A box of hexahedral spectral elements, which may be graded and deformed.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/device/language/types.h"
#include "common/mesh/point.h"

namespace tercet {

// Indices in x, y and z.
using Triple = std::array<int, 3>;

struct HexBoxShape {
  Triple elements{1, 1, 1};
  int degree = 1;
  Point lower{0, 0, 0};
  Point upper{1, 1, 1};
  std::array<bool, 3> periodic{true, true, true};
  Point grading{0, 0, 0};
  double deformation = 0;

  [[nodiscard]] Index element_count() const {
    return Index{elements[0]} * elements[1] * elements[2];
  }
  [[nodiscard]] int element_points() const { return (degree + 1) * (degree + 1) * (degree + 1); }

  [[nodiscard]] Index point_count() const { return element_count() * element_points(); }
  [[nodiscard]] Index node_count() const { return Index{nodes(0)} * nodes(1) * nodes(2); }
  [[nodiscard]] Index wall_directions() const { return std::ranges::count(periodic, false); }

  // Distinct nodes along one direction.
  [[nodiscard]] int nodes(std::size_t d) const {
    return elements[d] * degree + (periodic[d] ? 0 : 1);
  }

  bool operator==(const HexBoxShape&) const = default;
};

// "8 x 8 x 4 elements of degree 7"
std::string to_text(const HexBoxShape& shape);

// Items numbered from 0, dealt to the ranks in runs whose lengths differ by at most one.
struct EvenSplit {
  Index count = 0;
  int ranks = 1;

  [[nodiscard]] Index first(int rank) const { return count * rank / ranks; }
  [[nodiscard]] Index size(int rank) const { return first(rank + 1) - first(rank); }
  [[nodiscard]] int owner(Index item) const {
    return static_cast<int>(((item + 1) * ranks - 1) / count);
  }
};

// One element's copy of a node. Elements, and the points of each, are numbered with x fastest.
struct ElementPoint {
  Index element = 0;
  int point = 0;

  bool operator==(const ElementPoint&) const = default;
};

// Nothing here grows faster than the sides of the box, so every rank has all of it.
class HexBox {
 public:
  // `reference_nodes` are the degree + 1 nodes of an element's edge, from -1 to 1.
  HexBox(const HexBoxShape& shape, std::span<const double> reference_nodes);

  [[nodiscard]] const HexBoxShape& shape() const { return shape_; }

  [[nodiscard]] Triple element_indices(Index element) const;
  [[nodiscard]] Triple point_indices(int point) const;

  // The node's number along each direction. The last face of a periodic direction is its first.
  [[nodiscard]] Triple node(ElementPoint at) const;

  // Where the element has this point.
  [[nodiscard]] Point position(ElementPoint at) const { return position_of(unwrapped_node(at)); }

  // The same for all copies of a node, even across a periodic face.
  [[nodiscard]] Point node_position(ElementPoint at) const { return position_of(node(at)); }

  // Without the deformation.
  [[nodiscard]] double element_length(std::size_t d, int index) const;

  // For each direction: -1 or 1 if the point lies on that side's wall, otherwise 0.
  [[nodiscard]] Triple wall_sides(ElementPoint at) const;

  [[nodiscard]] bool is_on_wall(ElementPoint at) const { return wall_sides(at) != Triple{}; }

  // True for exactly one copy of each node.
  [[nodiscard]] bool is_first_copy(ElementPoint at) const;

  // All copies of the point's node, in an order that is the same for each of them.
  void find_copies(ElementPoint at, std::vector<ElementPoint>& copies) const;

 private:
  [[nodiscard]] Triple unwrapped_node(ElementPoint at) const;
  [[nodiscard]] Point position_of(Triple node) const;

  HexBoxShape shape_;
  std::array<std::vector<double>, 3> unit_;  // each node's xi in [0, 1]
  std::array<std::vector<double>, 3> wave_;  // sin(2 pi xi)
};

}  // namespace tercet
