#include "apps/bdf/sem/space.h"

#include <fmt/format.h>

#include "common/base/text.h"

namespace tercet::bdf {
namespace {

Index values_in_double(Precision precision) { return precision == Precision::in_single ? 2 : 1; }

Layout layout_of(const Nodes& nodes, Precision precision, int width, bool is_affine) {
  const Index ratio = values_in_double(precision);
  const Index values = round_up(nodes.elements(), width) * nodes.points();
  return {.stride = ratio * padded_stride(divide_up(values, ratio)),
          .elements = nodes.elements(),
          .points = nodes.points(),
          .slab = 1,
          .is_affine = is_affine ? 1 : 0};
}

}  // namespace

Space::Space(Device& device, const Communicator& world, const Nodes& nodes, Precision precision,
             bool is_affine)
    : device_(device),
      world_(world),
      nodes_(nodes),
      precision_(precision),
      width_(device.shape().pack_width_in(precision)),
      layout_(layout_of(nodes, precision, width_, is_affine)),
      gather_scatter_(make_either<GatherScatter>(precision, device, world, find_shared_nodes(),
                                                 layout_.stride)),
      reducer_(device, world),
      maxima_(device, nodes.elements()) {}

SharedNodes Space::find_shared_nodes() {
  const HexTopology& topology = nodes_.topology();
  SharedNodes shared(world_.rank());
  std::vector<ElementPoint> copies;
  std::vector<NodeCopy> node;
  const auto is_own = [&](ElementPoint at) { return topology.is_own(at); };
  const auto add_node = [&](ElementPoint at) {
    topology.find_copies(at, nodes_.degree(), copies);
    if (copies.front() == at) ++node_count_;
    if (copies.size() == 1 || *std::ranges::find_if(copies, is_own) != at) return;
    node.clear();
    for (const ElementPoint copy : copies) {
      node.push_back({topology.element(copy.element).rank, nodes_.global_index(copy),
                      is_own(copy) ? address(copy) : 0});
    }
    shared.add(node);
  };
  // In the order of addresses, so that the elements of a group use each cache line in turn.
  for (int first = 0; first < layout_.elements; first += width_) {
    for (int point = 0; point < layout_.points; ++point) {
      for (int element = first; element < std::min(first + width_, layout_.elements); ++element)
        add_node({element, point});
    }
  }
  world_.sum({&node_count_, 1});
  return shared;
}

Teams Space::groups(double array_share) const {
  const Index count = divide_up(layout_.elements, width_);
  const Index points = count * width_ * layout_.points;
  return {.count = count,
          .points = points,
          .array_share =
              array_share * static_cast<double>(points) / static_cast<double>(layout_.stride)};
}

Index Space::scratch_of(Index packs) const {
  return divide_up(packs * width_, values_in_double(precision_));
}

Teams Space::groups_with(Index packs, Index items) const {
  constexpr Index most_lanes = 256;
  const DeviceShape& shape = device_.shape();
  Teams teams = groups();
  teams.size = static_cast<int>(std::min(round_up(items, shape.warp), most_lanes));
  teams.scratch = scratch_of(packs);
  world_.together([&] {
    if (teams.scratch <= shape.max_team_scratch) return;
    const auto bytes = [](Index doubles) { return format_bytes(8 * static_cast<double>(doubles)); };
    throw InputError(fmt::format(
        "degree {} needs {} of local memory, and {} has {}: lower mesh.degree, or use {}",
        nodes_.degree(), bytes(teams.scratch), device_.info().name, bytes(shape.max_team_scratch),
        shape.many_lanes ? "--backend cpu" : "--team-size 32, which needs less"));
  });
  return teams;
}

Plan Space::plan(int planes, const std::function<Index(int)>& packs_for) const {
  const DeviceShape& shape = device_.shape();
  // Thick slabs keep many lanes busy, as long as a unit still holds several teams.
  constexpr Index resident_teams = 4;
  const Index budget = std::min(shape.max_team_scratch, shape.scratch_per_unit / resident_teams);
  Layout layout = layout_;
  for (int slabs = planes; shape.many_lanes && slabs >= 1; --slabs) {
    const auto thicker = static_cast<int>(divide_up(planes, slabs));
    if (scratch_of(packs_for(thicker)) <= budget) layout.slab = thicker;
  }
  return {groups_with(packs_for(layout.slab), Index{layout.slab} * planes), layout};
}

Plan Space::plan_gradients(int fields) const {
  const int n = basis().size();
  const Index tall = fields == 3 && BDF_SPILLS_CURL(n, width_) ? 0 : BDF_TALL_PACKS(n);
  return plan(n, [&](int slab) { return fields * (tall + BDF_SLAB_PACKS(n, slab, width_)); });
}

std::vector<double> Space::download(const Field& field, int component) const {
  std::vector<double> stored(static_cast<std::size_t>(layout_.stride));
  field.read(stored, component * layout_.stride);
  std::vector<double> values;
  values.reserve(stored.size());
  nodes_.for_each_point(
      [&](ElementPoint at) { values.push_back(stored[static_cast<std::size_t>(address(at))]); });
  return values;
}

void Space::upload(std::span<const double> values, Field& field, int component) const {
  std::vector<double> stored(static_cast<std::size_t>(layout_.stride));
  std::size_t next = 0;
  nodes_.for_each_point(
      [&](ElementPoint at) { stored[static_cast<std::size_t>(address(at))] = values[next++]; });
  field.write(stored, component * layout_.stride);
}

void Space::sum_copies(Field& field, int components, const Halt& halt) {
  std::visit([&]<class T>(GatherScatter<T>& plan) { plan.sum(field.as<T>(), components, halt); },
             gather_scatter_);
}

void Space::evaluate(const FieldFormula& formulas, double time, Field& field) const {
  world().together([&] {
    std::vector<double> values;
    int component = 0;
    for (const Formula& formula : formulas) {
      values.clear();
      nodes().for_each_point(
          [&](ElementPoint at) { values.push_back(formula(nodes().node_position(at), time)); });
      upload(values, field, component++);
    }
  });
}

Buffer<double>& Space::element_sums(int parts) {
  return sums_.try_emplace(parts, device(), Index{parts} * layout().elements).first->second;
}

}  // namespace tercet::bdf
