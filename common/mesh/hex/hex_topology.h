// Which points of a mesh's elements are one node, at any degree.
//
// An element has 27 parts, numbered as a 3 x 3 x 3 grid: vertices, edges, faces and its body. Parts
// that meet form an entity, whose classes give it an origin and directions that all agree on.
#pragma once

#include <cstdint>
#include <vector>

#include "common/mesh/adjacency.h"
#include "common/mesh/hex/hex_mesh.h"
#include "common/mesh/hex/hex_points.h"

namespace tercet {

class HexTopology {
 public:
  explicit HexTopology(HexMesh mesh);

  [[nodiscard]] const HexMesh& mesh() const { return mesh_; }
  [[nodiscard]] const HexElement& element(int place) const {
    return mesh_.elements[static_cast<std::size_t>(place)];
  }
  [[nodiscard]] bool is_own(ElementPoint at) const { return at.element < mesh_.own_count; }

  // All copies of a point of one of this rank's elements, in an order that no partition changes.
  // On a box, the first is at the lower end of any periodic direction.
  void find_copies(ElementPoint at, int degree, std::vector<ElementPoint>& copies) const;

  // The element beyond an inner face of one of this rank's, and which of its own faces that is.
  struct Neighbour {
    int element = 0;
    std::size_t face = 0;
  };
  [[nodiscard]] Neighbour neighbour(int element, std::size_t face) const;

  // The indices in that neighbour of a point on the face.
  [[nodiscard]] Triple across(int element, std::size_t face, Triple point, int degree) const;

  // The least priority(element, face) of the named faces that touch each part of this rank's
  // elements, whichever element they belong to. Where there is none it is `otherwise`.
  [[nodiscard]] std::vector<int> least_by_part(const std::function<int(int, std::size_t)>& priority,
                                               int otherwise) const;

  // A point's place in that list.
  [[nodiscard]] static int part_of(ElementPoint at, int degree);

 private:
  // An entity as one element sees it: the corner at its origin, and its two directions or -1.
  struct Frame {
    std::array<bool, 3> starts_high{};
    std::array<std::int8_t, 2> directions{-1, -1};
  };

  [[nodiscard]] std::pair<Index, Frame> name_and_frame(int part) const;
  [[nodiscard]] std::span<const int> parts_meeting(int part) const;
  [[nodiscard]] int other_side(int element, std::size_t face) const;
  [[nodiscard]] Triple carried(Triple point, int from_part, int to_part, int degree) const;

  HexMesh mesh_;
  std::vector<Frame> frames_;  // by part, which is 27 element + its number there
  std::vector<int> entities_;
  Adjacency parts_;  // of each entity
};

}  // namespace tercet
