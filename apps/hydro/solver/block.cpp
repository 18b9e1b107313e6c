#include "apps/hydro/solver/block.h"

#include "common/base/arithmetic.h"
#include "kernels/hydro/state.h"
#include "kernels/hydro/walls.h"

namespace tercet::hydro {

// Ahead of a wave in a gas of zero energy the scheme leaves tiny energies of either sign. This is
// the size that is let pass, relative to the hottest state.
constexpr double energy_noise = 1e-8;

Block::Block(const Problem& problem, int rank, int ranks)
    : decomposition_(problem.x_cells, problem.y_cells, ranks, block_step),
      rank_(rank),
      cells_(decomposition_.block(rank)) {
  grid_.xmin = problem.xmin;
  grid_.ymin = problem.ymin;
  grid_.dx = problem.dx();
  grid_.dy = problem.dy();
  grid_.inverse_dx = 1 / grid_.dx;
  grid_.inverse_dy = 1 / grid_.dy;
  for (const auto& [number, state] : problem.states) {
    grid_.least_signal = std::min(grid_.least_signal, -energy_noise * state.energy);
  }
  grid_.nx = problem.x_cells;
  grid_.ny = problem.y_cells;
  if (is_empty(cells_)) return;
  // An odd number of cache lines per row spreads a column over all cache sets.
  constexpr Index line = 8;
  grid_.pitch = (divide_up(width(cells_) + 2 * ROW_PADDING, line) | 1) * line;
  const int left = cells_.i0 - ROW_PADDING;
  grid_.stored = {left, left + static_cast<int>(grid_.pitch), cells_.j0 - HALO_DEPTH,
                  cells_.j1 + HALO_DEPTH};
  grid_.origin = -(grid_.stored.j0 * grid_.pitch + left);
}

Fields Block::make_fields(Device& device) const {
  return {make_array(device), make_array(device), make_array(device), make_array(device)};
}

std::vector<HaloLink> Block::halo_links() const {
  std::vector<HaloLink> links;
  for (const int rank : decomposition_.neighbours(rank_)) {
    const Box theirs = decomposition_.block(rank);
    links.push_back({rank, elements_of(intersect(vertices(), grow(theirs, HALO_DEPTH))),
                     elements_of(intersect(owned_vertices(theirs), grow(cells_, HALO_DEPTH)))});
  }
  return links;
}

std::vector<Box> Block::ghosts_of(int kind, Box known) const {
  if (is_empty(known)) return {};
  Box extended = known;
  if (known.i0 == 0) extended.i0 -= GHOST_DEPTH;
  if (known.j0 == 0) extended.j0 -= GHOST_DEPTH;
  if (known.i1 == real_points(kind, AXIS_X, grid_.nx)) extended.i1 += GHOST_DEPTH;
  if (known.j1 == real_points(kind, AXIS_Y, grid_.ny)) extended.j1 += GHOST_DEPTH;
  return subtract(extended, known);
}

Box Block::owned_vertices(Box cells) const {
  if (cells.i1 == grid_.nx) ++cells.i1;
  if (cells.j1 == grid_.ny) ++cells.j1;
  return cells;
}

std::vector<Index> Block::elements_of(Box box) const {
  std::vector<Index> elements;
  for (int j = box.j0; j < box.j1; ++j) {
    for (int i = box.i0; i < box.i1; ++i) elements.push_back(element(grid_, i, j));
  }
  return elements;
}

}  // namespace tercet::hydro
