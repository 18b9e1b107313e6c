// The coefficients of backward differentiation (BDF) and extrapolation (EXT), for any step sizes.
#pragma once

#include <array>

namespace tercet::bdf {

// With q1 and q2 one and two steps older than q:
//   dq/dt at the new time = (bd1 q_new - lags[0] q - lags[1] q1 - lags[2] q2)/dt
//   q at the new time     = ab[0] q + ab[1] q1 + ab[2] q2
struct Coefficients {
  // `steps` are the one being taken, and then the two before it. Order 0 gives zeros.
  Coefficients(int order_in_use, std::array<double, 3> steps) : order(order_in_use), dt(steps[0]) {
    // How far back each level lies, in units of dt.
    const std::array tau{1.0, 1 + steps[1] / dt, 1 + steps[1] / dt + steps[2] / dt};
    const auto levels = static_cast<std::size_t>(order);
    for (std::size_t j = 0; j < levels; ++j) {
      ab[j] = 1;
      for (std::size_t m = 0; m < levels; ++m) {
        if (m != j) ab[j] *= tau[m] / (tau[m] - tau[j]);
      }
      lags[j] = ab[j] / tau[j];
      bd1 += 1 / tau[j];
    }
  }

  // The factor on the mass, in the new level's Helmholtz problem. It is also the sum of the lags'.
  [[nodiscard]] double inertia(double density) const { return density * bd1 / dt; }

  int order;
  double dt;
  double bd1 = 0;
  std::array<double, 3> lags{};
  std::array<double, 3> ab{};
};

}  // namespace tercet::bdf
