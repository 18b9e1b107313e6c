#include "apps/bdf/sem/space.h"

#include <fmt/format.h>

#include "apps/bdf/flow/updates.h"

namespace tercet::bdf {
namespace {

Layout layout_of(Index elements, int points, int width) {
  const Index stride = padded_stride(round_up(elements, width) * points);
  return {.stride = stride, .elements = static_cast<int>(elements), .points = points, .slab = 1};
}

}  // namespace

Space::Space(Device& device, const Communicator& world, const HexBoxShape& shape)
    : device_(device),
      world_(world),
      basis_(shape.degree),
      box_(shape, basis_.nodes),
      split_{shape.element_count(), world.size()},
      first_element_(split_.first(world.rank())),
      width_(device.shape().pack_width),
      layout_(layout_of(split_.size(world.rank()), shape.element_points(), width_)),
      gather_scatter_(device, world, shared_nodes(), layout_.stride),
      reducer_(device, world),
      maxima_(device, layout_.elements) {}

SharedNodes Space::shared_nodes() const {
  SharedNodes nodes(world_.rank());
  std::vector<ElementPoint> copies;
  std::vector<NodeCopy> node;
  const auto is_mine = [&](ElementPoint at) {
    return at.element >= first_element_ && at.element < end_element();
  };
  for_each_point([&](ElementPoint at) {
    box_.find_copies(at, copies);
    if (copies.size() == 1 || *std::ranges::find_if(copies, is_mine) != at) return;
    node.clear();
    for (const ElementPoint copy : copies) {
      node.push_back({split_.owner(copy.element), copy.element * layout_.points + copy.point,
                      is_mine(copy) ? address(copy) : 0});
    }
    nodes.add(node);
  });
  return nodes;
}

Teams Space::batches(double array_share) const {
  const Index count = divide_up(layout_.elements, width_);
  const Index points = count * width_ * layout_.points;
  return {.count = count,
          .points = points,
          .array_share =
              array_share * static_cast<double>(points) / static_cast<double>(layout_.stride)};
}

std::vector<double> Space::download(const Field& field, int component) const {
  std::vector<double> stored(static_cast<std::size_t>(layout_.stride));
  field.read(stored, component * layout_.stride);
  std::vector<double> values;
  values.reserve(stored.size());
  for_each_point(
      [&](ElementPoint at) { values.push_back(stored[static_cast<std::size_t>(address(at))]); });
  return values;
}

void Space::upload(std::span<const double> values, Field& field, int component) const {
  std::vector<double> stored(static_cast<std::size_t>(layout_.stride));
  std::size_t next = 0;
  for_each_point(
      [&](ElementPoint at) { stored[static_cast<std::size_t>(address(at))] = values[next++]; });
  field.write(stored, component * layout_.stride);
}

void Space::sample(const FieldFormula& formulas, double time, Field& field) const {
  world_.together([&] {
    std::vector<double> values;
    int component = 0;
    for (const Formula& formula : formulas) {
      values.clear();
      for_each_point(
          [&](ElementPoint at) { values.push_back(formula(box_.node_position(at), time)); });
      upload(values, field, component++);
    }
  });
}

Buffer<double>& Space::element_sums(int parts) {
  return sums_.try_emplace(parts, device_, Index{parts} * layout_.elements).first->second;
}

void require_addressable(const HexBoxShape& shape, int ranks, const std::string& origin) {
  constexpr Index most_points = 2'000'000'000;
  if (divide_up(shape.element_count(), ranks) * shape.element_points() <= most_points) return;
  throw InputError(
      fmt::format("{} gives a rank more than {} points: use more ranks", origin, most_points));
}

}  // namespace tercet::bdf
