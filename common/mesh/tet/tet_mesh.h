// A whole mesh of tetrahedra. Files hold its elements in small blocks, and neighbouring blocks form
// a tile. Neither depends on the ranks.
//
// A team sums one tile in a fixed order, and a node adds its tiles' sums in tile order. Ranks take
// whole tiles, so no partition changes a bit.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/base/communicator.h"
#include "common/base/point.h"

namespace tercet {

using Tetrahedron = std::array<Index, 4>;  // with a positive signed_volume()
using Triangle = std::array<Index, 3>;     // whose area_vector() points out of the mesh

constexpr Index most_in_block = 128;

// A tetrahedron's least height.
inline double thickness_of(const std::array<Point, 4>& x) {
  double widest = 0;
  for (std::size_t a = 0; a < 4; ++a)
    widest = std::max(widest, norm(area_vector({x[a], x[(a + 1) % 4], x[(a + 2) % 4]})));
  return 3 * signed_volume(x) / widest;
}

class TetMesh {
 public:
  using TriangleVisit = std::function<void(Index number, const Triangle&)>;

  virtual ~TetMesh() = default;

  [[nodiscard]] virtual Index element_count() const = 0;
  [[nodiscard]] virtual Index node_count() const = 0;
  [[nodiscard]] virtual Point position(Index node) const = 0;

  // The number by which the mesh's source knows a node.
  [[nodiscard]] virtual Index node_number(Index node) const = 0;

  // The pieces of the mesh that share no node, numbered from 0.
  [[nodiscard]] virtual int piece_count() const { return 1; }
  [[nodiscard]] virtual int piece_of(Index /*node*/) const { return 0; }

  // A block has 1 to most_in_block elements.
  virtual void block_elements(Index block, std::vector<Tetrahedron>& elements) const = 0;

  // How many elements the earlier blocks have.
  [[nodiscard]] virtual Index first_element(Index block) const = 0;

  // The blocks that use a node, in ascending order.
  virtual void blocks_at(Index node, std::vector<Index>& blocks) const = 0;

  [[nodiscard]] virtual Index tile_of(Index block) const = 0;

  // The most elements that distribute() would give one of this many ranks. It is quick.
  [[nodiscard]] virtual Index largest_part(int ranks) const = 0;

  // Assigns the tiles to ranks. Collective, and needed before all that follows.
  virtual void distribute(const Communicator& world) = 0;
  [[nodiscard]] virtual int owner(Index block) const = 0;
  [[nodiscard]] virtual std::vector<Index> blocks_of(int rank) const = 0;  // ascending

  // The one rank that answers for a node, given its blocks_at().
  [[nodiscard]] int owner_of_node(std::span<const Index> blocks) const {
    return owner(blocks.front());
  }

  // Visits the triangles of a named part of the boundary that touch a rank's nodes, and perhaps
  // others, in the order of their numbers. Those count from 0 over the whole face.
  virtual void for_each_triangle(const std::string& face, int rank,
                                 const TriangleVisit& visit) const = 0;

  template <std::size_t Count>
  [[nodiscard]] std::array<Point, Count> positions(const std::array<Index, Count>& nodes) const {
    std::array<Point, Count> points{};
    for (std::size_t k = 0; k < Count; ++k) points[k] = position(nodes[k]);
    return points;
  }

 protected:
  // Large tiles share fewer nodes, but a small mesh must still give work to many teams. This fixes
  // the order of the sums, and so the bits.
  [[nodiscard]] Index most_in_tile(Index least_tiles) const {
    return std::clamp<Index>(element_count() / least_tiles, 512, 2560);
  }
};

}  // namespace tercet
