// Points and vectors in space, for set-up and output.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace tercet {

struct Point : std::array<double, 3> {};

inline Point operator+(Point a, Point b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(Point a, Point b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(double s, Point a) { return {s * a[0], s * a[1], s * a[2]}; }
inline double dot(Point a, Point b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double norm(Point a) { return std::sqrt(dot(a, a)); }

inline Point cross(Point a, Point b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// The area times the normal about which the corners run anticlockwise.
inline Point area_vector(const std::array<Point, 3>& x) {
  return 0.5 * cross(x[1] - x[0], x[2] - x[0]);
}

// Positive if the first three corners run anticlockwise as seen from the fourth.
inline double signed_volume(const std::array<Point, 4>& x) {
  return dot(area_vector({x[0], x[1], x[2]}), x[3] - x[0]) / 3;
}

// Whether the volume is zero to rounding.
inline bool is_degenerate(const std::array<Point, 4>& x) {
  const double edges = norm(x[1] - x[0]) * norm(x[2] - x[0]) * norm(x[3] - x[0]);
  return !(std::abs(signed_volume(x)) > 1e-13 * edges);
}

// The smallest box that holds the points added so far.
struct Bounds {
  Point lower{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Point upper{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void add(Point point) {
    for (std::size_t d = 0; d < 3; ++d) {
      lower[d] = std::min(lower[d], point[d]);
      upper[d] = std::max(upper[d], point[d]);
    }
  }

  [[nodiscard]] double diagonal() const { return norm(upper - lower); }

  [[nodiscard]] Bounds widened(double margin) const {
    return {lower - Point{margin, margin, margin}, upper + Point{margin, margin, margin}};
  }

  [[nodiscard]] bool holds(Point point) const {
    for (std::size_t d = 0; d < 3; ++d) {
      const bool is_between = point[d] >= lower[d] && point[d] <= upper[d];
      if (!is_between) return false;
    }
    return true;
  }
};

// "(1, 0.5, 2)"
std::string to_text(Point point);

}  // namespace tercet
