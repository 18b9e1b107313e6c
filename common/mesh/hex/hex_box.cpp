#include "common/mesh/hex/hex_box.h"

#include <cmath>
#include <numbers>
#include <optional>
#include <set>

#include "common/base/arithmetic.h"

namespace tercet {
namespace {

// From 0 to 1.
double element_edge(const HexBox& box, std::size_t d, int index) {
  if (index == box.elements[d]) return 1;
  const double even = static_cast<double>(index) / box.elements[d];
  constexpr double negligible = 1e-8;  // moves an edge by less than rounding does
  if (box.grading[d] < negligible) return even;
  return (1 + std::tanh(box.grading[d] * (2 * even - 1)) / std::tanh(box.grading[d])) / 2;
}

std::vector<Point> box_positions(const HexBox& box, Index element, std::span<const double> nodes) {
  const Triple indices = box.element_indices(element);
  std::array<std::vector<double>, 3> unit, wave;  // xi in [0, 1], and sin(2 pi xi)
  for (std::size_t d = 0; d < 3; ++d) {
    const double left = element_edge(box, d, indices[d]);
    const double right = element_edge(box, d, indices[d] + 1);
    for (const double r : nodes) {
      const double xi = unit[d].emplace_back(r == 1 ? right : left + (right - left) * (r + 1) / 2);
      wave[d].push_back(xi == 1 ? 0 : std::sin(2 * std::numbers::pi * xi));
    }
  }
  const auto n = static_cast<int>(nodes.size());
  std::vector<Point> positions(nodes.size() * nodes.size() * nodes.size(), box.lower);
  for (int point = 0; Point & x : positions) {
    const Triple node = point_indices(point++, n);
    double shift = box.deformation;
    for (std::size_t d = 0; d < 3; ++d) shift *= wave[d][static_cast<std::size_t>(node[d])];
    for (std::size_t d = 0; d < 3; ++d) {
      x[d] += (box.upper[d] - box.lower[d]) * (unit[d][static_cast<std::size_t>(node[d])] + shift);
    }
  }
  return positions;
}

// The ranks along each direction that give the smallest and then the most compact block. Nothing
// if that block is a tenth larger than an even share.
std::optional<Triple> grid_of_ranks(const HexBox& box, int ranks) {
  Triple best{};
  std::pair<Index, Index> least{box.element_count() + 1, 0};
  for (int x = 1; x <= ranks; ++x) {
    for (int y = 1; ranks % x == 0 && y <= ranks / x; ++y) {
      if (ranks / x % y != 0) continue;
      const int z = ranks / x / y;
      const Index a = divide_up(box.elements[0], x), b = divide_up(box.elements[1], y),
                  c = divide_up(box.elements[2], z);
      const std::pair cost{a * b * c, a * b + b * c + c * a};
      if (cost >= least) continue;
      least = cost;
      best = {x, y, z};
    }
  }
  if (10 * least.first > 11 * divide_up(box.element_count(), ranks)) return std::nullopt;
  return best;
}

class BoxShares {
 public:
  BoxShares(const HexBox& box, int ranks, HexBox::Shares shares)
      : box_(box),
        runs_{box.element_count(), ranks},
        grid_(shares == HexBox::Shares::blocks ? grid_of_ranks(box, ranks) : std::nullopt) {}

  [[nodiscard]] Index number_of(Triple at) const {
    return (Index{at[2]} * box_.elements[1] + at[1]) * box_.elements[0] + at[0];
  }

  [[nodiscard]] int owner(Index element) const {
    if (!grid_) return runs_.owner(element);
    const Triple at = box_.element_indices(element);
    int rank = 0;
    for (std::size_t d = 3; d-- > 0;)
      rank = rank * (*grid_)[d] + EvenSplit{box_.elements[d], (*grid_)[d]}.owner(at[d]);
    return rank;
  }

  [[nodiscard]] std::vector<Index> elements_of(int rank) const {
    std::vector<Index> own;
    if (!grid_) {
      for (Index e = runs_.first(rank); e < runs_.first(rank + 1); ++e) own.push_back(e);
      return own;
    }
    Triple first{}, end{};
    for (std::size_t d = 0; d < 3; rank /= (*grid_)[d++]) {
      const EvenSplit split{box_.elements[d], (*grid_)[d]};
      first[d] = static_cast<int>(split.first(rank % split.ranks));
      end[d] = static_cast<int>(split.first(rank % split.ranks + 1));
    }
    for (int k = first[2]; k < end[2]; ++k) {
      for (int j = first[1]; j < end[1]; ++j) {
        for (int i = first[0]; i < end[0]; ++i) own.push_back(number_of({i, j, k}));
      }
    }
    return own;
  }

  // The elements of other ranks that touch these.
  [[nodiscard]] std::set<Index> ghosts_of(std::span<const Index> own, int rank) const {
    std::set<Index> ghosts;
    for (const Index element : own) {
      for (int offset = 0; offset < 27; ++offset) {
        Triple at = box_.element_indices(element);
        bool is_inside = true;
        for (std::size_t d = 0; d < 3; ++d) {
          const int count = box_.elements[d], index = at[d] + point_indices(offset, 3)[d] - 1;
          is_inside &= box_.is_periodic(d) || (index >= 0 && index < count);
          at[d] = (index + count) % count;
        }
        if (is_inside && owner(number_of(at)) != rank) ghosts.insert(number_of(at));
      }
    }
    return ghosts;
  }

 private:
  const HexBox& box_;
  EvenSplit runs_;
  std::optional<Triple> grid_;
};

}  // namespace

std::vector<std::string> HexBox::face_names() const {
  std::set<std::string> names(sides.begin(), sides.end());
  names.erase("");
  return {names.begin(), names.end()};
}

Triple HexBox::element_indices(Index element) const {
  const Index row = element / elements[0];
  return {static_cast<int>(element % elements[0]), static_cast<int>(row % elements[1]),
          static_cast<int>(row / elements[1])};
}

Triple HexBox::node(Index element, Triple point, int degree) const {
  const Triple indices = element_indices(element);
  for (std::size_t d = 0; d < 3; ++d)
    point[d] = (point[d] + indices[d] * degree) % nodes(d, degree);
  return point;
}

double HexBox::element_length(std::size_t d, int index) const {
  return (upper[d] - lower[d]) *
         (element_edge(*this, d, index + 1) - element_edge(*this, d, index));
}

HexMesh HexBox::part(int rank, int ranks, Shares shares) const {
  const BoxShares dealt(*this, ranks, shares);
  const std::vector<Index> own = dealt.elements_of(rank);
  HexMesh mesh{.element_count = element_count(),
               .own_count = static_cast<int>(own.size()),
               .face_names = face_names(),
               .positions = std::bind_front(box_positions, *this)};
  const auto add = [&](Index number) {
    HexElement& element = mesh.elements.emplace_back(HexElement{number, dealt.owner(number)});
    const Triple at = element_indices(number);
    for (std::size_t face = 0; face < 6; ++face) {
      const bool is_outer = at[face / 2] == (face % 2 == 0 ? 0 : elements[face / 2] - 1);
      const auto name = std::ranges::find(mesh.face_names, sides[face]);
      element.faces[face] = is_outer && name != mesh.face_names.end()
                                ? static_cast<int>(name - mesh.face_names.begin())
                                : HexElement::inner_face;
    }
    for (int point = 0; Index & name : element.classes) {
      const auto [i, j, k] = node(number, point_indices(point++, 4), 3);
      name = (Index{k} * nodes(1, 3) + j) * nodes(0, 3) + i;
    }
  };
  std::ranges::for_each(own, add);
  std::ranges::for_each(dealt.ghosts_of(own, rank), add);
  return mesh;
}

}  // namespace tercet
