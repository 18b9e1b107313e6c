// One rank's part of the mesh, and the layout of its arrays.
#pragma once

#include <vector>

#include "apps/hydro/solver/frame.h"
#include "common/halo/halo_exchange.h"
#include "common/mesh/grid/decomposition.h"
#include "kernels/hydro/types.h"

namespace tercet::hydro {

// Blocks are cut at multiples of this, so that each is at least as thick as the halo, and starts at
// a multiple of SUM_ROWS.
constexpr int block_step = 8;
static_assert(block_step >= HALO_DEPTH && block_step % SUM_ROWS == 0);

class Block {
 public:
  // Every box and length of the block is in this frame.
  Block(const Problem& problem, int rank, int ranks, const Frame& frame = {});

  [[nodiscard]] const Frame& frame() const { return frame_; }
  // Of the deck's own axes.
  [[nodiscard]] const Decomposition& decomposition() const { return decomposition_; }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] Box mesh() const { return {0, grid_.nx, 0, grid_.ny}; }

  // Empty on a rank that has no block.
  [[nodiscard]] Box cells() const { return cells_; }

  // The vertices that belong to this block alone: each cell's lower left, and those on high walls.
  [[nodiscard]] Box owned_vertices(Box cells) const;
  [[nodiscard]] Box vertices() const { return owned_vertices(cells_); }

  [[nodiscard]] Index array_size() const { return grid_.pitch * height(grid_.stored); }

  // For a step of this length.
  [[nodiscard]] Factors factors(double dt) const;

  // What fills the halo of any field of the state.
  [[nodiscard]] std::vector<HaloLink> halo_links() const;

  // The ghosts that continue a field of this kind from the points `known` through the walls.
  [[nodiscard]] std::vector<Box> ghosts_of(int kind, Box known) const;

 private:
  [[nodiscard]] std::vector<Index> elements_of(Box box) const;

  Frame frame_;
  Decomposition decomposition_;
  int rank_;
  Box cells_;
  Grid grid_{};
  double hottest_ = 0, densest_ = 0;  // the largest energy and density of a state
};

}  // namespace tercet::hydro
