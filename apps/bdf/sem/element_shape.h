// The shape of one element, found by differentiating the positions of its nodes.
#pragma once

#include <array>
#include <vector>

#include "apps/bdf/sem/basis.h"
#include "common/base/communicator.h"
#include "common/mesh/hex/hex_box.h"

namespace tercet::bdf {

struct PointMetrics {
  std::array<Point, 3> cofactors;  // C_a = J grad r_a
  double jacobian = 0;             // J
  double weight = 0;               // W

  // G_ab = (W/J) C_a . C_b
  [[nodiscard]] double stiffness(std::size_t a, std::size_t b) const {
    return weight / jacobian * dot(cofactors[a], cofactors[b]);
  }
};

class ElementShape {
 public:
  ElementShape(const HexBox& box, const Basis& basis, Index element);

  [[nodiscard]] const PointMetrics& at(int point) const {
    return metrics_[static_cast<std::size_t>(point)];
  }

  // The diagonal entry of the element's stiffness matrix A.
  [[nodiscard]] double stiffness_diagonal(int point) const;

  // The outward normal times the area weight, summed over the walls that the point lies on.
  [[nodiscard]] Point wall_area(int point) const;

  // The least distance between adjacent nodes.
  [[nodiscard]] double least_spacing() const { return least_spacing_; }

 private:
  // The point at index m along direction a, on the line through `point`.
  [[nodiscard]] int along(int point, std::size_t a, int m) const;

  const HexBox& box_;
  const Basis& basis_;
  Index element_;
  std::vector<Triple> indices_;
  std::vector<PointMetrics> metrics_;
  double least_spacing_ = INFINITY;
};

// Throws SharedError unless J > 0 at every point. `origin` is the setting to blame. Collective.
void require_unfolded(const HexBoxShape& shape, const Communicator& world,
                      const std::string& origin);

}  // namespace tercet::bdf
