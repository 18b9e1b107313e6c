#include "apps/bdf/sem/element_shape.h"

namespace tercet::bdf {

ElementShape::ElementShape(const Nodes& nodes, int element) : basis_(nodes.basis()) {
  const int points = nodes.points();
  const std::vector<Point>& positions = nodes.positions(element);
  for (int point = 0; point < points; ++point)
    indices_.push_back(point_indices(point, basis_.size()));
  const auto position = [&](int point) { return positions[static_cast<std::size_t>(point)]; };
  for (int point = 0; point < points; ++point) {
    std::array<Point, 3> tangents{};
    for (std::size_t a = 0; a < 3; ++a) {
      const int i = indices_[static_cast<std::size_t>(point)][a];
      for (int m = 0; m < basis_.size(); ++m) {
        // Differences lose no digits in a box that lies far from the origin.
        const Point offset = position(along(point, a, m)) - position(point);
        tangents[a] = tangents[a] + basis_.derivative(i, m) * offset;
        if (m == i + 1) least_spacing_ = std::min(least_spacing_, norm(offset));
      }
    }
    const auto [r, s, t] = tangents;
    metrics_.push_back(
        {{cross(s, t), cross(t, r), cross(r, s)}, dot(r, cross(s, t)), basis_.point_weight(point)});
  }
}

int ElementShape::along(int point, std::size_t a, int m) const {
  const int n = basis_.size();
  const Triple steps{1, n, n * n};
  return point + (m - indices_[static_cast<std::size_t>(point)][a]) * steps[a];
}

double ElementShape::stiffness_diagonal(int point) const {
  const Triple i = indices_[static_cast<std::size_t>(point)];
  const Matrix& d = basis_.derivative;
  double sum = 0;
  for (std::size_t a = 0; a < 3; ++a) {
    for (int m = 0; m < basis_.size(); ++m) {
      sum += d(m, i[a]) * d(m, i[a]) * at(along(point, a, m)).stiffness(a, a);
    }
    const std::size_t b = (a + 1) % 3;
    sum += 2 * d(i[a], i[a]) * d(i[b], i[b]) * at(point).stiffness(a, b);
  }
  return sum;
}

Point ElementShape::face_area(std::size_t face, int point) const {
  const double sign = face % 2 == 0 ? -1 : 1;
  return sign * at(point).weight / basis_.weight(0) * at(point).cofactors[face / 2];
}

}  // namespace tercet::bdf
