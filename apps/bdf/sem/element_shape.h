// The shape of one element, found by differentiating the positions of its nodes.
#pragma once

#include <array>
#include <vector>

#include "apps/bdf/sem/nodes.h"

namespace tercet::bdf {

struct PointMetrics {
  std::array<Point, 3> cofactors;  // C_a = J grad r_a
  double jacobian = 0;             // J
  double weight = 0;               // W

  // G_ab = (W/|J|) C_a . C_b. Only the interpolated shapes of multigrid can have J < 0.
  [[nodiscard]] double stiffness(std::size_t a, std::size_t b) const {
    return weight / std::abs(jacobian) * dot(cofactors[a], cofactors[b]);
  }
};

class ElementShape {
 public:
  ElementShape(const Nodes& nodes, int element);

  [[nodiscard]] const PointMetrics& at(int point) const {
    return metrics_[static_cast<std::size_t>(point)];
  }

  // The diagonal entry of the element's stiffness matrix A.
  [[nodiscard]] double stiffness_diagonal(int point) const;

  // The outward normal times the area weight, nA, at a point of one of its faces.
  [[nodiscard]] Point face_area(std::size_t face, int point) const;

  // The least distance between adjacent nodes.
  [[nodiscard]] double least_spacing() const { return least_spacing_; }

 private:
  // The point at index m along direction a, on the line through `point`.
  [[nodiscard]] int along(int point, std::size_t a, int m) const;

  const Basis& basis_;
  std::vector<Triple> indices_;
  std::vector<PointMetrics> metrics_;
  double least_spacing_ = INFINITY;
};

}  // namespace tercet::bdf
