// The levels of algebraic multigrid, as hypre's BoomerAMG chooses them in one process. They are the
// same on every rank, and for any number of ranks or threads.
#pragma once

#include <vector>

#include "apps/bdf/solvers/multigrid/sparse_matrix.h"

namespace tercet::bdf {

struct CoarserLevel {
  SparseMatrix prolongation;  // P, from this level to the one before
  SparseMatrix matrix;        // P^T A P
};

bool hypre_is_built_in();

// Coarsens a symmetric positive definite matrix until a level has at most `most_rows`, or can get
// no coarser. Without hypre there are no levels. Not collective. Throws RunError.
std::vector<CoarserLevel> coarser_levels(const SparseMatrix& matrix, int most_rows);

}  // namespace tercet::bdf
