#include "apps/vms/passes/stepper.h"

#include <numeric>

#include "apps/vms/setup/records.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/vms_nodes.h"
#include "modules/vms_plain.h"

namespace tercet::vms {
namespace {

// From partials to the values that they hold.
std::vector<HaloLink> value_links(std::vector<HaloLink> links, MemberLayout layout) {
  for (HaloLink& link : links) {
    for (std::vector<Index>* list : {&link.send, &link.receive}) {
      std::vector<Index> values;
      for (const Index partial : *list) {
        for (Index k = 0; k < Index{SUM_VALUES} * layout.width; ++k)
          values.push_back(partial * layout.partial_size + k);
      }
      *list = std::move(values);
    }
  }
  return links;
}

}  // namespace

// The blocks on the edge of this rank's part go first, so that the others overlap the exchange.
void Stepper::sum_over_blocks(const std::function<void(const Buffer<BlockWork>&, Teams)>& run) {
  const Index block_count = lists_.shared_blocks.size() + lists_.inner_blocks.size();
  const auto run_on = [&](const Buffer<BlockWork>& list) {
    const auto count = static_cast<double>(list.size());
    run(list, {.count = list.size(),
               .size = BLOCK_ELEMENTS,
               .scratch = lists_.scratch,
               .points = static_cast<Index>(count * elements_per_block_) * layout_.width,
               .array_share = count / static_cast<double>(std::max<Index>(block_count, 1))});
  };
  run_on(lists_.shared_blocks);
  halo_->start({&partials_, 1});
  run_on(lists_.inner_blocks);
  halo_->finish({&partials_, 1});
}

Stepper::Stepper(const TetPart& part, const BoundaryTerms& terms, Device& device,
                 const Communicator& world)
    : device_(device),
      node_count_(std::ssize(part.positions)),
      layout_{node_count_, SUM_SIZE, NODE_SIZE, 1},
      elements_per_block_(static_cast<double>(part.partial_corners.size()) / 4 /
                          static_cast<double>(std::max<std::size_t>(part.block_count(), 1))),
      lists_(part, device, Schedule::plain),
      first_partial_(device, part.node_partials.first),
      node_partials_(device, part.node_partials.items),
      partials_(device, part.partial_count * SUM_SIZE),
      first_term_(device, terms.faces.first),
      term_faces_(device, terms.faces.items),
      fluids_(device, fluid_values_),
      arrays_{.nodes = {device, node_count_ * NODE_SIZE},
              .state = {device, node_count_ * STATE_SIZE}},
      reducer_(device, world),
      masses_(part.node_count()),
      node_bounds_(part.node_count()) {
  connect(part, world);
  find_masses(part, world);
}

void Stepper::connect(const TetPart& part, const Communicator& world) {
  halo_ = std::make_unique<HaloExchange>(device_, world, value_links(part.links, layout_), 1);
}

void Stepper::allocate_for_steps(const TetPart& part, const BoundaryTerms& terms,
                                 std::size_t face_count) {
  const Index width = layout_.width, items = node_count_ * width;
  arrays_.subscales = {device_,
                       (std::ssize(part.corners) / 4 + FETCH_ELEMENTS) * SUBSCALE_SIZE * width};
  arrays_.faces = {device_, static_cast<Index>(face_count) * FACE_SIZE * width};
  arrays_.term_vectors = {device_, std::ssize(terms.vectors) * width};
  // The work at a node is a chain of loads that wait for each other, so a GPU gets a lane for each
  // node and member, to overlap the waits.
  constexpr int lanes = 256;
  const DeviceShape& shape = device_.shape();
  node_teams_ = {
      .count = shape.many_lanes ? divide_up(items, lanes) : std::min<Index>(items, shape.units),
      .size = lanes,
      .points = items,
      .array_share = 1};
  team_speeds_ = {device_, node_teams_.count};
}

void Stepper::find_masses(const TetPart& part, const Communicator& world) {
  std::vector<double> nodes(NODE_SIZE * part.node_count());
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    set_point(nodes, NODE_SIZE * node + NODE_PLACE, part.positions[node]);
  }
  arrays_.nodes.write(nodes);
  sum_over_blocks([&](const Buffer<BlockWork>& blocks, Teams teams) {
    launch<element_geometry>(device_, teams, plain_lists(blocks), arrays_.nodes, partials_);
  });

  const std::vector<double> readings = read_all();
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    const Point sums = point_at(readings, READING_SIZE * node + READING_RESIDUAL);
    masses_[node] = sums[0];
    nodes[NODE_SIZE * node + NODE_INVERSE_MASS] = 1 / sums[0];
    node_bounds_[node] = sums[1] / sums[0];
    eigenvalue_bound_ = std::max(eigenvalue_bound_, node_bounds_[node]);
  }
  eigenvalue_bound_ = world.max(eigenvalue_bound_);
  arrays_.nodes.write(nodes);
}

PlainListsOf<double> Stepper::plain_lists(const Buffer<BlockWork>& blocks) const {
  return {.blocks = blocks,
          .corners = lists_.corners,
          .first_corner = lists_.first_corner,
          .partial_corners = lists_.partial_corners};
}

NodeSumsOf<double> Stepper::sums() const {
  return {
      .layout = layout_, .first = first_partial_, .places = node_partials_, .partials = partials_};
}

BoundaryArraysOf<double> Stepper::boundary() const {
  return {.first_term = first_term_,
          .term_faces = term_faces_,
          .vectors = arrays_.term_vectors,
          .faces = arrays_.faces,
          .vector_values = arrays_.term_vectors.size() / layout_.width,
          .face_values = arrays_.faces.size() / layout_.width};
}

void Stepper::set_force(int member, std::span<const double> minus_force) {
  if (arrays_.minus_force.size() == 0) arrays_.minus_force = {device_, arrays_.state.size()};
  write(arrays_.minus_force, member, minus_force);
}

void Stepper::set_fluid_value(int kind, int member, double value) {
  fluid_values_.at(static_cast<std::size_t>(Index{kind} * BATCH_WIDTH + member)) = value;
  fluids_.write(fluid_values_);
}

void Stepper::set_fluid(int member, double viscosity, double sound_speed) {
  set_fluid_value(FLUID_VISCOSITY, member, viscosity);
  set_fluid_value(FLUID_SOUND_SPEED_SQUARED, member, sound_speed * sound_speed);
}

void Stepper::set_speed_limit(int member, double limit) {
  set_fluid_value(FLUID_SPEED_SCALE, member, 1 / (limit * limit));
}

void Stepper::node_pass(double dt) {
  launch_node_step(dt);
  reducer_.start_max(team_speeds_);
}

std::vector<double> Stepper::state(int member) const {
  std::vector<double> values(static_cast<std::size_t>(node_count_ * STATE_SIZE));
  arrays_.state.read(values, member * node_count_ * STATE_SIZE);
  return values;
}

std::vector<double> Stepper::read(std::span<const int> nodes, int member) const {
  const Buffer<int> list(device_, nodes);
  Buffer<double> readings(device_, list.size() * READING_SIZE);
  launch<read_nodes>(device_, teams_sharing(device_, list.size()), list.size(), list, sums(),
                     Index{member}, arrays_.state, readings);
  return readings.to_vector();
}

std::vector<double> Stepper::read_all() const {
  std::vector<int> all(static_cast<std::size_t>(node_count_));
  std::iota(all.begin(), all.end(), 0);
  return read(all);
}

void Stepper::restore_sums(const TetPart& part, std::span<const double> sums) {
  std::vector<double> partials(static_cast<std::size_t>(partials_.size()));
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    std::ranges::copy(sums.subspan(SUM_SIZE * node, SUM_SIZE),
                      partials.begin() + Index{SUM_SIZE} * part.node_partials[node].front());
  }
  partials_.write(partials);
}

}  // namespace tercet::vms
