// The points on Dirichlet sides, and the values that one equation gives them.
#pragma once

#include "apps/bdf/space.h"

namespace tercet::bdf {

class Walls {
 public:
  // The arguments must outlive the walls. Collective.
  Walls(const Space& space, const Equation& equation, double start_time);

  // Writes the values at `time` into a field. Collective.
  void impose(double time, Field& field);

  // source -= factor nA . u, with the velocity that was last imposed.
  void subtract_flux(double factor, Field& source) const;

 private:
  void evaluate(const FieldFormula& formulas, double time);

  const Space& space_;
  const Equation& equation_;
  bool varies_in_time_;
  std::vector<Point> positions_;
  Buffer<int> addresses_;
  Buffer<double> areas_;   // nA
  Buffer<double> values_;  // with each point's components together
};

}  // namespace tercet::bdf
