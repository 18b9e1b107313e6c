#include "common/mesh/hex/hex_vertices.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/mesh/box_tree.h"
#include "common/mesh/disjoint_sets.h"
#include "common/reduce/checksum.h"

namespace tercet {
namespace {

// A position at which there are corners, and the greatest of their tolerances.
struct CornerSpot {
  Point position;
  double reach = 0;
};

// Most copies of a corner have the same bits, and a hash table finds those far faster than a tree.
std::vector<CornerSpot> distinct_corners(const HexShapes& shapes, std::size_t corners_each,
                                         std::vector<HexVertices>& spot_of) {
  std::vector<CornerSpot> spots;
  std::vector<int> table(shapes.size() * corners_each * 3 / 2, -1);
  for (std::size_t element = 0; element < shapes.size(); ++element) {
    const double reach = same_point_tolerance * shapes.shortest_edge(element);
    for (std::size_t corner = 0; corner < corners_each; ++corner) {
      const Point position = shapes.corners[element][corner];
      std::uint64_t hash = 0;
      for (const double x : position) hash = mix_bits(hash + std::bit_cast<std::uint64_t>(x));
      std::size_t slot = hash % table.size();
      const auto spot = [&]() -> CornerSpot& {
        return spots[static_cast<std::size_t>(table[slot])];
      };
      while (table[slot] >= 0 && spot().position != position) slot = (slot + 1) % table.size();
      if (table[slot] < 0) {
        table[slot] = static_cast<int>(spots.size());
        spots.push_back({position});
      }
      spot().reach = std::max(spot().reach, reach);
      spot_of[element][corner] = table[slot];
    }
  }
  return spots;
}

// For each spot, the first of those that are one vertex with it.
std::vector<int> merge_spots(const std::vector<CornerSpot>& spots) {
  std::vector<BoxTree::Item> items(spots.size());
  for (std::size_t k = 0; k < spots.size(); ++k) {
    items[k] = {Bounds{spots[k].position, spots[k].position}.widened(spots[k].reach), k};
  }
  const BoxTree tree(std::move(items));
  DisjointSets sets(spots.size());
  for (std::size_t k = 0; k < spots.size(); ++k) {
    tree.for_each_at(spots[k].position, [&](std::size_t other) {
      const double distance = norm(spots[k].position - spots[other].position);
      if (distance < std::min(spots[k].reach, spots[other].reach)) {
        sets.unite(static_cast<int>(k), static_cast<int>(other));
      }
    });
  }
  return std::move(sets).least_members();
}

}  // namespace

std::vector<HexVertices> merge_corners(const HexShapes& shapes) {
  const std::size_t corners_each = shapes.is_plane ? 4 : 8;
  std::vector<HexVertices> vertices(shapes.size());
  const std::vector<int> vertex_of = merge_spots(distinct_corners(shapes, corners_each, vertices));
  for (HexVertices& own : vertices) {
    for (std::size_t corner = 0; corner < 8; ++corner) {
      own[corner] = corner < corners_each ? vertex_of[static_cast<std::size_t>(own[corner])]
                                          : vertex_above(own[corner - 4], vertex_of.size());
    }
  }
  return vertices;
}

FaceFinder::FaceFinder(std::vector<HexVertices> vertices) : vertices_(std::move(vertices)) {
  int last = 0;
  for (const HexVertices& own : vertices_) last = std::max(last, std::ranges::max(own));
  faces_at_ = Adjacency(static_cast<std::size_t>(last) + 1, [&](const auto& add) {
    for (std::size_t face = 0; face < 6 * vertices_.size(); ++face) {
      add(sorted_vertices(face)[0], static_cast<int>(face));
    }
  });
  std::vector<std::pair<FaceVertices, int>> keyed;
  for (std::size_t least = 0; least < faces_at_.size(); ++least) {
    keyed.clear();
    for (const int face : faces_at_[least]) {
      keyed.emplace_back(sorted_vertices(static_cast<std::size_t>(face)), face);
    }
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, faces_at_.items.begin() + faces_at_.first[least],
                           [](const auto& item) { return item.second; });
  }
}

FaceVertices FaceFinder::sorted_vertices(std::size_t face) const {
  FaceVertices own{};
  for (std::size_t k = 0; k < 4; ++k) own[k] = vertex(face / 6, corners_of_face[face % 6][k]);
  std::ranges::sort(own);
  return own;
}

std::span<const int> FaceFinder::faces_from(int least) const {
  const auto key = static_cast<std::size_t>(least);
  return key < faces_at_.size() ? faces_at_[key] : std::span<const int>();
}

std::span<const int> FaceFinder::faces_on(FaceVertices vertices) const {
  std::ranges::sort(vertices);
  const std::span<const int> faces = faces_from(vertices[0]);
  const auto found = std::ranges::equal_range(faces, vertices, {}, [&](int face) {
    return sorted_vertices(static_cast<std::size_t>(face));
  });
  return {found.begin(), found.end()};
}

void FaceFinder::for_each_set(const std::function<void(std::span<const int>)>& visit) const {
  for (std::span<const int> rest = faces_at_.items; !rest.empty();) {
    const auto vertices = [&](std::size_t k) {
      return sorted_vertices(static_cast<std::size_t>(rest[k]));
    };
    const FaceVertices first = vertices(0);
    std::size_t count = 1;
    while (count < rest.size() && vertices(count) == first) ++count;
    visit(rest.first(count));
    rest = rest.subspan(count);
  }
}

}  // namespace tercet
