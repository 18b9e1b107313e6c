// A level of the cycle that has a smoother. Every call is collective.
#pragma once

#include "apps/bdf/sem/element_matrices.h"
#include "apps/bdf/solvers/multigrid/schwarz.h"

namespace tercet::bdf {

class SmoothedLevel : public LevelFields {
 public:
  struct Setup {
    const FaceMask& mask;
    Smoothing smoothing;
    const Subdomains& subdomains;  // for Schwarz's smoother
  };

  // The matrices must outlive it.
  SmoothedLevel(ElementMatrices& matrices, const Setup& setup);

  // Starts the solution from 0, and leaves the residual unassembled. In a cycle that smooths only
  // on the way up, it does no more than that.
  void smooth_before();

  // Takes the coarser level's correction from `direction`, and leaves the level's solution there.
  void smooth_after();

 private:
  [[nodiscard]] double find_bound(const FaceMask& mask);

  // direction = keep direction + gain S r, plus `added` unless that is empty. Schwarz's is to be
  // summed over copies and weighted.
  void find_direction(double keep, double gain, const Field& added);
  void find_summed_direction(int j);
  void share_residual();  // among each node's copies

  // solution += direction and residual -= A direction. The residual is then unassembled.
  enum class Step { first, smoothing, correction };
  void take_step(Step step);

  ElementMatrices& matrices_;
  int degree_;  // of the smoothing
  Cycle cycle_;
  bool is_plain_;
  ModuleGetter tuned_;
  Field solution_;
  std::optional<Schwarz> schwarz_;
  Field inverse_diagonal_;  // Jacobi's smoother, if there is no schwarz_
  double bound_ = 1;        // on the eigenvalues of S K
};

}  // namespace tercet::bdf
