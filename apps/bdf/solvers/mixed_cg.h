// Jacobi CG whose iterations are in floats, whatever the precision of its system. The system's own
// residual is found again whenever it has fallen as far as floats can be trusted, so the tolerance
// holds for that. docs/bdf-method.md has the method. Every call is collective.
#pragma once

#include "apps/bdf/solvers/conjugate_gradients.h"
#include "apps/bdf/solvers/corrections.h"
#include "apps/bdf/solvers/helmholtz.h"

namespace tercet::bdf {

// A bound on the eigenvalues of gs(A)/Bbar, in the matrices' unit of length.
double stiffness_bound(ElementMatrices& matrices);

class MixedCg {
 public:
  // `own` solves the system in its own precision where floats would stall, and lends its two
  // fields. The system's norm must be per mass, with these masks. `singles` are its matrices in
  // floats, and `bound` is their stiffness_bound(). The first three must outlive it.
  MixedCg(HelmholtzOperator& system, ConjugateGradients& own, ElementMatrices& singles,
          double bound, std::span<const FaceMask> masks);
  MixedCg(const MixedCg&) = delete;
  MixedCg& operator=(const MixedCg&) = delete;

  // Adds a guess of the next correction to a field, before its residual is found. A solve with the
  // same corrections and tolerance must follow.
  void guess(double tolerance, Corrections& corrections, Field& field);

  // As LinearSolver::solve().
  Convergence solve(double tolerance, int most_iterations, Field& solution, Field& residual,
                    Corrections* corrections = nullptr);

 private:
  // Powers of two: what 1 in the floats stands for.
  struct Units {
    double residual, norm, system, solution;
  };

  [[nodiscard]] Units units_for(double tolerance) const;

  // A bound on what diffusion adds to H, relative to the mass.
  [[nodiscard]] double stiffness_ratio() const;
  [[nodiscard]] bool is_stiff() const;

  // Narrows the residual, and iterates on it. `parts` counts its sums and any passengers.
  CgState iterate(const CgGoal& goal, Units units, const Field& residual, int parts);

  // Adds what the iterations found, and `gain` times the last residual over the mass. The sum is
  // also added to `record` and left in `change`, unless those are empty.
  void add_found(const CgState& end, Units units, double gain, Field& solution, Field& record,
                 Field& change);

  HelmholtzOperator& outer_;
  ConjugateGradients& own_;
  Space& space_;
  double bound_;
  Constraints constraints_;  // this and all below are in floats
  HelmholtzOperator system_;
  Jacobi jacobi_;
  ConjugateGradients iteration_;
  Field residual_, solution_;
  Field none_;
};

}  // namespace tercet::bdf
