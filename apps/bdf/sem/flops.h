// Floating-point operations for each of a kernel's Teams::points. A fused multiply-add is two.
#pragma once

#include <map>
#include <string_view>

#include "kernels/bdf/types.h"

namespace tercet::bdf {

inline std::map<std::string_view, double> flops_per_point(int degree) {
  const double n = degree + 1;
  const int fine = BDF_FINE(degree + 1);
  const double m = fine;
  // A matrix on a line: the even and odd parts, half of the products, and the sums back.
  const auto line = [](double rows, double columns) { return columns + rows * columns; };
  const double derivative = line(n, n) / n;
  const double up = line(m, n) / (n * n * n);
  const double down = line(n, m) / (n * n * n);
  const double fine_points = m * m * m / (n * n * n);
  const double lines = n * n + n * m + m * m;
  const double speeds = 12 * lines * up + 18 * fine_points + 21;
  const double field =
      (lines + n * n + 2 * n * m + 2 * m * m) * up + lines * down + 5 * fine_points;
  // To the modes of the extended element, a division, and back to the element's own nodes.
  const double w = BDF_WIDE(n);
  const double schwarz =
      ((2 * w - 1) * (3 * w * w * w + n * (w * w + n * w + n * n)) + 2 * w * w * w) / (n * n * n) +
      2;
  return {{"convect", (speeds + 4 * field) / 4},
          {"curl", 9 * derivative + 43},
          {"pressure_source", 6 * derivative + 42},
          {"subtract_gradient", 3 * derivative + 21},
          {"helmholtz", 6 * derivative + 31},
          {"cg_helmholtz", 6 * derivative + 33},
          {"helmholtz_residual", 6 * derivative + 24},
          {"smoothing_step", 6 * derivative + 23},
          {"schwarz_direction", schwarz},
          {"transform_lines", 2},
          {"cg_update", 6},
          {"cg_direction", 4},
          {"cg_norms", 4},
          {"advance_history", 21},
          {"ext_update", 6},
          {"bdf_velocity", 1},  // these two count their own
          {"bdf_scalar", 1}};
}

}  // namespace tercet::bdf
