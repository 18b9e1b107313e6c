#include "apps/bdf/solvers/multigrid/stacks.h"

#include <deque>

#include "apps/bdf/sem/element_shape.h"

namespace tercet::bdf {
namespace {

constexpr double least_aspect = 3;  // of a flat element

// l_1 = 2 sqrt(g_2 g_3) and so on, where g_a is the sum of G_aa over 8.
Point box_lengths(const Nodes& nodes, int element, double unit) {
  const ElementShape shape(nodes, element);
  Point g{};
  for (int point = 0; point < nodes.points(); ++point) {
    for (std::size_t a = 0; a < 3; ++a) g[a] += shape.at(point).stiffness(a, a) / (8 * unit);
  }
  return 2 * Point{std::sqrt(g[1] * g[2]), std::sqrt(g[2] * g[0]), std::sqrt(g[0] * g[1])};
}

// Where each axis of an element goes in the neighbour beyond one of its faces.
struct Crossing {
  Index number = -1;  // the neighbour's, if there is one
  std::array<std::size_t, 3> axes{};
  std::array<bool, 3> is_reversed{};
};

Crossing crossing_of(const HexTopology& topology, int element, std::size_t face) {
  const HexTopology::Neighbour other = topology.neighbour(element, face);
  Crossing crossing{topology.element(other.element).number};
  crossing.axes[face / 2] = other.face / 2;
  crossing.is_reversed[face / 2] = other.face % 2 == face % 2;
  const Triple corner = face_point(face, 0, 0, 2),
               origin = topology.across(element, face, corner, 1);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (axis == face / 2) continue;
    Triple next = corner;
    next[axis] = 1;
    const Triple moved = topology.across(element, face, next, 1);
    const auto its =
        static_cast<std::size_t>(std::ranges::mismatch(moved, origin).in1 - moved.begin());
    crossing.axes[axis] = its;
    crossing.is_reversed[axis] = moved[its] < origin[its];
  }
  return crossing;
}

// What every rank learns of each flat element.
struct Flat {
  Index number;
  int rank, element;
  std::size_t thin;  // the axis
  ElementBox box;
  std::array<Crossing, 2> crossings;  // at the ends of that axis
};

// In order of number.
std::vector<Flat> all_flat_elements(const HexTopology& topology, std::span<const ElementBox> boxes,
                                    const Communicator& world) {
  constexpr double equal = 0.999;  // so that rounding does not choose among like sides
  std::vector<Flat> own;
  for (int element = 0; element < std::ssize(boxes); ++element) {
    const ElementBox& box = boxes[static_cast<std::size_t>(element)];
    std::size_t thin = 0;
    for (std::size_t a = 1; a < 3; ++a) thin = box[a].length < equal * box[thin].length ? a : thin;
    if (equal * std::ranges::max(box, {}, &Span::length).length <= least_aspect * box[thin].length)
      continue;
    Flat& flat = own.emplace_back(
        Flat{topology.element(element).number, world.rank(), element, thin, box, {}});
    for (std::size_t end = 0; end < 2; ++end) {
      if (box[thin].beyond[end] > 0)
        flat.crossings[end] = crossing_of(topology, element, 2 * thin + end);
    }
  }
  std::vector<Flat> all = world.gather(own);
  std::ranges::sort(all, {}, &Flat::number);
  return all;
}

// A flat element, turned to the directions of a stack.
struct Turned {
  const Flat* flat;
  std::array<std::size_t, 3> axes;
  std::array<bool, 3> is_reversed{};

  [[nodiscard]] Span span(std::size_t direction) const {
    Span own = flat->box[axes[direction]];
    if (is_reversed[direction]) std::ranges::reverse(own.beyond), std::ranges::reverse(own.is_held);
    return own;
  }

  // Whether one box can stand for both.
  [[nodiscard]] bool has_sides_like(const Turned& other) const {
    constexpr double most_ratio = 1.5;
    const auto is_alike = [&](std::size_t direction) {
      const Span a = span(direction), b = other.span(direction);
      return a.length < most_ratio * b.length && b.length < most_ratio * a.length &&
             a.is_held == b.is_held && (a.beyond[0] > 0) == (b.beyond[0] > 0) &&
             (a.beyond[1] > 0) == (b.beyond[1] > 0);
    };
    return is_alike(1) && is_alike(2);
  }
};

class Stacker {
 public:
  explicit Stacker(std::span<const Flat> all) : all_(all), is_taken_(all.size()) {}

  // The layers that join a seed, or none if it is in an earlier stack.
  std::deque<Turned> grow(const Flat& flat) {
    if (!take(flat)) return {};
    const Turned seed{&flat, {flat.thin, (flat.thin + 1) % 3, (flat.thin + 2) % 3}};
    std::deque layers{seed};
    for (const bool is_up : {false, true}) {
      for (auto next = beyond(seed, is_up); next && next->has_sides_like(seed) && take(*next->flat);
           next = beyond(*next, is_up))
        layers.insert(is_up ? layers.end() : layers.begin(), *next);
    }
    return layers;
  }

 private:
  bool take(const Flat& flat) {
    return std::exchange(is_taken_[static_cast<std::size_t>(&flat - all_.data())], 1) == 0;
  }

  // The neighbour, if it is flat in the same direction.
  [[nodiscard]] std::optional<Turned> beyond(const Turned& layer, bool is_up) const {
    const Crossing& crossing = layer.flat->crossings[is_up != layer.is_reversed[0] ? 1 : 0];
    const auto found = std::ranges::lower_bound(all_, crossing.number, {}, &Flat::number);
    if (found == all_.end() || found->number != crossing.number) return std::nullopt;
    Turned next{&*found, {}};
    for (std::size_t d = 0; d < 3; ++d) {
      next.axes[d] = crossing.axes[layer.axes[d]];
      next.is_reversed[d] = layer.is_reversed[d] != crossing.is_reversed[layer.axes[d]];
    }
    return next.axes[0] == found->thin ? std::optional(next) : std::nullopt;
  }

  std::span<const Flat> all_;
  std::vector<char> is_taken_;
};

// A stack that closes on itself is cut open, with free ends. Held ones would hide the errors that
// are constant across the layers.
Stack stack_of(const std::deque<Turned>& layers) {
  const Turned& last = layers.back();
  const bool is_ring =
      last.flat->crossings[last.is_reversed[0] ? 0 : 1].number == layers.front().flat->number;
  Stack stack;
  const double share = 1 / static_cast<double>(layers.size());
  for (const Turned& layer : layers) {
    Span through = layer.span(0);
    const std::array is_joined{&layer != &layers.front(), &layer != &layers.back()};
    for (std::size_t end = 0; end < 2; ++end) {
      if (is_joined[end] || is_ring) through.beyond[end] = 0, through.is_held[end] = is_joined[end];
    }
    stack.members.push_back(
        {layer.flat->rank, layer.flat->element, layer.axes, layer.is_reversed, through});
    for (std::size_t d = 1; Span & mean : stack.sides) {
      const Span own = layer.span(d++);
      mean.length += share * own.length;
      for (std::size_t end = 0; end < 2; ++end) mean.beyond[end] += share * own.beyond[end];
      mean.is_held = own.is_held;
    }
  }
  return stack;
}

}  // namespace

std::vector<ElementBox> boxes_of(const Nodes& nodes, const FaceMask& mask, double unit) {
  const HexTopology& topology = nodes.topology();
  std::vector<Point> lengths;  // of the ghosts too
  lengths.reserve(topology.mesh().elements.size());
  for (int element = 0; element < std::ssize(topology.mesh().elements); ++element)
    lengths.push_back(box_lengths(nodes, element, unit));
  std::vector<ElementBox> boxes(static_cast<std::size_t>(nodes.elements()));
  for (int element = 0; ElementBox & box : boxes) {
    for (std::size_t face = 0; face < 6; ++face) {
      Span& span = box[face / 2];
      span.length = lengths[static_cast<std::size_t>(element)][face / 2];
      if (topology.element(element).faces[face] != HexElement::inner_face) {
        span.is_held[face % 2] = mask.covers_face(element, face);
        continue;
      }
      const HexTopology::Neighbour other = topology.neighbour(element, face);
      const bool is_ring =
          topology.element(other.element).number == topology.element(element).number &&
          least_aspect * span.length < std::ranges::max(lengths[static_cast<std::size_t>(element)]);
      if (is_ring) continue;  // of one flat element: see stack_of()
      span.beyond[face % 2] = lengths[static_cast<std::size_t>(other.element)][other.face / 2];
    }
    ++element;
  }
  return boxes;
}

std::vector<Stack> find_stacks(const Nodes& nodes, std::span<const ElementBox> boxes,
                               const Communicator& world) {
  const std::vector<Flat> all = all_flat_elements(nodes.topology(), boxes, world);
  Stacker stacker(all);
  std::vector<Stack> stacks;
  const auto is_own = [&](const Turned& layer) { return layer.flat->rank == world.rank(); };
  for (const Flat& flat : all) {
    const std::deque<Turned> layers = stacker.grow(flat);
    if (layers.size() > 1 && std::ranges::any_of(layers, is_own))
      stacks.push_back(stack_of(layers));
  }
  return stacks;
}

}  // namespace tercet::bdf
