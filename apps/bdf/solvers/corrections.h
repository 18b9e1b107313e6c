// What the last four solves added to an extrapolated field, and from that a guess of what the next
// will add. The guess is the combination of the newest three that, a step earlier, would best have
// given the fourth. It needs no operator, and fades by itself where the corrections are noise.
#pragma once

#include "apps/bdf/sem/space.h"
#include "kernels/bdf/cg_state.h"

namespace tercet::bdf {

class Corrections {
 public:
  static constexpr int count = CG_PASSENGERS;

  // The space is in floats, and must outlive it.
  Corrections(Space& singles, int its_components);

  // Begins a new correction, in `unit`, with the guess, which it also adds to a field.
  // It leaves the terms of CG's passengers in that field's space, and refit() takes their totals.
  void guess(Space& of_field, double unit, Field& field);
  void refit(std::span<const double, count> products);

  [[nodiscard]] Field& newest() { return levels.front(); }

  // The root-mean-square of the one before the newest.
  [[nodiscard]] double last_size() const;

  // For when a solve has not recorded its correction.
  void forget();

  // All that a checkpoint needs besides the levels.
  std::vector<double*> numbers();

  const Space& space;
  int components;
  std::array<Field, count> levels;  // the newest first

 private:
  std::array<double, count> units_{};                    // 0 for a level that is empty
  std::array<std::array<double, count>, count> gram_{};  // of the levels before the last guess
  std::array<double, count - 1> fit_{};
  std::array<double, count> measured_units_{};  // of those same levels
};

}  // namespace tercet::bdf
