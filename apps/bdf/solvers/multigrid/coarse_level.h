// The level of degree 1, whose unknowns are the vertices. Every call is collective.
#pragma once

#include "apps/bdf/solvers/multigrid/level_fields.h"
#include "apps/bdf/solvers/multigrid/row_solvers.h"

namespace tercet::bdf {

class CoarseLevel : public LevelFields {
 public:
  // Its matrix is I^T A I/unit, with A at the degree of `finest`. The space must outlive it.
  CoarseLevel(const Space& finest, Space& of_corners, const FaceMask& mask, double unit,
              CoarseLimits limits);

  // Of the whole mesh, which every rank gathers in one call to MPI.
  static Index most_elements();

  void solve();
  [[nodiscard]] bool uses_host() const { return solver_->uses_host(); }

 private:
  Buffer<int> addresses_;  // of the first copy of each of this rank's rows
  Buffer<int> rows_;       // at each address, the row whose first copy it is, or -1
  Buffer<double> right_side_, row_solution_;
  std::unique_ptr<RowSolver> solver_;
};

}  // namespace tercet::bdf
