#include "apps/bdf/sem/element_shape.h"

#include <fmt/format.h>

namespace tercet::bdf {

ElementShape::ElementShape(const HexBox& box, const Basis& basis, Index element)
    : box_(box), basis_(basis), element_(element) {
  const int points = box.shape().element_points();
  std::vector<Point> positions;
  for (int point = 0; point < points; ++point) {
    indices_.push_back(box.point_indices(point));
    positions.push_back(box.position({element, point}));
  }
  const auto position = [&](int point) { return positions[static_cast<std::size_t>(point)]; };
  for (int point = 0; point < points; ++point) {
    std::array<Point, 3> tangents{};
    for (std::size_t a = 0; a < 3; ++a) {
      const int i = indices_[static_cast<std::size_t>(point)][a];
      for (int m = 0; m < basis.size(); ++m) {
        // Differences lose no digits in a box that lies far from the origin.
        const Point offset = position(along(point, a, m)) - position(point);
        tangents[a] = tangents[a] + basis.derivative(i, m) * offset;
        if (m == i + 1) least_spacing_ = std::min(least_spacing_, norm(offset));
      }
    }
    const auto [r, s, t] = tangents;
    metrics_.push_back(
        {{cross(s, t), cross(t, r), cross(r, s)}, dot(r, cross(s, t)), basis.point_weight(point)});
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

Point ElementShape::wall_area(int point) const {
  const Triple sides = box_.wall_sides({element_, point});
  Point area{};
  for (std::size_t a = 0; a < 3; ++a) {
    area = area + sides[a] * at(point).weight / basis_.weight(0) * at(point).cofactors[a];
  }
  return area;
}

void require_unfolded(const HexBoxShape& shape, const Communicator& world,
                      const std::string& origin) {
  const Basis basis(shape.degree);
  const HexBox box(shape, basis.nodes);
  const EvenSplit split{shape.element_count(), world.size()};
  world.together([&] {
    for (Index e = split.first(world.rank()); e < split.first(world.rank() + 1); ++e) {
      const ElementShape element(box, basis, e);
      for (int point = 0; point < shape.element_points(); ++point) {
        const double jacobian = element.at(point).jacobian;
        if (jacobian > 0 && std::isnormal(jacobian)) continue;
        throw InputError(fmt::format(
            "{} leaves the mesh folded or flat: the Jacobian is {:.3g} at {}. Keep the deformation "
            "within 0.137, and the grading and the box's size moderate",
            origin, jacobian, to_text(box.position({e, point}))));
      }
    }
  });
}

}  // namespace tercet::bdf
