// One V-cycle of p-multigrid for mask gs(A), in single precision. Every call is collective.
#pragma once

#include <deque>

#include "apps/bdf/sem/operators.h"
#include "apps/bdf/solvers/linear_system.h"
#include "apps/bdf/solvers/multigrid/coarse_level.h"
#include "apps/bdf/solvers/multigrid/smoothed_level.h"

namespace tercet::bdf {

class Multigrid final : public Preconditioner {
 public:
  // The operators must outlive it.
  Multigrid(Operators& operators, const FaceMask& mask, Smoothing smoothing,
            CoarseLimits limits = {});

  // The degrees of the levels that have a smoother.
  static std::vector<int> smoothed_degrees(int degree);
  static std::vector<const KernelModule*> modules(int degree, Kernels kernels);

  // For each point of the finest level, with the host's lists, but without the coarse solve.
  static double bytes_per_point(int degree);

  // The residual's norm should be near 1.
  void apply(Field& residual, Field& result, const Halt& halt) override;

 private:
  Space& space_;
  std::deque<Nodes> nodes_;  // of the coarser levels
  std::deque<SmoothedLevel> levels_;
  std::unique_ptr<CoarseLevel> coarse_;
  std::vector<Transfer> transfers_;  // from each of the levels
  std::unique_ptr<Graph> graph_;
};

}  // namespace tercet::bdf
