// A level of the cycle that has a smoother. Every call is collective.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/solvers/multigrid/schwarz.h"

namespace tercet::bdf {

class SmoothedLevel : public LevelFields {
 public:
  struct Setup {
    const FaceMask& mask;
    Smoothing smoothing;
    double unit;                     // of length, in which A is near 1 and so fits single precision
    std::span<const Point> lengths;  // from box_lengths(), for Schwarz's smoother
    Kernels kernels;
  };

  // Of the space and geometry in double precision, only the nodes must outlive it.
  SmoothedLevel(Space& doubles, const Geometry& geometry, const Setup& setup);

  // Starts the solution from 0, and leaves the residual unassembled.
  void smooth_before();

  // Takes the coarser level's correction from `direction`, and leaves the level's solution there.
  void smooth_after();

 private:
  [[nodiscard]] double find_bound(Space& doubles, const Geometry& geometry, const FaceMask& mask);

  // direction = keep direction + gain S r, plus `added` unless that is empty. Schwarz's is to be
  // summed over copies and weighted.
  void find_direction(double keep, double gain, const Singles& added);
  void find_summed_direction(int j);

  // solution += direction and residual -= A direction. The residual is then unassembled.
  enum class Step { first, smoothing, correction };
  void take_step(Step step);

  int degree_;  // of the smoothing
  bool is_plain_;
  ModuleGetter tuned_;
  Plan plan_;  // of the tuned step
  Teams schwarz_teams_;
  TableOf<float> derivatives_;   // folded, for the tuned step
  Singles derivative_, fluxes_;  // the plain step's D and work space
  Singles stiffness_, solution_;
  std::optional<Schwarz> schwarz_;
  Singles inverse_diagonal_;  // Jacobi's smoother, if there is no schwarz_
  double bound_ = 1;          // on the eigenvalues of S K
};

}  // namespace tercet::bdf
