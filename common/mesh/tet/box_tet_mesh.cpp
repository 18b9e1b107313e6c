#include "common/mesh/tet/box_tet_mesh.h"

#include <set>
#include <utility>

#include "common/base/arithmetic.h"

namespace tercet {
namespace {

using Counts = std::array<Index, 3>;

constexpr Counts brick_cells{3, 3, 2};
static_assert(6 * brick_cells[0] * brick_cells[1] * brick_cells[2] <= most_in_block);

// Grids are numbered with x fastest.
Index flat(Counts at, Counts size) { return (at[2] * size[1] + at[1]) * size[0] + at[0]; }

Counts unflat(Index index, Counts size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

template <class Function>
Counts by_axis(const Function& function) {
  return {function(std::size_t{0}), function(std::size_t{1}), function(std::size_t{2})};
}

template <class Visit>
void for_each_in(Counts first, Counts end, const Visit& visit) {
  for (Index k = first[2]; k < end[2]; ++k) {
    for (Index j = first[1]; j < end[1]; ++j) {
      for (Index i = first[0]; i < end[0]; ++i) visit(Counts{i, j, k});
    }
  }
}

}  // namespace

BoxTetMesh::BoxTetMesh(Counts cells, std::function<Point(Point)> place,
                       std::array<std::string, 6> sides)
    : cells_(cells),
      nodes_(by_axis([&](std::size_t d) { return cells[d] + 1; })),
      strides_{1, nodes_[0], nodes_[0] * nodes_[1]},
      bricks_(by_axis([&](std::size_t d) { return divide_up(cells[d], brick_cells[d]); })),
      place_(std::move(place)),
      sides_(std::move(sides)) {
  // A tile begins as one brick, and its shortest side doubles for as long as that is allowed. A
  // cell is one fan, so it takes larger tiles than a file has to fill a team.
  const Index most = most_in_tile(24);
  const auto spans_box = [&](std::size_t d) { return tile_cells_[d] >= cells[d]; };
  for (tile_cells_ = brick_cells;;) {
    const std::size_t axis =
        std::ranges::min({std::size_t{2}, std::size_t{0}, std::size_t{1}}, {},
                         [&](std::size_t d) { return std::pair(spans_box(d), tile_cells_[d]); });
    const Counts doubled = by_axis(
        [&](std::size_t d) { return std::min(tile_cells_[d] * (d == axis ? 2 : 1), cells[d]); });
    if (spans_box(axis) || 6 * doubled[0] * doubled[1] * doubled[2] > most) break;
    tile_cells_[axis] *= 2;
  }
  tiles_ = by_axis([&](std::size_t d) { return divide_up(cells[d], tile_cells_[d]); });
}

Index BoxTetMesh::element_count() const { return 6 * cells_[0] * cells_[1] * cells_[2]; }

Index BoxTetMesh::first_element(Index block) const {
  const Counts brick = unflat(block, bricks_);
  const Counts first = by_axis([&](std::size_t d) { return brick[d] * brick_cells[d]; });
  const Counts size =
      by_axis([&](std::size_t d) { return std::min(brick_cells[d], cells_[d] - first[d]); });
  return 6 *
         (first[2] * cells_[1] * cells_[0] + size[2] * (first[1] * cells_[0] + size[1] * first[0]));
}

Point BoxTetMesh::position(Index node) const {
  const Counts at = unflat(node, nodes_);
  Point unit{};
  for (std::size_t d = 0; d < 3; ++d) {
    unit[d] = static_cast<double>(at[d]) / static_cast<double>(cells_[d]);
  }
  return place_(unit);
}

void BoxTetMesh::block_elements(Index block, std::vector<Tetrahedron>& elements) const {
  const Counts brick = unflat(block, bricks_);
  const Counts first = by_axis([&](std::size_t d) { return brick[d] * brick_cells[d]; });
  const Counts end =
      by_axis([&](std::size_t d) { return std::min(first[d] + brick_cells[d], cells_[d]); });
  elements.clear();
  for_each_in(first, end, [&](Counts cell) {
    const Index low = flat(cell, nodes_);
    const Index high = low + strides_[0] + strides_[1] + strides_[2];
    for (std::size_t d = 0; d < 3; ++d) {
      const Index step = low + strides_[d];
      elements.push_back({low, step, step + strides_[(d + 1) % 3], high});
      elements.push_back({low, step + strides_[(d + 2) % 3], step, high});
    }
  });
}

void BoxTetMesh::blocks_at(Index node, std::vector<Index>& blocks) const {
  const Counts at = unflat(node, nodes_);
  blocks.clear();
  for_each_in(
      by_axis([&](std::size_t d) { return std::max<Index>(at[d] - 1, 0) / brick_cells[d]; }),
      by_axis([&](std::size_t d) { return std::min(at[d], cells_[d] - 1) / brick_cells[d] + 1; }),
      [&](Counts brick) { blocks.push_back(flat(brick, bricks_)); });
}

Index BoxTetMesh::tile_of(Index block) const {
  const Counts brick = unflat(block, bricks_);
  return flat(by_axis([&](std::size_t d) { return brick[d] * brick_cells[d] / tile_cells_[d]; }),
              tiles_);
}

Index BoxTetMesh::Region::elements() const {
  return 6 * (end[0] - first[0]) * (end[1] - first[1]) * (end[2] - first[2]);
}

// Cuts the longest side that has several tiles. One tile has no halves.
std::optional<std::array<BoxTetMesh::Region, 2>> BoxTetMesh::halves_of(Region region) const {
  const Counts sides = by_axis([&](std::size_t d) {
    const Index side = region.end[d] - region.first[d];
    return side > tile_cells_[d] ? side : 0;
  });
  const auto axis = static_cast<std::size_t>(std::ranges::max_element(sides) - sides.begin());
  if (sides[axis] == 0) return std::nullopt;
  Region later = region;
  region.end[axis] = later.first[axis] =
      region.first[axis] + divide_up(sides[axis], tile_cells_[axis]) / 2 * tile_cells_[axis];
  later.earlier += region.elements();
  return std::array{region, later};
}

Index BoxTetMesh::largest_part(int ranks) const {
  const Index tile = Region{.end = tile_cells_}.elements();
  return std::min(divide_up(element_count(), ranks) + tile, element_count());
}

// A tile goes to the rank of its middle element.
int BoxTetMesh::owner(Index block) const {
  const Counts brick = unflat(block, bricks_);
  Region region{.end = cells_};
  while (rank_at(region.earlier) != rank_at(region.earlier + region.elements() - 1)) {
    const auto halves = halves_of(region);
    if (!halves) break;
    const Counts is_past = by_axis(
        [&](std::size_t d) { return brick[d] * brick_cells[d] >= halves->front().end[d] ? 1 : 0; });
    region = is_past == Counts{} ? halves->front() : halves->back();
  }
  return rank_at(region.earlier + region.elements() / 2);
}

std::vector<BoxTetMesh::Region> BoxTetMesh::tiles_of(int rank) const {
  std::vector<Region> tiles;
  for (std::vector<Region> open{{.end = cells_}}; !open.empty();) {
    const Region region = open.back();
    open.pop_back();
    if (rank < rank_at(region.earlier) || rank > rank_at(region.earlier + region.elements()))
      continue;
    if (const auto halves = halves_of(region)) {
      open.insert(open.end(), halves->begin(), halves->end());
    } else if (rank_at(region.earlier + region.elements() / 2) == rank) {
      tiles.push_back(region);
    }
  }
  return tiles;
}

std::vector<Index> BoxTetMesh::blocks_of(int rank) const {
  std::vector<Index> blocks;
  for (const Region& tile : tiles_of(rank)) {
    for_each_in(by_axis([&](std::size_t d) { return tile.first[d] / brick_cells[d]; }),
                by_axis([&](std::size_t d) { return divide_up(tile.end[d], brick_cells[d]); }),
                [&](Counts brick) { blocks.push_back(flat(brick, bricks_)); });
  }
  std::ranges::sort(blocks);
  return blocks;
}

void BoxTetMesh::for_each_triangle(const std::string& face, int rank,
                                   const TriangleVisit& visit) const {
  const std::vector<Region> tiles = tiles_of(rank);
  Index earlier_triangles = 0;
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    if (sides_[side] != face) continue;
    const std::size_t axis = side / 2;
    const bool high = side % 2 == 1;
    Counts squares = cells_;
    squares[axis] = 1;
    std::set<Index> near;  // the squares of the rank's tiles, and one ring round them
    for (const Region& tile : tiles) {
      if (high ? tile.end[axis] < cells_[axis] : tile.first[axis] > 0) continue;
      for_each_in(by_axis([&](std::size_t d) {
                    return std::clamp<Index>(tile.first[d] - 1, 0, squares[d] - 1);
                  }),
                  by_axis([&](std::size_t d) { return std::min(tile.end[d] + 1, squares[d]); }),
                  [&](Counts square) { near.insert(flat(square, squares)); });
    }
    // From a to b is anticlockwise as seen from outside.
    const Index a = strides_[(axis + (high ? 1 : 2)) % 3];
    const Index b = strides_[(axis + (high ? 2 : 1)) % 3];
    for (const Index square : near) {
      const Index number = earlier_triangles + 2 * square;
      const Index low =
          flat(unflat(square, squares), nodes_) + (high ? cells_[axis] * strides_[axis] : 0);
      visit(number, {low, low + a, low + a + b});
      visit(number + 1, {low, low + a + b, low + b});
    }
    earlier_triangles += 2 * squares[0] * squares[1] * squares[2];
  }
}

}  // namespace tercet
