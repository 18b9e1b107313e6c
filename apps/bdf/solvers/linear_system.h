// What the iterative solvers know of a system and of its preconditioner. Every call is collective.
#pragma once

#include "apps/bdf/sem/constraints.h"
#include "apps/bdf/sem/element_matrices.h"

namespace tercet::bdf {

class Operator {
 public:
  virtual ~Operator() = default;

  [[nodiscard]] virtual const Constraints& constraints() const = 0;

  // Leaves the image assembled and cleared. Returns this rank's terms of field . image over
  // distinct nodes, which last until the next kernel that leaves sums.
  virtual const Buffer<double>& apply(const Field& field, Field& image, const Halt& halt) = 0;

  // Updates CG's solution and direction, and then acts as apply() on the new direction. One call
  // does both so that a CPU can do them in one pass over memory.
  virtual const Buffer<double>& turn_and_apply(const Search& search, const Halt& halt) = 0;
};

// A factor at each point, and that over the node's number of copies.
struct Scaling {
  Field factors, shared;
};

class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  // An approximate solution for an assembled residual, which stays as it is. It may be at any
  // scale.
  virtual void apply(Field& residual, Field& result, const Halt& halt) = 0;

  // Its factors, if it does nothing but multiply by those. A solver may then do so
  // itself.
  [[nodiscard]] virtual const Scaling* scaling() { return nullptr; }
};

struct Convergence {
  int iterations = 0;
  double residual = 0;  // in the norm of the operator's constraints
  // With no iterations: whether a guess from earlier solves was used, and whether the solution as
  // it came is known to have missed the tolerance.
  bool was_guessed = false, was_needed = false;
};

class LinearSolver {
 public:
  virtual ~LinearSolver() = default;

  // Improves `solution`, given its assembled and cleared `residual`, until that is within the
  // tolerance, is not finite, or the iterations run out. The residual is overwritten.
  virtual Convergence solve(double tolerance, int most_iterations, Field& solution,
                            Field& residual) = 0;

  // A field of the system's shape that is free between solves.
  [[nodiscard]] virtual Field& spare() = 0;
};

}  // namespace tercet::bdf
