#include "common/mesh/tet/box_tet_mesh.h"

#include <limits>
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

Counts BoxTetMesh::largest_of(Counts parts) const {
  return by_axis([&](std::size_t d) {
    return std::min(divide_up(tiles_[d], parts[d]) * tile_cells_[d], cells_[d]);
  });
}

// The grid of parts whose largest, with its cut surfaces, is smallest.
Counts BoxTetMesh::parts_for(int ranks) const {
  Counts best{1, 1, 1};
  Index least_cost = std::numeric_limits<Index>::max();
  for (Index x = 1; x <= std::min<Index>(ranks, tiles_[0]); ++x) {
    for (Index y = 1; y <= std::min(ranks / x, tiles_[1]); ++y) {
      const Counts parts{x, y, std::min(ranks / (x * y), tiles_[2])};
      const Counts size = by_axis(
          [&](std::size_t d) { return largest_of(parts)[d] + std::min<Index>(parts[d] - 1, 2); });
      if (const Index cost = size[0] * size[1] * size[2]; cost < least_cost) {
        least_cost = cost;
        best = parts;
      }
    }
  }
  return best;
}

Index BoxTetMesh::largest_part(int ranks) const {
  const Counts size = largest_of(parts_for(ranks));
  return 6 * size[0] * size[1] * size[2];
}

int BoxTetMesh::owner(Index block) const {
  const Counts tile = unflat(tile_of(block), tiles_);
  return static_cast<int>(
      flat(by_axis([&](std::size_t d) { return tile[d] * parts_[d] / tiles_[d]; }), parts_));
}

std::array<Counts, 2> BoxTetMesh::bricks_of(int rank) const {
  if (rank >= parts_[0] * parts_[1] * parts_[2]) return {};
  const Counts part = unflat(rank, parts_);
  const auto cut = [&](Index offset) {
    return by_axis([&](std::size_t d) {
      const Index tile = divide_up((part[d] + offset) * tiles_[d], parts_[d]);
      return std::min(tile * tile_cells_[d] / brick_cells[d], bricks_[d]);
    });
  };
  return {cut(0), cut(1)};
}

std::vector<Index> BoxTetMesh::blocks_of(int rank) const {
  std::vector<Index> blocks;
  const auto [first, end] = bricks_of(rank);
  for_each_in(first, end, [&](Counts brick) { blocks.push_back(flat(brick, bricks_)); });
  return blocks;
}

void BoxTetMesh::for_each_triangle(const std::string& face, int rank,
                                   const TriangleVisit& visit) const {
  const std::array<Counts, 2> own = bricks_of(rank);
  if (own[0] == own[1]) return;
  // The rank's cells, and one layer round them.
  const Counts near_first =
      by_axis([&](std::size_t d) { return std::max<Index>(own[0][d] * brick_cells[d] - 1, 0); });
  const Counts near_end =
      by_axis([&](std::size_t d) { return std::min(own[1][d] * brick_cells[d] + 1, cells_[d]); });
  Index earlier_triangles = 0;
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    if (sides_[side] != face) continue;
    const std::size_t axis = side / 2;
    const bool high = side % 2 == 1;
    // From a to b is anticlockwise as seen from outside.
    const Index a = strides_[(axis + (high ? 1 : 2)) % 3];
    const Index b = strides_[(axis + (high ? 2 : 1)) % 3];
    Counts squares = cells_, first = near_first, end = near_end;
    squares[axis] = 1;
    first[axis] = 0;
    end[axis] = (high ? own[1][axis] == bricks_[axis] : own[0][axis] == 0) ? 1 : 0;
    for_each_in(first, end, [&](Counts square) {
      const Index number = earlier_triangles + 2 * flat(square, squares);
      const Index low = flat(square, nodes_) + (high ? cells_[axis] * strides_[axis] : 0);
      visit(number, {low, low + a, low + a + b});
      visit(number + 1, {low, low + a + b, low + b});
    });
    earlier_triangles += 2 * squares[0] * squares[1] * squares[2];
  }
}

}  // namespace tercet
