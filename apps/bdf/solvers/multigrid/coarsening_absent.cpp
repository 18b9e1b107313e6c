// For a build without hypre, in which no matrix has coarser levels.
#include "apps/bdf/solvers/multigrid/coarsening.h"

namespace tercet::bdf {

bool hypre_is_built_in() { return false; }

std::vector<CoarserLevel> coarser_levels(const SparseMatrix& /*matrix*/, int /*most_rows*/) {
  return {};
}

}  // namespace tercet::bdf
