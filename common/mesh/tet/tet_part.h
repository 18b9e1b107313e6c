// One rank's tiles of a tetrahedral mesh, and the lists that sum element values to their nodes.
//
// Nodes are numbered as the tiles first use them, so memory order follows space whatever the
// order of the source.
#pragma once

#include <unordered_map>
#include <vector>

#include "common/halo/halo_exchange.h"
#include "common/mesh/adjacency.h"
#include "common/mesh/tet/fans.h"
#include "common/mesh/tet/tet_mesh.h"

namespace tercet {

// A partial is the sum over one tile at one of its nodes. The tile's node k has the partial
// first_partial + k.
struct TetTile {
  int first_partial = 0;
  std::vector<int> nodes;             // their numbers in the part
  std::vector<TileElement> elements;  // block after block
  std::vector<Fan> fans;
  bool is_shared = false;  // whether another rank uses one of its nodes

  [[nodiscard]] std::array<std::size_t, 4> nodes_of(const TileElement& element) const {
    const auto node = [&](std::size_t a) { return static_cast<std::size_t>(nodes[element[a]]); };
    return {node(0), node(1), node(2), node(3)};
  }
};

struct TetBlock {
  Index number = 0;         // in the whole mesh
  Index first_element = 0;  // the same
  std::size_t tile = 0;     // among the part's
  int first_in_tile = 0;
  int size = 0;
};

struct TetPart {
  // Keeps the count of corners, the largest offset that is stored, within 32 bits.
  static constexpr Index most_elements = 500'000'000;

  // Throws InputError if an element is inverted or degenerate.
  TetPart(const TetMesh& mesh, int rank);

  [[nodiscard]] std::size_t node_count() const { return positions.size(); }
  [[nodiscard]] std::size_t block_count() const { return blocks.size(); }

  // Of the whole mesh. Collective.
  [[nodiscard]] Bounds bounds(const Communicator& world) const;

  [[nodiscard]] std::array<std::size_t, 4> nodes_of(std::size_t block, int element) const {
    const TetTile& tile = tiles[blocks[block].tile];
    return tile.nodes_of(*(tile.elements.begin() + blocks[block].first_in_tile + element));
  }

  [[nodiscard]] std::array<Point, 4> positions_of(const std::array<std::size_t, 4>& nodes) const {
    return {positions[nodes[0]], positions[nodes[1]], positions[nodes[2]], positions[nodes[3]]};
  }

  // Calls visit(block, nodes), in an order within each block that the mesh fixes.
  template <class Visit>
  void for_each_element(const Visit& visit) const {
    for (std::size_t block = 0; block < block_count(); ++block) {
      for (int element = 0; element < blocks[block].size; ++element)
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

  // Both are in the order of the whole mesh.
  std::vector<TetBlock> blocks;
  std::vector<TetTile> tiles;

  // Each node's partials in the order of the whole mesh's tiles. Other ranks' come after our own
  // in storage.
  Adjacency node_partials;
  Index partial_count = 0;
  std::vector<HaloLink> links;  // whose elements are partials

 private:
  void make_tiles(const TetMesh& mesh);
  void number_nodes(const TetMesh& mesh, const std::vector<std::vector<Index>>& of_tiles);
  void require_positive_volumes() const;
  void connect(const TetMesh& mesh, int rank);
};

}  // namespace tercet
