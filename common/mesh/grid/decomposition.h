// A structured mesh cut into one block per rank.
#pragma once

#include <vector>

#include "common/base/box.h"

namespace tercet {

class Decomposition {
 public:
  // Cuts lie at multiples of `step` cells, so no block is thinner than that unless the mesh is.
  // The grid of blocks is the one whose largest block, with a halo `step` deep, is smallest. On a
  // small mesh that may leave the last ranks without a block.
  Decomposition(int nx, int ny, int ranks, int step);

  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int block_count() const { return columns_ * rows_; }

  // A rank's cells, which are empty if it has no block.
  [[nodiscard]] Box block(int rank) const;

  // The ranks whose blocks touch this one's, corners included, in ascending order.
  [[nodiscard]] std::vector<int> neighbours(int rank) const;

 private:
  int nx_, ny_, step_;
  int columns_ = 1;
  int rows_ = 1;
};

}  // namespace tercet
