// Chebyshev's smoothing of the fourth kind (Lottes 2023).
#pragma once

namespace tercet::bdf {

// Direction number j, from 0, is keep d + gain S r, for the last direction d, the smoother S and
// the residual r. `bound` is at least the largest eigenvalue of S K, where K is the operator.
struct ChebyshevStep {
  ChebyshevStep(int j, double bound)
      : keep(j == 0 ? 0 : (2.0 * j - 1) / (2 * j + 3)),
        gain((8.0 * j + 4) / ((2 * j + 3) * bound)) {}

  double keep, gain;
};

}  // namespace tercet::bdf
