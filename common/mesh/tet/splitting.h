// Prisms and pyramids as tetrahedra, and quadrangles as triangles, with no new node.
//
// Every quadrangle is cut along the diagonal from its node of the lowest tag, so the elements on
// its two sides agree, and a prism's three cuts always leave three tetrahedra. Corners are in
// Gmsh's order and index `tags`. Each piece keeps the orientation of the whole.
#pragma once

#include <array>
#include <span>

#include "common/base/types.h"

namespace tercet {

std::array<std::array<int, 3>, 2> split_quadrangle(std::array<int, 4> corners,
                                                   std::span<const Index> tags);

std::array<std::array<int, 4>, 2> split_pyramid(const std::array<int, 5>& corners,
                                                std::span<const Index> tags);

std::array<std::array<int, 4>, 3> split_prism(std::array<int, 6> corners,
                                              std::span<const Index> tags);

}  // namespace tercet
