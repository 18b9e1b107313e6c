#include "apps/hydro/solver/block.h"

#include "common/base/arithmetic.h"
#include "kernels/hydro/state.h"
#include "kernels/hydro/walls.h"

namespace tercet::hydro {

Block::Block(const Problem& problem, int rank, int ranks, const Frame& frame)
    : frame_(frame),
      decomposition_(problem.x_cells, problem.y_cells, ranks, block_step),
      rank_(rank),
      cells_(frame.turned(decomposition_.block(rank))),
      grid_{.xmin = problem.xmin / frame.length_unit,
            .ymin = problem.ymin / frame.length_unit,
            .dx = problem.dx() / frame.length_unit,
            .dy = problem.dy() / frame.length_unit,
            .nx = problem.x_cells,
            .ny = problem.y_cells} {
  if (frame.is_turned) {
    std::swap(grid_.xmin, grid_.ymin);
    std::swap(grid_.dx, grid_.dy);
    std::swap(grid_.nx, grid_.ny);
  }
  for (const auto& [number, state] : problem.states) {
    hottest_ = std::max(hottest_, state.energy / frame.unit_of(energy));
    densest_ = std::max(densest_, state.density / frame.unit_of(density));
  }
  if (is_empty(cells_)) return;
  // Packs start on cache lines. An odd number of lines per row spreads a column over all cache
  // sets.
  const int line = LINE_BYTES / frame.value_bytes(), padding = PADDING_BYTES / frame.value_bytes();
  const int left = cells_.i0 / line * line - padding;
  grid_.pitch = (divide_up(cells_.i1 + padding - left, line) | 1) * line;
  grid_.stored = {left, left + static_cast<int>(grid_.pitch), cells_.j0 - HALO_DEPTH,
                  cells_.j1 + HALO_DEPTH};
  grid_.origin = -(grid_.stored.j0 * grid_.pitch + left);
}

Factors Block::factors(double dt) const {
  // Ahead of a wave in a gas of zero energy the scheme leaves tiny energies of either sign. This is
  // the size that is let pass, relative to the hottest state.
  constexpr double energy_noise = 1e-8;
  // The jump across a cell that rounding may leave in a uniform pressure of floats, as its share.
  constexpr double pressure_noise = 0x1p-20;
  // In floats, the share of the densest state below which a mass's reciprocal nears overflow.
  const double vacuum = frame_.precision == Precision::in_single ? 1e-35 : 0;
  const double half_x = 0.5 / grid_.dx, half_y = 0.5 / grid_.dy, finest = std::max(half_x, half_y);
  return {.dx = grid_.dx,
          .dy = grid_.dy,
          .half_x = half_x,
          .half_y = half_y,
          .slope_x = (HYDRO_GAMMA - 1) * half_x,
          .slope_y = (HYDRO_GAMMA - 1) * half_y,
          .sweep_x = 0.5 * dt * half_x,
          .sweep_y = 0.5 * dt * half_y,
          .push_x = -4 * dt * half_x,
          .push_y = -4 * dt * half_y,
          .per_sound = (finest / HYDRO_SOUND_SAFETY) * (finest / HYDRO_SOUND_SAFETY),
          .least_signal = -energy_noise * hottest_,
          .least_density = vacuum * densest_,
          .noise = pressure_noise * (HYDRO_GAMMA - 1) * finest};
}

std::vector<HaloLink> Block::halo_links() const {
  std::vector<HaloLink> links;
  for (const int rank : decomposition_.neighbours(rank_)) {
    const Box theirs = frame_.turned(decomposition_.block(rank));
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
