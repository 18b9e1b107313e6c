// The values that one equation gives the points on Dirichlet sides.
#pragma once

#include "apps/bdf/flow/wall_points.h"
#include "apps/bdf/sem/space.h"

namespace tercet::bdf {

class Walls {
 public:
  // The arguments must outlive the walls. Collective.
  Walls(const Space& space, const WallPoints& points, const Equation& equation, double start_time);

  // Writes the values at `time` into a field. Collective.
  void impose(double time, Field& field);

  // source -= factor nA . u, with the velocity that was last imposed.
  void subtract_flux(double factor, Field& source) const;

  // The largest magnitude among the values that were last imposed.
  [[nodiscard]] double largest() const { return largest_; }

  // For the velocity: its balance so far, and the CFL number that a unit step has with its values
  // at `time`, or 0 if those are always the same. The second is collective.
  [[nodiscard]] const FluxBalance& balance() const { return balance_; }
  double rate_at(double time);

 private:
  const std::vector<double>& values_at(double time);
  void upload(double time);

  const Space& space_;
  const WallPoints& points_;
  const Equation& equation_;
  bool varies_in_time_;
  std::optional<double> host_time_;
  std::vector<double> host_values_;
  double largest_ = 0;
  FluxBalance balance_;
  Buffer<int> addresses_;
  Buffer<double> areas_;   // nA
  Buffer<double> values_;  // with each point's components together
};

}  // namespace tercet::bdf
