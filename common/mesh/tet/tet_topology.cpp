#include "common/mesh/tet/tet_topology.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "common/base/arithmetic.h"
#include "common/base/error.h"
#include "common/mesh/adjacency.h"
#include "common/mesh/tet/tet_layout.h"

namespace tercet {
namespace {

using Corners = std::array<int, 4>;

std::array<Point, 4> positions_of(const MeshFile& mesh, const Corners& corners) {
  std::array<Point, 4> x{};
  for (std::size_t k = 0; k < 4; ++k) x[k] = mesh.positions[static_cast<std::size_t>(corners[k])];
  return x;
}

struct Centroid {
  std::array<float, 3>
      at;  // from the mesh's first corner, so that a distant origin costs no digits
  int element;
};

// A k-d tree's leaves, in order: halves the longest side until one block is left.
void bisect(std::span<Centroid> centres) {
  if (centres.size() <= BLOCK_ELEMENTS) {
    std::ranges::sort(centres, {}, &Centroid::element);
    return;
  }
  Bounds bounds;
  for (const Centroid& centre : centres) bounds.add({centre.at[0], centre.at[1], centre.at[2]});
  const Point size = bounds.upper - bounds.lower;
  const auto axis = static_cast<std::size_t>(std::ranges::max_element(size) - size.begin());
  const Index half = divide_up(std::ssize(centres), BLOCK_ELEMENTS) / 2 * BLOCK_ELEMENTS;
  std::ranges::nth_element(centres, centres.begin() + half, {}, [&](const Centroid& centre) {
    return std::pair(centre.at[axis], centre.element);
  });
  bisect(centres.first(static_cast<std::size_t>(half)));
  bisect(centres.subspan(static_cast<std::size_t>(half)));
}

// The side opposite a corner of a positive tetrahedron, pointing outwards, least node first.
std::array<int, 3> side_of(const Corners& c, std::size_t corner) {
  std::array<int, 3> side{c[(corner + 1) % 4], c[(corner + 2) % 4], c[(corner + 3) % 4]};
  if (corner % 2 == 1) std::swap(side[1], side[2]);
  std::ranges::rotate(side, std::ranges::min_element(side));
  return side;
}

}  // namespace

void clean_tetrahedra(MeshFile& mesh) {
  std::vector<Corners>& elements = mesh.tetrahedra;
  for (Corners& corners : elements) std::ranges::sort(corners);
  std::ranges::sort(elements);
  elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
  for (Corners& corners : elements) {
    if (signed_volume(positions_of(mesh, corners)) < 0) std::swap(corners[2], corners[3]);
  }
}

void clean_nodes(MeshFile& mesh) {
  constexpr int unused = -1;
  std::vector<int> numbers(mesh.positions.size(), unused);
  const auto number = [&](int node) -> int& { return numbers[static_cast<std::size_t>(node)]; };
  std::vector<std::pair<Index, int>> used;  // a tag, and its node
  for (const Corners& corners : mesh.tetrahedra) {
    for (const int node : corners) {
      if (std::exchange(number(node), 0) == unused)
        used.emplace_back(mesh.node_tags[static_cast<std::size_t>(node)], node);
    }
  }
  std::ranges::sort(used);
  const std::vector<Point> positions = std::exchange(mesh.positions, {});
  mesh.node_tags.clear();
  for (const auto& [tag, node] : used) {
    number(node) = static_cast<int>(mesh.positions.size());
    mesh.positions.push_back(positions[static_cast<std::size_t>(node)]);
    mesh.node_tags.push_back(tag);
  }
  for (Corners& corners : mesh.tetrahedra) std::ranges::transform(corners, corners.begin(), number);
  for (auto& [name, triangles] : mesh.faces) {
    for (auto& corners : triangles) std::ranges::transform(corners, corners.begin(), number);
    std::erase_if(triangles,
                  [](const auto& corners) { return std::ranges::min(corners) == unused; });
  }
}

void sort_into_blocks(MeshFile& mesh) {
  const Point origin = positions_of(mesh, mesh.tetrahedra.front())[0];
  std::vector<Centroid> centres(mesh.tetrahedra.size());
  for (std::size_t k = 0; k < centres.size(); ++k) {
    const std::array<Point, 4> x = positions_of(mesh, mesh.tetrahedra[k]);
    const Point at = 0.25 * (x[0] + x[1] + x[2] + x[3]) - origin;
    centres[k] = {{static_cast<float>(at[0]), static_cast<float>(at[1]), static_cast<float>(at[2])},
                  static_cast<int>(k)};
  }
  bisect(centres);
  std::vector<Corners> sorted(centres.size());
  for (std::size_t k = 0; k < centres.size(); ++k) {
    sorted[k] = mesh.tetrahedra[static_cast<std::size_t>(centres[k].element)];
  }
  mesh.tetrahedra = std::move(sorted);
}

// Union-find, in which a node's parent is never later than the node.
std::vector<int> pieces_of(const MeshFile& mesh) {
  std::vector<int> parents(mesh.positions.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto parent = [&](int node) -> int& { return parents[static_cast<std::size_t>(node)]; };
  const auto root_of = [&](int node) {
    while (parent(node) != node) node = parent(node) = parent(parent(node));
    return node;
  };
  for (const Corners& corners : mesh.tetrahedra) {
    for (const int node : corners) {
      const int a = root_of(corners[0]), b = root_of(node);
      parent(std::max(a, b)) = std::min(a, b);
    }
  }
  // Each entry becomes its piece's number, which an earlier node's already is.
  int pieces = 0;
  for (int node = 0; node < std::ssize(parents); ++node) {
    parent(node) = parent(node) == node ? pieces++ : parent(parent(node));
  }
  return parents;
}

// An inner triangle occurs twice, once in each orientation. Those of each least node are matched.
std::map<std::array<int, 3>, std::array<int, 3>> boundary_of(const MeshFile& mesh) {
  const Adjacency sides_at(mesh.positions.size(), [&](const auto& add) {
    for (std::size_t side = 0; side < 4 * mesh.tetrahedra.size(); ++side) {
      add(side_of(mesh.tetrahedra[side / 4], side % 4)[0], static_cast<int>(side));
    }
  });
  std::map<std::array<int, 3>, std::array<int, 3>> boundary;
  std::vector<std::array<int, 3>> sides;
  for (std::size_t node = 0; node < sides_at.size(); ++node) {
    sides.clear();
    for (const int side : sides_at[node]) {
      const auto index = static_cast<std::size_t>(side);
      sides.push_back(side_of(mesh.tetrahedra[index / 4], index % 4));
    }
    std::ranges::sort(sides);
    if (std::ranges::adjacent_find(sides) != sides.end()) {
      throw InputError(fmt::format("{}: tetrahedra overlap at node {}, {}: the mesh is tangled",
                                   mesh.name, mesh.node_tags[node], to_text(mesh.positions[node])));
    }
    for (const auto& [a, b, c] : sides) {
      if (!std::ranges::binary_search(sides, std::array{a, c, b})) {
        boundary[{a, std::min(b, c), std::max(b, c)}] = {a, b, c};
      }
    }
  }
  return boundary;
}

}  // namespace tercet
