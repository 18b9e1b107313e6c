#include "common/mesh/tet/tet_topology.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "common/base/arithmetic.h"
#include "common/base/error.h"
#include "common/mesh/tet/tet_mesh.h"

namespace tercet {
namespace {

using Corners = std::array<int, 4>;

std::array<Point, 4> positions_of(const MeshFile& mesh, const Corners& corners) {
  std::array<Point, 4> x{};
  for (std::size_t k = 0; k < 4; ++k) x[k] = mesh.positions[static_cast<std::size_t>(corners[k])];
  return x;
}

bool is_large(const MeshFile& mesh) { return mesh.tetrahedra.size() > 20'000; }

// Items in buckets by node, each bucket sorted: key k has items[first[k], first[k + 1]). `list` is
// called twice with a function add(key, item), and must add the same pairs each time.
template <class Item>
struct Buckets {
  std::vector<std::size_t> first;
  std::vector<Item> items;

  template <class List>
  Buckets(const MeshFile& mesh, const List& list) : first(mesh.positions.size() + 2) {
    list([&](int key, const Item& /*item*/) { ++first[static_cast<std::size_t>(key) + 2]; });
    std::partial_sum(first.begin(), first.end(), first.begin());
    items.resize(first.back());
    list([&](int key, const Item& item) {
      items[first[static_cast<std::size_t>(key) + 1]++] = item;
    });
#pragma omp parallel for schedule(dynamic, 1024) if (is_large(mesh))
    for (std::size_t key = 0; key < mesh.positions.size(); ++key)
      std::sort(items.data() + first[key], items.data() + first[key + 1]);
  }
};

struct Centroid {
  std::array<float, 3>
      at;  // from the mesh's first corner, so that a distant origin costs no digits
  int element;
};

// A k-d tree's leaves, in order: halves the longest side until one block is left.
void bisect(std::span<Centroid> centres) {
  if (centres.size() <= most_in_block) {
    std::ranges::sort(centres, {}, &Centroid::element);
    return;
  }
  Bounds bounds;
  for (const Centroid& centre : centres) bounds.add({centre.at[0], centre.at[1], centre.at[2]});
  const Point size = bounds.upper - bounds.lower;
  const auto axis = static_cast<std::size_t>(std::ranges::max_element(size) - size.begin());
  const Index half = divide_up(std::ssize(centres), most_in_block) / 2 * most_in_block;
  std::ranges::nth_element(centres, centres.begin() + half, {}, [&](const Centroid& centre) {
    return std::pair(centre.at[axis], centre.element);
  });
  constexpr Index worth_a_task = 10'000;
#pragma omp task if (half > worth_a_task)
  bisect(centres.first(static_cast<std::size_t>(half)));
  bisect(centres.subspan(static_cast<std::size_t>(half)));
}

// The sides of a cleaned tetrahedron, pointing outwards. Each has its least node first, since
// c[0] < c[1] and both are less than the others.
std::array<std::array<int, 3>, 4> sides_of(const Corners& c) {
  return {{{c[1], c[2], c[3]}, {c[0], c[3], c[2]}, {c[0], c[1], c[3]}, {c[0], c[2], c[1]}}};
}

}  // namespace

void clean_tetrahedra(MeshFile& mesh) {
  std::vector<Corners>& elements = mesh.tetrahedra;
#pragma omp parallel for if (is_large(mesh))
  for (Corners& corners : elements) std::ranges::sort(corners);
  elements = Buckets<Corners>(mesh, [&](const auto& add) {
               for (const Corners& corners : elements) add(corners[0], corners);
             }).items;
  elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
#pragma omp parallel for if (is_large(mesh))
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
#pragma omp parallel for if (is_large(mesh))
  for (std::size_t k = 0; k < centres.size(); ++k) {
    const std::array<Point, 4> x = positions_of(mesh, mesh.tetrahedra[k]);
    const Point at = 0.25 * (x[0] + x[1] + x[2] + x[3]) - origin;
    centres[k] = {{static_cast<float>(at[0]), static_cast<float>(at[1]), static_cast<float>(at[2])},
                  static_cast<int>(k)};
  }
#pragma omp parallel if (is_large(mesh))
#pragma omp single
  bisect(centres);
  std::vector<Corners> sorted(centres.size());
#pragma omp parallel for if (is_large(mesh))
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
  // A side's other two nodes in order, and then a bit that is set if it has them the other way
  // round.
  using Key = std::uint64_t;
  const Buckets<Key> sides(mesh, [&](const auto& add) {
    for (const Corners& corners : mesh.tetrahedra) {
      for (const auto& [a, b, c] : sides_of(corners)) {
        add(a, Key(std::min(b, c)) << 32 | Key(std::max(b, c)) << 1 | Key(b > c));
      }
    }
  });
  std::map<std::array<int, 3>, std::array<int, 3>> boundary;
  for (std::size_t node = 0; node < mesh.positions.size(); ++node) {
    const std::span own(sides.items.data() + sides.first[node],
                        sides.items.data() + sides.first[node + 1]);
    if (std::ranges::adjacent_find(own) != own.end()) {
      throw InputError(fmt::format("{}: tetrahedra overlap at node {}, {}: the mesh is tangled",
                                   mesh.name, mesh.node_tags[node], to_text(mesh.positions[node])));
    }
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (k + 1 < own.size() && own[k + 1] == (own[k] ^ 1)) {
        ++k;
        continue;
      }
      const auto a = static_cast<int>(node), b = static_cast<int>(own[k] >> 32);
      const auto c = static_cast<int>(static_cast<std::uint32_t>(own[k]) >> 1);
      boundary[{a, b, c}] = own[k] % 2 == 0 ? std::array{a, b, c} : std::array{a, c, b};
    }
  }
  return boundary;
}

}  // namespace tercet
