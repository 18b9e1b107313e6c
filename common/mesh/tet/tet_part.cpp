#include "common/mesh/tet/tet_part.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "common/base/error.h"
#include "common/mesh/tet/first_seen.h"

namespace tercet {

TetPart::TetPart(const TetMesh& mesh, int rank)
    : mesh_node_count(mesh.node_count()), mesh_element_count(mesh.element_count()) {
  for (const Index block : mesh.blocks_of(rank))
    blocks.push_back({.number = block, .first_element = mesh.first_element(block)});
  make_tiles(mesh);
  require_positive_volumes();
  connect(mesh, rank);
}

Bounds TetPart::bounds(const Communicator& world) const {
  Bounds all;
  for (const Point position : positions) all.add(position);
  for (std::size_t d = 0; d < 3; ++d) {
    all.lower[d] = world.min(all.lower[d]);
    all.upper[d] = world.max(all.upper[d]);
  }
  return all;
}

void TetPart::make_tiles(const TetMesh& mesh) {
  std::map<Index, std::vector<TetBlock*>> by_tile;
  for (TetBlock& block : blocks) by_tile[mesh.tile_of(block.number)].push_back(&block);
  std::vector<std::vector<TetBlock*>> members;
  members.reserve(by_tile.size());
  for (auto& [tile, own] : by_tile) members.push_back(std::move(own));
  tiles.resize(members.size());
  std::vector<std::vector<Index>> nodes(tiles.size());  // of each tile, in the whole mesh

#pragma omp parallel for schedule(dynamic, 4) if (block_count() > 100)
  for (std::size_t k = 0; k < tiles.size(); ++k) {
    TetTile& tile = tiles[k];
    FirstSeen seen(4 * most_in_block * members[k].size());
    const auto place = [&](Index node) { return static_cast<TileIndex>(seen.number_of(node)); };
    std::vector<Tetrahedron> elements;
    for (TetBlock* block : members[k]) {
      mesh.block_elements(block->number, elements);
      block->tile = k;
      block->first_in_tile = static_cast<int>(tile.elements.size());
      block->size = static_cast<int>(elements.size());
      for (const auto& [a, b, c, d] : elements)
        tile.elements.push_back({place(a), place(b), place(c), place(d)});
    }
    tile.elements.shrink_to_fit();
    tile.fans = fans_of(tile.elements);
    nodes[k] = std::move(seen.keys);
  }

  number_nodes(mesh, nodes);
}

// The new nodes of a tile are sorted by how many tiles use them, which puts sums of like length
// side by side. Until a node has its number, local_node holds minus that count.
void TetPart::number_nodes(const TetMesh& mesh, const std::vector<std::vector<Index>>& of_tiles) {
  using Entry = std::pair<const Index, int>*;
  std::vector<Entry> entries;  // by partial
  for (const std::vector<Index>& nodes : of_tiles) {
    for (const Index node : nodes)
      --entries.emplace_back(&*local_node.try_emplace(node).first)->second;
  }
  for (std::size_t k = 0; k < tiles.size(); ++k) {
    const std::span own(entries.begin() + partial_count, of_tiles[k].size());
    tiles[k].first_partial = static_cast<int>(partial_count);
    partial_count += std::ssize(own);
    std::vector<Entry> fresh;
    std::ranges::copy_if(own, std::back_inserter(fresh),
                         [](Entry entry) { return entry->second < 0; });
    std::ranges::sort(fresh, {},
                      [](Entry entry) { return std::pair(-entry->second, entry->first); });
    for (Entry entry : fresh) {
      entry->second = static_cast<int>(node_count());
      positions.push_back(mesh.position(entry->first));
      mesh_nodes.push_back(entry->first);
      node_numbers.push_back(mesh.node_number(entry->first));
    }
    tiles[k].nodes.reserve(own.size());
    for (Entry entry : own) tiles[k].nodes.push_back(entry->second);
  }
}

void TetPart::require_positive_volumes() const {
  std::size_t first_bad = SIZE_MAX;  // most_in_block block + element
#pragma omp parallel for reduction(min : first_bad) if (block_count() > 100)
  for (std::size_t block = 0; block < block_count(); ++block) {
    for (int element = 0; element < blocks[block].size; ++element) {
      const std::array<Point, 4> x = positions_of(nodes_of(block, element));
      if (signed_volume(x) < 0 || is_degenerate(x))
        first_bad = std::min(first_bad, block * most_in_block + static_cast<std::size_t>(element));
    }
  }
  if (first_bad == SIZE_MAX) return;
  const std::size_t node =
      nodes_of(first_bad / most_in_block, static_cast<int>(first_bad % most_in_block))[0];
  throw InputError(
      fmt::format("the element at {} is inverted or degenerate", to_text(positions[node])));
}

// Both sides of a link list its partials by node and then by tile, in the whole mesh's numbering.
void TetPart::connect(const TetMesh& mesh, int rank) {
  const Adjacency own_partials(node_count(), [&](const auto& add) {
    for (const TetTile& tile : tiles) {
      for (int partial = tile.first_partial; const int node : tile.nodes) add(node, partial++);
    }
  });
  using Keyed = std::vector<std::pair<Index, Index>>;  // a mesh node, and a partial at it
  std::map<int, std::array<Keyed, 2>> traffic;         // sent to a rank, and received from it
  std::vector<bool> is_shared(node_count());
  std::vector<Index> at_node;
  std::vector<std::pair<Index, Index>> tiles_at;  // each with one of its blocks
  for (std::size_t node = 0; node < node_count(); ++node) {
    const Index mesh_node = mesh_nodes[node];
    mesh.blocks_at(mesh_node, at_node);
    owned.push_back(mesh.owner_of_node(at_node) == rank);
    std::set<int> sharers;
    auto next_own = own_partials[node].begin();
    tiles_at.clear();
    for (const Index block : at_node) tiles_at.emplace_back(mesh.tile_of(block), block);
    std::ranges::sort(tiles_at);
    for (Index last = -1; const auto& [tile, block] : tiles_at) {
      if (std::exchange(last, tile) == tile) continue;
      const int owner = mesh.owner(block);
      node_partials.items.push_back(owner == rank ? *next_own++ : static_cast<int>(partial_count));
      if (owner == rank) continue;
      traffic[owner][1].emplace_back(mesh_node, partial_count++);
      sharers.insert(owner);
    }
    node_partials.end_key();
    is_shared[node] = !sharers.empty();
    for (const int sharer : sharers) {
      for (const int partial : own_partials[node])
        traffic[sharer][0].emplace_back(mesh_node, partial);
    }
  }

  const auto in_order = [](Keyed& list) {
    std::ranges::sort(list);
    std::vector<Index> partials(list.size());
    std::ranges::transform(list, partials.begin(), &Keyed::value_type::second);
    return partials;
  };
  for (auto& [other, lists] : traffic)
    links.push_back({other, in_order(lists[0]), in_order(lists[1])});

  for (TetTile& tile : tiles) {
    tile.is_shared = std::ranges::any_of(
        tile.nodes, [&](int node) { return is_shared[static_cast<std::size_t>(node)]; });
  }
}

}  // namespace tercet
