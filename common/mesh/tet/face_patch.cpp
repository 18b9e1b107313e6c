#include "common/mesh/tet/face_patch.h"

#include <algorithm>
#include <utility>

#include "common/halo/remote_values.h"
#include "common/reduce/host_sums.h"

namespace tercet {

std::vector<double> FacePatch::off_rim() const {
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  edges.reserve(3 * facets_.size());
  for (const Facet& facet : facets_) {
    for (std::size_t a = 0; a < 3; ++a)
      edges.emplace_back(std::minmax(facet.nodes[a], facet.nodes[(a + 1) % 3]));
  }
  std::ranges::sort(edges);
  std::vector<double> inside(node_count(), 1);
  for (auto edge = edges.begin(); edge != edges.end();) {
    const auto next = std::find_if(edge, edges.end(), [&](auto other) { return other != *edge; });
    if (next - edge != 2) inside[edge->first] = inside[edge->second] = 0;
    edge = next;
  }
  return inside;
}

FacePatch::FacePatch(const TetMesh& mesh, const TetPart& part, const std::string& name,
                     const Communicator& world)
    : world_(world) {
  world.together([&] {
    const auto is_in_part = [&](Index node) { return part.local_node.contains(node); };
    mesh.for_each_triangle(name, world.rank(), [&](Index number, const Triangle& corners) {
      if (std::ranges::none_of(corners, is_in_part)) return;
      const std::array<Point, 3> x = mesh.positions(corners);
      facets_.push_back({number, {}, {x[2] - x[1], x[0] - x[2], x[1] - x[0]}, area_vector(x)});
      for (std::size_t a = 0; a < 3; ++a) {
        const auto [entry, is_new] = patch_nodes_.try_emplace(corners[a], node_count());
        if (is_new) mesh_nodes_.push_back(corners[a]);
        facets_.back().nodes[a] = entry->second;
      }
    });
    std::vector<Index> blocks;
    for (const Index node : mesh_nodes_) {
      part_nodes_.push_back(is_in_part(node) ? part.local_node.at(node) : -1);
      mesh.blocks_at(node, blocks);
      owners_.push_back(mesh.owner_of_node(blocks));
    }
  });
  facet_count_ = std::ranges::count_if(facets_, [&](const Facet& facet) { return owns(facet); });
  world.sum({&facet_count_, 1});
  area_ = sum([](const Facet& facet) { return norm(facet.area); });
}

double FacePatch::sum(const std::function<double(const Facet&)>& term) const {
  HostSums total(1);
  for (const Facet& facet : facets_) {
    if (owns(facet)) total.add(0, term(facet));
  }
  return std::move(total).over_all_ranks(world_).front();
}

std::vector<double> FacePatch::from_owners(std::span<const double> values) const {
  std::vector<RemoteValues::Address> addresses(owners_.size());
  for (std::size_t node = 0; node < addresses.size(); ++node)
    addresses[node] = {owners_[node], mesh_nodes_[node]};
  const auto place_of = [&](Index mesh_node) { return patch_nodes_.at(mesh_node); };
  return RemoteValues(world_, addresses, place_of).fetch(values);
}

}  // namespace tercet
