#include "common/mesh/hex/hex_box.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace tercet {
namespace {

double element_edge(int index, int count, double grading) {
  const double even = static_cast<double>(index) / count;
  constexpr double negligible = 1e-8;  // moves an edge by less than rounding does
  if (grading < negligible) return even;
  return (1 + std::tanh(grading * (2 * even - 1)) / std::tanh(grading)) / 2;
}

}  // namespace

std::string to_text(const HexBoxShape& shape) {
  const auto [x, y, z] = shape.elements;
  return fmt::format("{} x {} x {} elements of degree {}", x, y, z, shape.degree);
}

HexBox::HexBox(const HexBoxShape& shape, std::span<const double> reference_nodes) : shape_(shape) {
  for (std::size_t d = 0; d < 3; ++d) {
    for (int e = 0; e < shape.elements[d]; ++e) {
      const double left = element_edge(e, shape.elements[d], shape.grading[d]);
      const double right = element_edge(e + 1, shape.elements[d], shape.grading[d]);
      for (const double r : reference_nodes.first(reference_nodes.size() - 1)) {
        unit_[d].push_back(left + (right - left) * (r + 1) / 2);
        wave_[d].push_back(std::sin(2 * std::numbers::pi * unit_[d].back()));
      }
    }
    unit_[d].push_back(1);
    wave_[d].push_back(0);
  }
}

Triple HexBox::element_indices(Index element) const {
  const Index row = element / shape_.elements[0];
  return {static_cast<int>(element % shape_.elements[0]),
          static_cast<int>(row % shape_.elements[1]), static_cast<int>(row / shape_.elements[1])};
}

Triple HexBox::point_indices(int point) const {
  const int n = shape_.degree + 1;
  return {point % n, point / n % n, point / (n * n)};
}

Triple HexBox::unwrapped_node(ElementPoint at) const {
  const Triple element = element_indices(at.element);
  Triple node = point_indices(at.point);
  for (std::size_t d = 0; d < 3; ++d) node[d] += element[d] * shape_.degree;
  return node;
}

Triple HexBox::node(ElementPoint at) const {
  Triple node = unwrapped_node(at);
  for (std::size_t d = 0; d < 3; ++d) {
    if (node[d] == shape_.nodes(d)) node[d] = 0;
  }
  return node;
}

Point HexBox::position_of(Triple node) const {
  double shift = shape_.deformation;
  for (std::size_t d = 0; d < 3; ++d) shift *= wave_[d][static_cast<std::size_t>(node[d])];
  Point x = shape_.lower;
  for (std::size_t d = 0; d < 3; ++d) {
    const double xi = unit_[d][static_cast<std::size_t>(node[d])];
    x[d] += (shape_.upper[d] - shape_.lower[d]) * (xi + shift);
  }
  return x;
}

double HexBox::element_length(std::size_t d, int index) const {
  const auto degree = static_cast<std::size_t>(shape_.degree);
  const std::size_t first = static_cast<std::size_t>(index) * degree;
  return (shape_.upper[d] - shape_.lower[d]) * (unit_[d][first + degree] - unit_[d][first]);
}

Triple HexBox::wall_sides(ElementPoint at) const {
  const Triple node = unwrapped_node(at);
  Triple sides{};
  for (std::size_t d = 0; d < 3; ++d) {
    if (shape_.periodic[d]) continue;
    if (node[d] == 0) sides[d] = -1;
    if (node[d] == shape_.nodes(d) - 1) sides[d] = 1;
  }
  return sides;
}

bool HexBox::is_first_copy(ElementPoint at) const {
  const Triple point = point_indices(at.point);
  const Triple sides = wall_sides(at);
  for (std::size_t d = 0; d < 3; ++d) {
    if (point[d] == shape_.degree && sides[d] == 0) return false;
  }
  return true;
}

void HexBox::find_copies(ElementPoint at, std::vector<ElementPoint>& copies) const {
  const Triple indices = node(at);
  const int degree = shape_.degree;
  copies.assign(1, {});
  ElementPoint stride{1, 1};
  for (std::size_t d = 0; d < 3; ++d) {
    const int count = shape_.elements[d];
    const int element = std::min(indices[d] / degree, count - 1);
    const int point = indices[d] - element * degree;
    const bool is_shared = point == 0 && (element > 0 || shape_.periodic[d]);
    for (std::size_t k = 0, known = copies.size(); k < known; ++k) {
      if (is_shared) {
        copies.push_back({copies[k].element + (element + count - 1) % count * stride.element,
                          copies[k].point + degree * stride.point});
      }
      copies[k].element += element * stride.element;
      copies[k].point += point * stride.point;
    }
    stride = {stride.element * count, stride.point * (degree + 1)};
  }
}

}  // namespace tercet
