// Keeps a solve in floats from underflow, in any units and however far its field has decayed.
#pragma once

#include "apps/bdf/sem/algebra.h"
#include "apps/bdf/solvers/linear_system.h"

namespace tercet::bdf {

// Calls solve(tolerance). If the residual's squares could underflow, that tolerance, the solution
// and the residual are scaled by a power of two meanwhile. `spare` has their shape.
template <class Solve>
Convergence solve_in_range(const Constraints& constraints, Field& spare, double tolerance,
                           Field& solution, Field& residual, const Solve& solve) {
  constexpr double least_size = 1e-11;
  const Geometry& geometry = constraints.geometry;
  const double size =
      tolerance * std::sqrt(geometry.volume * std::min(std::pow(geometry.unit, 3), 1.0));
  if (constraints.space.precision() == Precision::in_double || size > least_size)
    return solve(tolerance);
  const auto scale = [&](Field& field, double factor) {
    copy_scaled(constraints.space, factor, field, spare, constraints.components);
    copy_scaled(constraints.space, 1, spare, field, constraints.components);
  };
  const double factor = std::ldexp(1.0, std::min(std::ilogb(least_size / size), 80));
  scale(solution, factor);
  scale(residual, factor);
  Convergence end = solve(factor * tolerance);
  scale(solution, 1 / factor);
  end.residual /= factor;
  return end;
}

}  // namespace tercet::bdf
