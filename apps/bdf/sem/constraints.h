// Where the solution of one equation is given, and how its residual is measured.
#pragma once

#include <limits>

#include "apps/bdf/sem/geometry.h"

namespace tercet::bdf {

// The points that lie on some of the boundary's faces, at any degree, with all their copies.
class FaceMask {
 public:
  static constexpr int none = std::numeric_limits<int>::max();

  // priority(element, its face) is `none` for a face that masks nothing.
  FaceMask(const HexTopology& topology, const std::function<int(int, std::size_t)>& priority)
      : least_(topology.least_by_part(priority, none)) {}

  // Whole faces, by their places among the mesh's names.
  FaceMask(const HexTopology& topology, const std::vector<bool>& faces)
      : FaceMask(topology, [&](int element, std::size_t face) {
          return faces[static_cast<std::size_t>(topology.element(element).faces[face])] ? 0 : none;
        }) {}

  // The least of those that touch a point of one of this rank's elements.
  [[nodiscard]] int priority(ElementPoint at, int degree) const {
    return least_[static_cast<std::size_t>(HexTopology::part_of(at, degree))];
  }
  [[nodiscard]] bool covers(ElementPoint at, int degree) const {
    return priority(at, degree) != none;
  }
  [[nodiscard]] bool covers_face(int element, std::size_t face) const {
    return covers({element, point_at(face_point(face, 1, 1, 3), 3)}, 2);
  }

 private:
  std::vector<int> least_;
};

class Constraints {
 public:
  // A residual's norm is sqrt(sum of weights r^2/V). The weights count each node once, and for
  // `per_mass` divide by Bbar too.
  enum class Norm { per_node, per_mass };

  // There is a mask for each component. The space and its geometry must outlive this. Collective.
  Constraints(Space& its_space, const Geometry& its_geometry, std::span<const FaceMask> masks,
              Norm norm);

  // Zeroes an assembled field where it is masked. With Norm::per_mass it skips the points at which
  // all components are given: their weight is 0, so the solver ignores them anyway.
  void clear(Field& field) const;

  Space& space;
  const Geometry& geometry;
  int components;
  Field weights;         // 0 where all components are given
  bool is_free = false;  // nothing is given on any rank

 private:
  Buffer<Index> cleared_;
};

}  // namespace tercet::bdf
