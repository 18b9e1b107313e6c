#include "common/mesh/tet/face_patch.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/halo/remote_values.h"
#include "common/reduce/host_sums.h"

namespace tercet {

void FacetMesh::add(Index number, const Triangle& corners, const std::array<Point, 3>& edges,
                    Point area) {
  Facet& facet = facets.emplace_back(Facet{number, {}, edges, area});
  for (std::size_t a = 0; a < 3; ++a) {
    const auto [entry, is_new] = patch_nodes.try_emplace(corners[a], mesh_nodes.size());
    if (is_new) mesh_nodes.push_back(corners[a]);
    facet.nodes[a] = entry->second;
  }
}

std::vector<double> FacetMesh::off_rim() const {
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  edges.reserve(3 * facets.size());
  for (const Facet& facet : facets) {
    for (std::size_t a = 0; a < 3; ++a)
      edges.emplace_back(std::minmax(facet.nodes[a], facet.nodes[(a + 1) % 3]));
  }
  std::ranges::sort(edges);
  std::vector<double> inside(mesh_nodes.size(), 1);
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
      near_.add(number, corners, {x[2] - x[1], x[0] - x[2], x[1] - x[0]}, area_vector(x));
    });
    std::vector<Index> blocks;
    for (const Index node : near_.mesh_nodes) {
      part_nodes_.push_back(is_in_part(node) ? part.local_node.at(node) : -1);
      mesh.blocks_at(node, blocks);
      owners_.push_back(mesh.owner_of_node(blocks));
    }
  });
  facet_count_ =
      std::ranges::count_if(near_.facets, [&](const Facet& facet) { return owns(facet); });
  world.sum({&facet_count_, 1});
  area_ = sum([](const Facet& facet, std::size_t /*term*/) { return norm(facet.area); });
}

std::vector<double> FacePatch::facets_at_root(std::size_t width, const Describe& describe) const {
  std::vector<double> mine;
  for (const Facet& facet : near_.facets) {
    if (!owns(facet)) continue;
    mine.push_back(static_cast<double>(facet.number));
    describe(facet, mine);
  }
  const std::vector<double> all = world_.gather(mine, Communicator::To::root);
  std::vector<double> ordered(all.size() / (width + 1) * width);
  for (std::size_t k = 0; k < all.size(); k += width + 1)
    std::copy_n(&all[k + 1], width, &ordered.at(static_cast<std::size_t>(all[k]) * width));
  return ordered;
}

double FacePatch::sum(const std::function<double(const Facet&, std::size_t)>& term,
                      std::size_t terms_per_facet) const {
  HostSums total(1);
  if (is_small()) {
    const std::vector<double> terms =
        facets_at_root(terms_per_facet, [&](const Facet& facet, std::vector<double>& values) {
          for (std::size_t k = 0; k < terms_per_facet; ++k) values.push_back(term(facet, k));
        });
    total.add(0, std::accumulate(terms.begin(), terms.end(), 0.0));  // 0 on all other ranks
  } else {
    for (const Facet& facet : near_.facets) {
      if (!owns(facet)) continue;
      for (std::size_t k = 0; k < terms_per_facet; ++k) total.add(0, term(facet, k));
    }
  }
  return std::move(total).over_all_ranks(world_).front();
}

std::vector<double> FacePatch::from_owners(std::span<const double> values) const {
  std::vector<RemoteValues::Address> addresses(owners_.size());
  for (std::size_t node = 0; node < addresses.size(); ++node)
    addresses[node] = {owners_[node], near_.mesh_nodes[node]};
  const auto place_of = [&](Index mesh_node) { return near_.patch_nodes.at(mesh_node); };
  return RemoteValues(world_, addresses, place_of).fetch(values);
}

std::pair<FacetMesh, std::vector<double>> FacePatch::whole_at_root(
    std::span<const double> node_values) const {
  constexpr std::size_t width = 18;  // the corners, the edges, the area and the values
  const std::vector<double> all =
      facets_at_root(width, [&](const Facet& facet, std::vector<double>& values) {
        for (const std::size_t node : facet.nodes)
          values.push_back(static_cast<double>(near_.mesh_nodes[node]));
        for (const Point vector : {facet.edges[0], facet.edges[1], facet.edges[2], facet.area})
          values.insert(values.end(), vector.begin(), vector.end());
        for (const std::size_t node : facet.nodes) values.push_back(node_values[node]);
      });
  FacetMesh whole;
  std::vector<double> whole_values;
  for (std::size_t first = 0; first < all.size(); first += width) {
    const auto node = [&](std::size_t a) { return static_cast<Index>(all[first + a]); };
    const auto vector = [&](std::size_t k) {
      return Point{all[first + 3 * k], all[first + 3 * k + 1], all[first + 3 * k + 2]};
    };
    whole.add(std::ssize(whole.facets), {node(0), node(1), node(2)},
              {vector(1), vector(2), vector(3)}, vector(4));
    whole_values.resize(whole.mesh_nodes.size());
    for (std::size_t a = 0; a < 3; ++a) whole_values[whole.facets.back().nodes[a]] = vector(5)[a];
  }
  return {std::move(whole), std::move(whole_values)};
}

}  // namespace tercet
