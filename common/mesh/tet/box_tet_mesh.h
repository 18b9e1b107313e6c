// A box of hexahedral cells, each cut into the six tetrahedra round its rising diagonal. Nothing is
// stored, so a rank builds only its own part.
#pragma once

#include <optional>

#include "common/mesh/tet/tet_mesh.h"

namespace tercet {

class BoxTetMesh final : public TetMesh {
 public:
  // `place` maps the unit cube to space. `sides` names the faces at low x, high x, low y and so on.
  BoxTetMesh(std::array<Index, 3> cells, std::function<Point(Point)> place,
             std::array<std::string, 6> sides);

  [[nodiscard]] Index element_count() const override;
  [[nodiscard]] Index node_count() const override { return nodes_[0] * nodes_[1] * nodes_[2]; }
  [[nodiscard]] Index first_element(Index block) const override;
  [[nodiscard]] Point position(Index node) const override;
  [[nodiscard]] Index node_number(Index node) const override { return node; }
  void block_elements(Index block, std::vector<Tetrahedron>& elements) const override;
  void blocks_at(Index node, std::vector<Index>& blocks) const override;
  [[nodiscard]] Index tile_of(Index block) const override;
  [[nodiscard]] Index largest_part(int ranks) const override;
  void distribute(const Communicator& world) override { split(world.size()); }
  void split(int ranks) { ranks_ = ranks; }
  [[nodiscard]] int owner(Index block) const override;
  [[nodiscard]] std::vector<Index> blocks_of(int rank) const override;
  void for_each_triangle(const std::string& face, int rank,
                         const TriangleVisit& visit) const override;

 private:
  using Counts = std::array<Index, 3>;

  // The cells of some whole tiles. Recursive bisection puts all tiles in a row, and the ranks take
  // equal runs of it.
  struct Region {
    [[nodiscard]] Index elements() const;

    Counts first{}, end{};
    Index earlier = 0;  // the elements before it in that row
  };

  [[nodiscard]] std::optional<std::array<Region, 2>> halves_of(Region region) const;
  [[nodiscard]] std::vector<Region> tiles_of(int rank) const;
  [[nodiscard]] int rank_at(Index element) const {
    return static_cast<int>(__int128_t{element} * ranks_ / element_count());
  }

  Counts cells_;
  Counts nodes_;
  Counts strides_;  // between neighbouring nodes
  Counts bricks_;   // a block is a brick of cells
  Counts tile_cells_{}, tiles_{};
  int ranks_ = 1;
  std::function<Point(Point)> place_;
  std::array<std::string, 6> sides_;
};

}  // namespace tercet
