// One rank's blocks of a tetrahedral mesh, and the lists that sum element values to their nodes.
//
// Nodes are numbered as the blocks first use them, so memory order follows space whatever the
// order of the source.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "common/halo/halo_exchange.h"
#include "common/mesh/adjacency.h"
#include "common/mesh/tet/tet_mesh.h"

namespace tercet {

struct TetPart {
  // Keeps the count of corners, the largest offset that is stored, within 32 bits.
  static constexpr Index most_elements = 500'000'000;

  // Throws InputError if an element is inverted or degenerate.
  TetPart(const TetMesh& mesh, int rank);

  [[nodiscard]] std::size_t node_count() const { return positions.size(); }
  [[nodiscard]] std::size_t block_count() const { return block_numbers.size(); }
  [[nodiscard]] std::array<std::size_t, 4> nodes_of(std::size_t block, int element) const;

  [[nodiscard]] std::array<Point, 4> positions_of(const std::array<std::size_t, 4>& nodes) const {
    return {positions[nodes[0]], positions[nodes[1]], positions[nodes[2]], positions[nodes[3]]};
  }

  // Calls visit(block, nodes), in an order within each block that the mesh fixes.
  template <class Visit>
  void for_each_element(const Visit& visit) const {
    for (std::size_t block = 0; block < block_count(); ++block) {
      for (int element = 0; element < block_sizes[block]; ++element)
        visit(block, nodes_of(block, element));
    }
  }

  Index mesh_node_count;
  Index mesh_element_count;

  // By node.
  std::vector<Point> positions;
  std::vector<Index> mesh_nodes;    // in the whole mesh
  std::vector<Index> node_numbers;  // the source's
  std::vector<bool> owned;          // by exactly one rank
  std::unordered_map<Index, int> local_node;

  // By block. `blocks` has one more entry, which ends the last block's ranges.
  std::vector<Index> block_numbers;
  std::vector<Index> first_elements;  // in the whole mesh
  std::vector<int> block_sizes;
  std::vector<TetBlock> blocks;
  std::vector<int> shared_blocks;  // those with a node that another rank uses
  std::vector<int> inner_blocks;

  // Nodes by group, vertex and element. The last group of a block repeats its last element.
  std::vector<int> corners;

  // Partial p sums the block's corners partial_corners[first_corner[p], first_corner[p + 1]), each
  // given as 4 element + vertex.
  std::vector<int> first_corner{0};
  std::vector<std::uint16_t> partial_corners;
  std::vector<int> partial_nodes;

  // Each node's partials in the order of the whole mesh's blocks. Other ranks' come after our own
  // in storage.
  Adjacency node_partials;
  Index partial_count = 0;
  std::vector<HaloLink> links;  // whose elements are partials

 private:
  void add_block(const TetMesh& mesh, Index block);
  void require_positive_volumes() const;
  void connect(const TetMesh& mesh, int rank);
};

}  // namespace tercet
