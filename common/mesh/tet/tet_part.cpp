#include "common/mesh/tet/tet_part.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "common/base/arithmetic.h"
#include "common/base/error.h"

namespace tercet {
namespace {

std::size_t corner_slot(int first_group, int element, int vertex) {
  const Index group = first_group + element / GROUP_ELEMENTS;
  return static_cast<std::size_t>((group * 4 + vertex) * GROUP_ELEMENTS + element % GROUP_ELEMENTS);
}

// The distinct nodes of a block, and the corners at each.
struct BlockNodes {
  std::vector<Index> nodes;
  std::vector<int> places;  // among those, by corner
  Adjacency corners;        // by place
  std::vector<std::size_t> order;

  explicit BlockNodes(const std::vector<Tetrahedron>& elements) {
    // A hash table with open addressing, which is never more than half full.
    constexpr std::uint64_t slots = 8 * BLOCK_ELEMENTS, golden = 0x9e3779b97f4a7c15;
    std::array<int, slots> table{};
    table.fill(-1);
    places.reserve(4 * elements.size());
    for (const Tetrahedron& element : elements) {
      for (const Index node : element) {
        std::size_t slot = (static_cast<std::uint64_t>(node) * golden >> 32) % slots;
        while (table[slot] >= 0 && nodes[static_cast<std::size_t>(table[slot])] != node)
          slot = (slot + 1) % slots;
        if (table[slot] < 0) {
          table[slot] = static_cast<int>(nodes.size());
          nodes.push_back(node);
        }
        places.push_back(table[slot]);
      }
    }
    corners = Adjacency(nodes.size(), [&](const auto& add) {
      for (int corner = 0; const int place : places) add(place, corner++);
    });
    // Nodes are ordered by their number of corners, and then by number. That fixes the order of the
    // block's partials, and puts sums of like length side by side.
    order.resize(nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t place) {
      return std::pair(corners[place].size(), nodes[place]);
    });
  }
};

}  // namespace

TetPart::TetPart(const TetMesh& mesh, int rank)
    : mesh_node_count(mesh.node_count()),
      mesh_element_count(mesh.element_count()),
      block_numbers(mesh.blocks_of(rank)),
      blocks(1) {
  corners.reserve(block_count() * BLOCK_ELEMENTS * 4);
  partial_corners.reserve(corners.capacity());
  for (const Index block : block_numbers) add_block(mesh, block);
  require_positive_volumes();
  connect(mesh, rank);
}

std::array<std::size_t, 4> TetPart::nodes_of(std::size_t block, int element) const {
  const auto node = [&](int vertex) {
    return static_cast<std::size_t>(
        corners[corner_slot(blocks[block].first_group, element, vertex)]);
  };
  return {node(0), node(1), node(2), node(3)};
}

void TetPart::add_block(const TetMesh& mesh, Index block) {
  std::vector<Tetrahedron> elements;
  mesh.block_elements(block, elements);
  const auto size = static_cast<int>(elements.size());
  const auto groups = static_cast<int>(divide_up(size, GROUP_ELEMENTS));
  const int first_group = blocks.back().first_group;
  corners.resize(corners.size() + static_cast<std::size_t>(groups) * 4 * GROUP_ELEMENTS);

  const BlockNodes own(elements);
  std::vector<int> locals(own.nodes.size());
  for (const std::size_t place : own.order) {
    const Index node = own.nodes[place];
    const auto [entry, is_new] = local_node.try_emplace(node, static_cast<int>(node_count()));
    if (is_new) {
      positions.push_back(mesh.position(node));
      mesh_nodes.push_back(node);
      node_numbers.push_back(mesh.node_number(node));
    }
    locals[place] = entry->second;
    for (const int corner : own.corners[place])
      partial_corners.push_back(static_cast<std::uint16_t>(corner));
    first_corner.push_back(static_cast<int>(partial_corners.size()));
    partial_nodes.push_back(entry->second);
  }
  for (int element = 0; element < groups * GROUP_ELEMENTS; ++element) {
    for (int vertex = 0; vertex < 4; ++vertex) {
      const auto corner = static_cast<std::size_t>(4 * std::min(element, size - 1) + vertex);
      corners[corner_slot(first_group, element, vertex)] =
          locals[static_cast<std::size_t>(own.places[corner])];
    }
  }
  first_elements.push_back(mesh.first_element(block));
  block_sizes.push_back(size);
  blocks.push_back({first_group + groups, static_cast<int>(partial_nodes.size())});
}

void TetPart::require_positive_volumes() const {
  std::size_t first_bad = SIZE_MAX;  // BLOCK_ELEMENTS block + element
#pragma omp parallel for reduction(min : first_bad) if (block_count() > 100)
  for (std::size_t block = 0; block < block_count(); ++block) {
    for (int element = 0; element < block_sizes[block]; ++element) {
      const std::array<Point, 4> x = positions_of(nodes_of(block, element));
      if (signed_volume(x) < 0 || is_degenerate(x))
        first_bad = std::min(first_bad, block * BLOCK_ELEMENTS + static_cast<std::size_t>(element));
    }
  }
  if (first_bad == SIZE_MAX) return;
  const std::size_t node =
      nodes_of(first_bad / BLOCK_ELEMENTS, static_cast<int>(first_bad % BLOCK_ELEMENTS))[0];
  throw InputError(
      fmt::format("the element at {} is inverted or degenerate", to_text(positions[node])));
}

// Both sides of a link list its partials by node and then by block, in the whole mesh's numbering.
void TetPart::connect(const TetMesh& mesh, int rank) {
  const Adjacency own_partials(node_count(), [&](const auto& add) {
    int partial = 0;
    for (const int node : partial_nodes) add(node, partial++);
  });
  using Keyed = std::vector<std::pair<Index, Index>>;  // a mesh node, and a partial at it
  std::map<int, std::array<Keyed, 2>> traffic;         // sent to a rank, and received from it
  std::vector<bool> is_shared(node_count());
  std::vector<Index> at_node;
  partial_count = std::ssize(partial_nodes);
  for (std::size_t node = 0; node < node_count(); ++node) {
    const Index mesh_node = mesh_nodes[node];
    mesh.blocks_at(mesh_node, at_node);
    owned.push_back(mesh.owner_of_node(at_node) == rank);
    std::set<int> sharers;
    auto next_own = own_partials[node].begin();
    for (const Index block : at_node) {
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

  for (std::size_t block = 0; block < block_count(); ++block) {
    const bool shared =
        std::any_of(partial_nodes.begin() + blocks[block].first_partial,
                    partial_nodes.begin() + blocks[block + 1].first_partial,
                    [&](int node) { return is_shared[static_cast<std::size_t>(node)]; });
    (shared ? shared_blocks : inner_blocks).push_back(static_cast<int>(block));
  }
}

}  // namespace tercet
