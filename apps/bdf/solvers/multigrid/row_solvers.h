// Solvers for a sparse matrix that every rank knows whole, on vectors whose rows are dealt to the
// ranks. No result depends on how they are dealt. Every call is collective.
#pragma once

#include <memory>

#include "apps/bdf/solvers/multigrid/sparse_matrix.h"
#include "common/base/communicator.h"
#include "common/device/buffer.h"

namespace tercet::bdf {

// The rank of each row. A rank keeps its rows in order.
using Dealt = std::vector<int>;

// Numbers of rows. A matrix up to `factors`, or on a GPU up to `dense_inverse`, is solved directly.
// Algebraic multigrid coarsens a larger one to at most `coarsest`.
struct CoarseLimits {
  int factors = 10'000;
  int dense_inverse = 3'000;  // for a GPU
  int coarsest = 1'000;
  // Every rank solves the whole of a level of up to so many rows, which takes less than its
  // messages would.
  int gathered = 5'000, gathered_on_gpu = 100'000;
};

class RowSolver {
 public:
  virtual ~RowSolver() = default;

  // It may overwrite the right-hand side.
  virtual void solve(Buffer<double>& right_side, Buffer<double>& solution) = 0;

  // Whether values pass through the host even on one rank.
  [[nodiscard]] virtual bool uses_host() const = 0;
};

// The matrix must be symmetric and positive definite.
std::unique_ptr<RowSolver> make_row_solver(Device& device, const Communicator& world,
                                           const SparseMatrix& matrix, const Dealt& dealt,
                                           CoarseLimits limits);

// An exact solve, by one rank on its own.
std::unique_ptr<RowSolver> make_direct_solver(Device& device, const SparseMatrix& matrix,
                                              CoarseLimits limits);

}  // namespace tercet::bdf
