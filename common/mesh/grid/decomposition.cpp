#include "common/mesh/grid/decomposition.h"

#include <limits>

namespace tercet {
namespace {

// The longest of the parts, with the halo that its cuts need.
Index longest_part(int cells, int parts, int step) {
  const int first = cut_position(0, cells, parts, 1, step);
  const int last = cells - cut_position(0, cells, parts, parts - 1, step);
  return Index{std::max(first, last)} + Index{step} * std::min(parts - 1, 2);
}

}  // namespace

Decomposition::Decomposition(int nx, int ny, int ranks, int step) : nx_(nx), ny_(ny), step_(step) {
  Index least_cost = std::numeric_limits<Index>::max();
  for (int columns = 1; columns <= std::clamp(nx / step, 1, ranks); ++columns) {
    const int rows = std::clamp(ny / step, 1, ranks / columns);
    const Index cost = longest_part(nx, columns, step) * longest_part(ny, rows, step);
    // Of equal grids, the first has the longest rows, which suits the memory layout.
    if (cost < least_cost || (cost == least_cost && columns * rows > block_count())) {
      least_cost = cost;
      columns_ = columns;
      rows_ = rows;
    }
  }
}

Box Decomposition::block(int rank) const {
  if (rank >= block_count()) return {};
  const int column = rank % columns_;
  const int row = rank / columns_;
  return {cut_position(0, nx_, columns_, column, step_),
          cut_position(0, nx_, columns_, column + 1, step_),
          cut_position(0, ny_, rows_, row, step_), cut_position(0, ny_, rows_, row + 1, step_)};
}

std::vector<int> Decomposition::neighbours(int rank) const {
  std::vector<int> ranks;
  if (rank >= block_count()) return ranks;
  const Box here{rank % columns_, rank % columns_ + 1, rank / columns_, rank / columns_ + 1};
  const Box around = intersect(grow(here, 1), {0, columns_, 0, rows_});
  for (int row = around.j0; row < around.j1; ++row) {
    for (int column = around.i0; column < around.i1; ++column) {
      if (row * columns_ + column != rank) ranks.push_back(row * columns_ + column);
    }
  }
  return ranks;
}

}  // namespace tercet
