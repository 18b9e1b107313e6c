#include "common/mesh/tet/tet_part.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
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

}  // namespace

TetPart::TetPart(const TetMesh& mesh, int rank)
    : mesh_node_count(mesh.node_count()),
      mesh_element_count(mesh.element_count()),
      block_numbers(mesh.blocks_of(rank)),
      blocks(1) {
  corners.reserve(block_count() * BLOCK_ELEMENTS * 4);
  partial_corners.reserve(corners.capacity());
  for (const Index block : block_numbers) add_block(mesh, block);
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

  std::vector<std::pair<Index, int>> uses;  // a node, and a corner at it
  for (const Tetrahedron& element : elements) {
    for (const Index node : element) uses.emplace_back(node, uses.size());
  }
  std::ranges::sort(uses);
  std::vector<std::span<const std::pair<Index, int>>> runs;
  for (auto use = uses.begin(); use != uses.end(); use += std::ssize(runs.back())) {
    runs.emplace_back(
        use, std::find_if(use, uses.end(), [&](auto& other) { return other.first != use->first; }));
  }
  // Sums of like length side by side suit a CPU's branch predictor and a GPU's warps.
  std::ranges::sort(runs, {}, [](auto run) { return std::pair(run.size(), run.front().first); });

  for (const auto run : runs) {
    const Index node = run.front().first;
    const auto [entry, is_new] = local_node.try_emplace(node, static_cast<int>(node_count()));
    if (is_new) {
      positions.push_back(mesh.position(node));
      mesh_nodes.push_back(node);
      node_numbers.push_back(mesh.node_number(node));
    }
    for (const auto& [same_node, corner] : run) {
      partial_corners.push_back(static_cast<std::uint16_t>(corner));
      const int element = corner / 4;
      const int end = element == size - 1 ? groups * GROUP_ELEMENTS : element + 1;
      for (int copy = element; copy < end; ++copy) {
        corners[corner_slot(first_group, copy, corner % 4)] = entry->second;
      }
    }
    first_corner.push_back(static_cast<int>(partial_corners.size()));
    partial_nodes.push_back(entry->second);
  }
  first_elements.push_back(mesh.first_element(block));
  block_sizes.push_back(size);
  blocks.push_back({first_group + groups, static_cast<int>(partial_nodes.size())});

  for (int element = 0; element < size; ++element) {
    const std::array<Point, 4> x = positions_of(nodes_of(block_sizes.size() - 1, element));
    if (signed_volume(x) < 0 || is_degenerate(x)) {
      throw InputError(fmt::format("the element at {} is inverted or degenerate", to_text(x[0])));
    }
  }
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
