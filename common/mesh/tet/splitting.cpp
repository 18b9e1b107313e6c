#include "common/mesh/tet/splitting.h"

#include <algorithm>

namespace tercet {
namespace {

std::ptrdiff_t place_of_lowest(std::span<const int> corners, std::span<const Index> tags) {
  const auto tag_of = [&](int node) { return tags[static_cast<std::size_t>(node)]; };
  return std::ranges::min_element(corners, {}, tag_of) - corners.begin();
}

}  // namespace

std::array<std::array<int, 3>, 2> split_quadrangle(std::array<int, 4> corners,
                                                   std::span<const Index> tags) {
  std::ranges::rotate(corners, corners.begin() + place_of_lowest(corners, tags));
  const auto [a, b, c, d] = corners;
  return {{{a, b, c}, {a, c, d}}};
}

std::array<std::array<int, 4>, 2> split_pyramid(const std::array<int, 5>& corners,
                                                std::span<const Index> tags) {
  const auto [a, b, c, d, apex] = corners;
  const auto [first, second] = split_quadrangle({a, b, c, d}, tags);
  return {{{first[0], first[1], first[2], apex}, {second[0], second[1], second[2], apex}}};
}

// The lowest node sees the opposite triangle as a tetrahedron, and the opposite quadrangle as a
// pyramid.
std::array<std::array<int, 4>, 3> split_prism(std::array<int, 6> corners,
                                              std::span<const Index> tags) {
  if (place_of_lowest(corners, tags) >= 3) std::ranges::reverse(corners);  // turns it upside down
  const std::ptrdiff_t turn = place_of_lowest(corners, tags);
  for (const auto triangle : {std::span(corners).first(3), std::span(corners).last(3)}) {
    std::ranges::rotate(triangle, triangle.begin() + turn);
  }
  const auto [a, b, c, above_a, above_b, above_c] = corners;
  const auto [first, second] = split_pyramid({b, above_b, above_c, c, a}, tags);
  return {{{a, above_a, above_b, above_c}, first, second}};
}

}  // namespace tercet
