// Preconditioned conjugate gradients. All components form one system.
#pragma once

#include "apps/bdf/solvers/linear_system.h"
#include "kernels/bdf/cg_state.h"

namespace tercet::bdf {

class ConjugateGradients final : public LinearSolver {
 public:
  // The arguments must outlive the solver. Only a scaling can precondition several components.
  ConjugateGradients(Operator& system, Preconditioner& preconditioner);

  Convergence solve(double tolerance, int most_iterations, Field& solution,
                    Field& residual) override;
  [[nodiscard]] Field& spare() override { return image; }

  // For a caller that has itself left the `parts` of the first norms' terms, as cg_norms() would.
  // The state's alpha times `direction` is still to be added to the solution.
  CgState iterate_from(const CgGoal& goal, const Buffer<double>& terms, int parts, Field& solution,
                       Field& residual);

  // sqrt(sum of weights field^2/V), over all components. Collective.
  double norm_of(const Field& weights, const Field& field);

  // Free for other work between solves.
  Field direction, image;

  // For a singular system in floats, where rounding leaves a part in the residual that no solution
  // removes. If it is given, solve() calls it and starts again after each fall by 1e-3.
  std::function<void(Field& residual)> remove_null_part;

 private:
  void take_scaling();

  // Queues one iteration, whose kernels do nothing if the solve is already done.
  void iterate(const CgGoal& goal, bool is_first, Field& solution, Field& residual);

  // Totals the `parts` of a stage's terms over all ranks, and advances the state.
  void advance(const CgGoal& goal, int stage, const Buffer<double>& terms, int parts);

  [[nodiscard]] bool is_jacobi() const { return scaling_ != &none_; }
  [[nodiscard]] auto residual_sums();  // as the kernels take them

  Operator& system_;
  Preconditioner& preconditioner_;
  Space& space_;
  const Geometry& geometry_;
  int components_;
  const Field& weights_;
  const Scaling* scaling_ = nullptr;  // of this solve's preconditioner, or else none_
  Scaling none_;
  Buffer<CgState> state_;
  Halt halt_;
  Readback<CgState> readback_;
  CgState shared_state_{};  // the host's, where sums pass through it to reach other ranks
  std::unique_ptr<Graph> graph_;
};

}  // namespace tercet::bdf
