// Verifying test problem 3 (clover_bm), whose slip lines amplify rounding until even two builds of
// CloverLeaf miss the published tolerance. docs/hydro.md has the measurements.
#pragma once

#include <vector>

#include "apps/hydro/solver/solver.h"
#include "common/run/verification.h"

namespace tercet::hydro {

class Problem3Checks {
 public:
  // Whether the deck says that it is this problem, or is it without saying so.
  static bool apply_to(const Config& config);

  // Goes on from what a checkpoint holds, if there is one.
  explicit Problem3Checks(const ArrayReader* restart);

  // Call after each step. Collective.
  void observe(Solver& solver);
  void save(ArrayWriter& checkpoint) const { checkpoint.write("early_values", values_); }

  // `has_floats` is set if any step was taken in single precision.
  [[nodiscard]] std::vector<Check> checks(const Totals& last, bool has_floats) const;

  // One line on what the verdict rests on.
  [[nodiscard]] std::string explanation(bool has_floats) const;

 private:
  std::vector<double> values_;  // of each early check; 0 until its step
};

}  // namespace tercet::hydro
