// Triangles of a named face, as a mesh of their own.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "common/mesh/tet/tet_part.h"

namespace tercet {

struct Facet {
  Index number = 0;                  // in the whole face
  std::array<std::size_t, 3> nodes;  // in the patch
  std::array<Point, 3> edges;        // opposite each node
  Point area;                        // points outwards
};

// The facets that touch one rank's nodes, which reach one layer beyond its part. No result depends
// on the partition. Facets are in the order of their numbers, and nodes as those first use them.
class FacePatch {
 public:
  // Collective.
  FacePatch(const TetMesh& mesh, const TetPart& part, const std::string& name,
            const Communicator& world);

  [[nodiscard]] const std::vector<Facet>& facets() const { return facets_; }
  [[nodiscard]] std::size_t node_count() const { return mesh_nodes_.size(); }
  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] Index facet_count() const { return facet_count_; }
  [[nodiscard]] double area() const { return area_; }  // of the whole face

  // A node's number in the part, or -1 if it lies beyond.
  [[nodiscard]] int part_node(std::size_t node) const { return part_nodes_[node]; }

  // Exactly one rank owns each node and each facet. It has all the facets round such a node.
  [[nodiscard]] bool owns(std::size_t node) const { return owners_[node] == world_.rank(); }
  [[nodiscard]] bool owns(const Facet& facet) const { return owns(facet.nodes[0]); }

  // By node: 0 at the ends of an edge that has not exactly two facets here, and 1 elsewhere.
  [[nodiscard]] std::vector<double> off_rim() const;

  // The rest is collective.

  // The exact sum over the whole face, rounded once.
  [[nodiscard]] double sum(const std::function<double(const Facet&)>& term) const;

  // Each node's value, as its owner has it.
  [[nodiscard]] std::vector<double> from_owners(std::span<const double> values) const;

 private:
  const Communicator& world_;
  std::vector<Facet> facets_;
  std::vector<Index> mesh_nodes_;
  std::unordered_map<Index, std::size_t> patch_nodes_;  // by mesh node
  std::vector<int> part_nodes_, owners_;
  Index facet_count_ = 0;
  double area_ = 0;
};

}  // namespace tercet
