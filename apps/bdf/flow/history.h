// The levels in time of one equation.
#pragma once

#include <array>

#include "apps/bdf/flow/coefficients.h"
#include "common/device/reals.h"
#include "kernels/bdf/types.h"

namespace tercet::bdf {

inline Levels levels_of(const std::array<double, 3>& c) { return {c[0], c[1], c[2]}; }

// What one equation remembers from step to step. All arrays have the same shape.
struct History {
  int components = 0;    // 3 for the velocity, 1 for the scalar
  Reals q, q1, q2;       // the field now, and one and two steps ago
  Reals terms1, terms2;  // the explicit term one and two steps ago, without the density

  History() = default;
  History(Device& device, Precision precision, int component_count, Index stride)
      : components(component_count) {
    for (Reals* array : {&q, &q1, &q2, &terms1, &terms2})
      *array = {device, precision, components * stride};
  }
};

// `step` gives the time derivative. `terms` extrapolates the explicit term, and `guess` the field.
HistoryStep history_step(const Coefficients& step, const Coefficients& terms,
                         const Coefficients& guess, double density);

// See advance_history() in kernels/bdf/history.h. The new load ends in `load`, and this step's
// term in terms2. The caller swaps the levels into order.
void advance_levels(Device& device, const Teams& teams, Layout layout, const HistoryStep& step,
                    const Reals& mass, History& history, Reals& load);

}  // namespace tercet::bdf
