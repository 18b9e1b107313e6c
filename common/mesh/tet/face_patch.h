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

// Nodes are numbered as the facets first use them.
struct FacetMesh {
  // Facets must come in the order of their numbers.
  void add(Index number, const Triangle& corners, const std::array<Point, 3>& edges, Point area);

  // By node: 0 at the ends of an edge that has not exactly two facets, and 1 elsewhere.
  [[nodiscard]] std::vector<double> off_rim() const;

  std::vector<Facet> facets;
  std::vector<Index> mesh_nodes;
  std::unordered_map<Index, std::size_t> patch_nodes;  // by mesh node
};

// The facets that touch one rank's nodes, which reach one layer beyond its part. No result depends
// on the partition.
class FacePatch {
 public:
  // The root adds up and solves a face of up to this many triangles, in their order. Changing it
  // changes checksums.
  static constexpr Index most_facets_at_root = 32'768;

  // Collective.
  FacePatch(const TetMesh& mesh, const TetPart& part, const std::string& name,
            const Communicator& world);

  [[nodiscard]] const FacetMesh& near() const { return near_; }
  [[nodiscard]] const Communicator& world() const { return world_; }
  [[nodiscard]] bool is_small() const { return facet_count_ <= most_facets_at_root; }
  [[nodiscard]] Index facet_count() const { return facet_count_; }
  [[nodiscard]] double area() const { return area_; }  // of the whole face

  // A node's number in the part, or -1 if it lies beyond.
  [[nodiscard]] int part_node(std::size_t node) const { return part_nodes_[node]; }

  // Exactly one rank owns each node and each facet. It has all the facets round such a node.
  [[nodiscard]] bool owns(std::size_t node) const { return owners_[node] == world_.rank(); }
  [[nodiscard]] bool owns(const Facet& facet) const { return owns(facet.nodes[0]); }

  // The rest is collective.

  // The sum over the whole face of term(facet, k), for each k below `terms_per_facet`.
  [[nodiscard]] double sum(const std::function<double(const Facet&, std::size_t)>& term,
                           std::size_t terms_per_facet = 1) const;

  // Each node's value, as its owner has it.
  [[nodiscard]] std::vector<double> from_owners(std::span<const double> values) const;

  // For the root alone: the whole of a small face, and these values of the nodes in its numbering.
  [[nodiscard]] std::pair<FacetMesh, std::vector<double>> whole_at_root(
      std::span<const double> node_values) const;

 private:
  using Describe = std::function<void(const Facet&, std::vector<double>&)>;

  // For the root: the `width` values that `describe` appends for each facet, in their order.
  [[nodiscard]] std::vector<double> facets_at_root(std::size_t width,
                                                   const Describe& describe) const;

  const Communicator& world_;
  FacetMesh near_;
  std::vector<int> part_nodes_, owners_;
  Index facet_count_ = 0;
  double area_ = 0;
};

}  // namespace tercet
