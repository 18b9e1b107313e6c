// One V-cycle of p-multigrid for mask gs(A), in single precision. Every call is collective.
#pragma once

#include <deque>

#include "apps/bdf/sem/element_matrices.h"
#include "apps/bdf/solvers/linear_system.h"
#include "apps/bdf/solvers/multigrid/coarse_level.h"
#include "apps/bdf/solvers/multigrid/smoothed_level.h"

namespace tercet::bdf {

class Multigrid final : public Preconditioner {
 public:
  // It works on the fields of `space`, by the same mesh's matrices in floats. Both must outlive it.
  Multigrid(Space& space, ElementMatrices& singles, const FaceMask& mask, Smoothing smoothing,
            CoarseLimits limits = {});

  // The degrees of the levels that have a smoother.
  static std::vector<int> smoothed_degrees(int degree);

  // For each point of the finest level, with the host's lists, but without its matrices or the
  // coarse solve.
  static double bytes_per_point(int degree);

  // The residual's norm should be near 1.
  void apply(Field& residual, Field& result, const Halt& halt) override;

 private:
  Space& space_;
  std::deque<Nodes> nodes_;  // of the coarser levels
  std::optional<ElementMatrices> middle_;
  std::optional<Space> corners_;
  std::deque<SmoothedLevel> levels_;
  std::unique_ptr<CoarseLevel> coarse_;
  std::vector<Transfer> transfers_;  // from each of the levels
  std::unique_ptr<Graph> graph_;
};

}  // namespace tercet::bdf
