#include "common/mesh/partition.h"

#ifdef TERCET_WITH_METIS
#include <metis.h>
#endif

#include <map>

#include "common/base/error.h"

namespace tercet {
namespace {

#ifdef TERCET_WITH_METIS
// Two blocks are joined by an edge that weighs as much as the nodes they share.
std::vector<int> partition_with_metis(const Adjacency& blocks_at, Index blocks, int parts) {
  const Adjacency nodes_of(static_cast<std::size_t>(blocks), [&](const auto& add) {
    for (std::size_t node = 0; node < blocks_at.size(); ++node) {
      for (const int block : blocks_at[node]) add(block, static_cast<int>(node));
    }
  });
  std::vector<idx_t> first{0};
  std::vector<idx_t> neighbours;
  std::vector<idx_t> weights;
  for (std::size_t block = 0; block < nodes_of.size(); ++block) {
    std::map<int, idx_t> shared;
    for (const int node : nodes_of[block]) {
      for (const int other : blocks_at[static_cast<std::size_t>(node)]) ++shared[other];
    }
    shared.erase(static_cast<int>(block));
    for (const auto& [other, count] : shared) {
      neighbours.push_back(other);
      weights.push_back(count);
    }
    first.push_back(static_cast<idx_t>(neighbours.size()));
  }
  auto vertices = static_cast<idx_t>(blocks);
  idx_t constraints = 1;
  idx_t part_count = parts;
  idx_t cut = 0;
  real_t imbalance = 1.01F;
  std::vector<idx_t> owners(nodes_of.size());
  if (METIS_PartGraphKway(&vertices, &constraints, first.data(), neighbours.data(), nullptr,
                          nullptr, weights.data(), &part_count, nullptr, &imbalance, nullptr, &cut,
                          owners.data()) != METIS_OK) {
    throw RunError("METIS could not partition the mesh");
  }
  return {owners.begin(), owners.end()};
}
#endif

}  // namespace

std::vector<int> partition([[maybe_unused]] const Adjacency& blocks_at, Index blocks, int parts) {
#ifdef TERCET_WITH_METIS
  constexpr Index fewest_blocks_per_part = 4;  // METIS balances badly with fewer
  if (parts > 1 && blocks >= fewest_blocks_per_part * parts) {
    return partition_with_metis(blocks_at, blocks, parts);
  }
#endif
  std::vector<int> owners(static_cast<std::size_t>(blocks));
  for (Index block = 0; block < blocks; ++block) {
    owners[static_cast<std::size_t>(block)] = static_cast<int>(block * parts / blocks);
  }
  return owners;
}

}  // namespace tercet
