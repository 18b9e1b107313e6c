#include "apps/bdf/solvers/multigrid/schwarz.h"

#include "apps/bdf/sem/element_shape.h"
#include "apps/bdf/solvers/line_modes.h"
#include "common/base/arithmetic.h"

namespace tercet::bdf {
namespace {

bool is_inner(const HexTopology& topology, int element, std::size_t face) {
  return topology.element(element).faces[face] == HexElement::inner_face;
}

// The modes along one direction, by node of the extended element, and then their eigenvalues. Nodes
// and modes that are left out are 0, with an eigenvalue of 1.
Matrix extended_modes(const Nodes& nodes, const FaceMask& mask, std::span<const Point> lengths,
                      int element, std::size_t direction) {
  const HexTopology& topology = nodes.topology();
  Line line;
  // Adds any neighbour, and returns how many of the extended element's nodes are left out there.
  const auto add_end = [&](std::size_t face, int& cut) {
    if (!is_inner(topology, element, face)) {
      cut = mask.covers_face(element, face) ? 1 : 0;
      return 1 + cut;
    }
    const HexTopology::Neighbour other = topology.neighbour(element, face);
    line.lengths.push_back(lengths[static_cast<std::size_t>(other.element)][other.face / 2]);
    cut = nodes.degree() - 1;
    return 0;
  };
  const int first = add_end(2 * direction, line.cut_first);
  line.lengths.push_back(lengths[static_cast<std::size_t>(element)][direction]);
  add_end(2 * direction + 1, line.cut_last);
  const Matrix found = line_modes(line, nodes.basis());
  const int wide = BDF_WIDE(nodes.basis().size()), count = found.columns();
  return {wide + 1, wide, [&](int i, int m) {
            if (i == wide) return m < count ? found(count, m) : 1;
            return m < count && i >= first && i < first + count ? found(i - first, m) : 0;
          }};
}

Singles all_modes(const SpaceOf<float>& space, const FaceMask& mask,
                  std::span<const Point> lengths) {
  const Nodes& nodes = space.nodes();
  const Index width = space.width(), packs = BDF_MODE_PACKS(nodes.basis().size());
  // The 1 gives the padding an eigenvalue to divide by.
  std::vector<float> values(static_cast<std::size_t>(round_up(nodes.elements(), width) * 3 * packs),
                            1);
  for (int element = 0; element < nodes.elements(); ++element) {
    for (Index direction = 0; direction < 3; ++direction) {
      Index place = (element / width * 3 + direction) * packs * width + element % width;
      const Matrix modes =
          extended_modes(nodes, mask, lengths, element, static_cast<std::size_t>(direction));
      for (const double value : modes.values()) {
        values[static_cast<std::size_t>(place)] = static_cast<float>(value);
        place += width;
      }
    }
  }
  return {space.device(), values};
}

// The inverse of face_point(): a + n b.
int place_on_face(std::size_t face, Triple point, int n) {
  return point[face < 2 ? 1 : 0] + n * point[face < 4 ? 2 : 1];
}

}  // namespace

// l_1 = 2 sqrt(g_2 g_3) and so on, where g_a is the sum of G_aa over 8.
std::vector<Point> box_lengths(const Nodes& nodes, double unit) {
  std::vector<Point> lengths;
  for (int element = 0; element < std::ssize(nodes.topology().mesh().elements); ++element) {
    const ElementShape shape(nodes, element);
    Point g{};
    for (int point = 0; point < nodes.points(); ++point) {
      for (std::size_t a = 0; a < 3; ++a) g[a] += shape.at(point).stiffness(a, a) / (8 * unit);
    }
    lengths.push_back(
        2 * Point{std::sqrt(g[1] * g[2]), std::sqrt(g[2] * g[0]), std::sqrt(g[0] * g[1])});
  }
  return lengths;
}

Schwarz::Schwarz(LevelFields& level, const FaceMask& mask, std::span<const Point> lengths)
    : modes(all_modes(level.space, mask, lengths)),
      halo_(level.space.device(), level.space.world(), find_layers(level), 1) {}

// A face's layer travels in the order of its sender, and a link's faces in that of their names
// there.
std::vector<HaloLink> Schwarz::find_layers(LevelFields& level) {
  const SpaceOf<float>& space = level.space;
  const HexTopology& topology = space.nodes().topology();
  const int n = space.basis().size(), elements = space.layout().elements;
  const auto inside = [&](int element, std::size_t face, int k) {
    return space.address({element, point_at(face_point(face, k % n, k / n, n, 1), n)});
  };
  auto size = static_cast<int>(space.layout().stride);
  const Layer zeros{size - 1, 0, 0};  // in the padding
  std::vector<Layer> found(static_cast<std::size_t>(6 * round_up(elements, space.width())), zeros);
  std::map<int, HaloLink> links;
  std::map<std::tuple<int, Index, std::size_t>, int> arrivals;  // by rank, element and face
  for (int side = 0; side < 6 * elements; ++side) {
    const int element = side / 6;
    const auto face = static_cast<std::size_t>(side % 6);
    if (!is_inner(topology, element, face)) continue;
    const HexTopology::Neighbour other = topology.neighbour(element, face);
    const bool is_own = other.element < elements;
    const auto address = [&](int a, int b) {
      const int k = place_on_face(
          other.face, topology.across(element, face, face_point(face, a, b, n), n - 1), n);
      return is_own ? inside(other.element, other.face, k) : size + k;
    };
    const int first = address(0, 0);
    found[static_cast<std::size_t>(side)] = {first, address(1, 0) - first, address(0, 1) - first};
    if (is_own) continue;
    const HexElement& ghost = topology.element(other.element);
    for (int k = 0; k < n * n; ++k) links[ghost.rank].send.push_back(inside(element, face, k));
    arrivals[{ghost.rank, ghost.number, other.face}] = std::exchange(size, size + n * n);
  }
  for (const auto& [name, first] : arrivals) {
    for (int k = 0; k < n * n; ++k) links[std::get<0>(name)].receive.push_back(first + k);
  }
  layers = {space.device(), found};
  level.residual = {space.device(), Index{size}};
  std::vector<HaloLink> list;
  for (auto& [rank, link] : links) {
    link.rank = rank;
    list.push_back(std::move(link));
  }
  return list;
}

void Schwarz::exchange(Singles& residual) {
  halo_.start({&residual, 1});
  halo_.finish({&residual, 1});
}

}  // namespace tercet::bdf
