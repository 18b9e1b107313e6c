// The Gauss-Lobatto-Legendre points of one degree in a rank's elements, on the host.
#pragma once

#include <cstdint>

#include "apps/bdf/sem/basis.h"
#include "common/mesh/hex/hex_topology.h"

namespace tercet::bdf {

class Nodes {
 public:
  // The topology, or the finer nodes, must outlive these. The second interpolates its positions.
  Nodes(const HexTopology& topology, int degree);
  Nodes(const Nodes& finer, int degree);

  [[nodiscard]] const HexTopology& topology() const { return topology_; }
  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] int degree() const { return basis_.size() - 1; }
  [[nodiscard]] int points() const { return basis_.size() * basis_.size() * basis_.size(); }
  [[nodiscard]] int elements() const { return topology_.mesh().own_count; }
  [[nodiscard]] Index all_elements() const { return topology_.mesh().element_count; }

  // Calls visit(ElementPoint) for this rank's points, in the order of their global indices.
  template <class Visit>
  void for_each_point(const Visit& visit) const {
    for (int element = 0; element < elements(); ++element) {
      for (int point = 0, end = points(); point < end; ++point) visit(ElementPoint{element, point});
    }
  }

  // A point's place in that order, and among the points of all ranks.
  [[nodiscard]] std::size_t place(ElementPoint at) const {
    return static_cast<std::size_t>(Index{at.element} * points() + at.point);
  }
  [[nodiscard]] Index global_index(ElementPoint at) const {
    return topology_.element(at.element).number * points() + at.point;
  }

  // Of an element's points. It may be another rank's.
  [[nodiscard]] const std::vector<Point>& positions(int element) const;
  [[nodiscard]] Point position(ElementPoint at) const {
    return positions(at.element)[static_cast<std::size_t>(at.point)];
  }

  // The copy that stands for a point's node, so that a formula gives all copies one value.
  [[nodiscard]] ElementPoint first_copy(ElementPoint at) const;
  [[nodiscard]] Point node_position(ElementPoint at) const { return position(first_copy(at)); }

  // From -1 to 1, by a hash of the node and the seed.
  [[nodiscard]] double random_value(ElementPoint at, std::uint64_t seed) const;

  // "element 7"
  [[nodiscard]] std::string name_of(int element) const;

 private:
  const HexTopology& topology_;
  Basis basis_;
  const Nodes* finer_ = nullptr;
  // Both are found when first needed.
  mutable std::vector<std::vector<Point>> positions_;
  mutable std::vector<ElementPoint> first_copies_;
};

}  // namespace tercet::bdf
