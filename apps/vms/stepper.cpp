#include "apps/vms/stepper.h"

#include <numeric>

#include "apps/vms/records.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/vms_batch_elements.h"
#include "modules/vms_batch_nodes.h"
#include "modules/vms_elements.h"
#include "modules/vms_nodes.h"
#include "modules/vms_openings.h"

namespace tercet::vms {
namespace {

Index partial_size(int width) { return width > 1 ? Index{BATCH_ITEM} : Index{SUM_SIZE}; }

// From partials to the values that they hold.
std::vector<HaloLink> value_links(std::vector<HaloLink> links, int width) {
  for (HaloLink& link : links) {
    for (std::vector<Index>* list : {&link.send, &link.receive}) {
      std::vector<Index> values;
      for (const Index partial : *list) {
        for (Index k = 0; k < SUM_VALUES * width; ++k)
          values.push_back(partial * partial_size(width) + k);
      }
      *list = std::move(values);
    }
  }
  return links;
}

std::vector<double> places_of(const TetPart& part) {
  std::vector<double> places(4 * part.node_count());
  for (std::size_t node = 0; node < part.node_count(); ++node)
    set_point(places, 4 * node, part.positions[node]);
  return places;
}

// An item is a chain of dependent loads, so a GPU gets a lane for each.
Teams teams_over(const Device& device, Index items, int lanes) {
  if (!device.shape().many_lanes) return {.count = std::min<Index>(items, device.shape().units)};
  return {.count = divide_up(items, lanes), .size = lanes};
}

}  // namespace

// The blocks on the edge of this rank's part go first, so that the others overlap the exchange.
template <class Run>
void Stepper::sum_over_blocks(const Run& run) {
  const Index block_count = lists_.shared_blocks.size() + lists_.inner_blocks.size();
  const auto run_on = [&](const Buffer<BlockWork>& list) {
    const auto count = static_cast<double>(list.size());
    run(list, static_cast<Index>(count * elements_per_block_) * width_,
        count / static_cast<double>(std::max<Index>(block_count, 1)));
  };
  run_on(lists_.shared_blocks);
  halo_->start({&partials_, 1});
  run_on(lists_.inner_blocks);
  halo_->finish({&partials_, 1});
}

template <auto Kernel, class... Extra>
void Stepper::sum_over_elements(Extra&&... extra) {
  sum_over_blocks([&](const Buffer<BlockWork>& list, Index points, double share) {
    const Teams teams{.count = list.size(),
                      .size = BLOCK_ELEMENTS,
                      .scratch = lists_.scratch,
                      .points = points,
                      .array_share = share};
    launch<Kernel>(device_, teams, list, lists_.corners, lists_.corner_slots, lists_.orders,
                   arrays_.nodes, partials_, extra...);
  });
}

Stepper::Stepper(const TetPart& part, const BoundaryTerms& terms, std::size_t face_count,
                 Device& device, const Communicator& world, Use use)
    : device_(device),
      node_count_(std::ssize(part.positions)),
      elements_per_block_(static_cast<double>(part.partial_corners.size()) / 4 /
                          static_cast<double>(std::max<std::size_t>(part.block_count(), 1))),
      lists_(part, device, false),
      first_partial_(device, part.node_partials.first),
      node_partials_(device, part.node_partials.items),
      partials_(device, part.partial_count * SUM_SIZE),
      first_term_(device, terms.faces.first),
      term_faces_(device, terms.faces.items),
      fluids_(device, fluid_values_),
      arrays_{.nodes = {device, node_count_ * NODE_SIZE},
              .state = {device, node_count_ * STATE_SIZE}},
      halo_(std::make_unique<HaloExchange>(device, world, value_links(part.links, 1), 1)),
      reducer_(device, world),
      masses_(part.node_count()),
      node_bounds_(part.node_count()) {
  find_masses(part, world);
  if (use == Use::geometry) return;
  const Index elements = Index{part.blocks.back().first_group} * GROUP_ELEMENTS + FETCH_ELEMENTS;
  if (use == Use::batch) {
    width_ = BATCH_WIDTH;
    if (device.shape().many_lanes) {
      geometry_ = {device, places_of(part)};
    } else {
      geometry_ = {device, elements * SHAPE_SIZE};
      launch<store_shapes>(device, teams_sharing(device, elements), lists_.corners.size() / 4,
                           lists_.corners, arrays_.nodes, geometry_);
      device.synchronize();
    }
    lists_ = {part, device, true};
    partials_ = {device, (part.partial_count + BLOCK_ELEMENTS) * BATCH_ITEM};
    halo_ = std::make_unique<HaloExchange>(device, world, value_links(part.links, width_), 1);
    arrays_.flows = {device, node_count_ * BATCH_ITEM};
    arrays_.state = {device, node_count_ * STATE_SIZE * width_};
  }
  arrays_.subscales = {device, elements * SUBSCALE_SIZE * width_};
  arrays_.faces = {device, static_cast<Index>(face_count) * FACE_SIZE * width_};
  arrays_.term_vectors = {device, std::ssize(terms.vectors) * width_};
  node_teams_ = teams_over(device, node_count_ * width_, 256);
  node_teams_.points = node_count_ * width_;
  node_teams_.array_share = 1;
  team_speeds_ = {device, node_teams_.count};
}

void Stepper::find_masses(const TetPart& part, const Communicator& world) {
  std::vector<double> nodes(NODE_SIZE * part.node_count());
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    set_point(nodes, NODE_SIZE * node + NODE_PLACE, part.positions[node]);
  }
  arrays_.nodes.write(nodes);
  sum_over_elements<element_geometry>(lists_.partial_nodes);

  const std::vector<double> samples = sample_all();
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    const Point sums = point_at(samples, SAMPLE_SIZE * node + SAMPLE_RESIDUAL);
    masses_[node] = sums[0];
    nodes[NODE_SIZE * node + NODE_INVERSE_MASS] = 1 / sums[0];
    node_bounds_[node] = sums[1] / sums[0];
    eigenvalue_bound_ = std::max(eigenvalue_bound_, node_bounds_[node]);
  }
  eigenvalue_bound_ = world.max(eigenvalue_bound_);
  arrays_.nodes.write(nodes);
}

LaneLayout Stepper::layout() const {
  return {node_count_, partial_size(width_), width_ > 1 ? Index{BATCH_ITEM} : Index{NODE_SIZE},
          width_};
}

void Stepper::find_unloaded_flows(const Buffer<int>& items, const Buffer<double>& normals,
                                  double dt, Buffer<double>& flow_terms) const {
  const Index count = normals.size() / 4;
  launch_on_sums<unloaded_flows>(count, count, items, normals, dt, first_term_, term_faces_,
                                 arrays_.term_vectors, arrays_.faces, arrays_.faces.size() / width_,
                                 arrays_.state, arrays_.nodes,
                                 width_ > 1 ? arrays_.flows : arrays_.nodes, flow_terms);
}

void Stepper::set_force(int lane, std::span<const double> minus_force) {
  if (arrays_.minus_force.size() == 0) arrays_.minus_force = {device_, arrays_.state.size()};
  write(arrays_.minus_force, lane, minus_force);
}

void Stepper::set_fluid_value(int kind, int lane, double value) {
  fluid_values_.at(static_cast<std::size_t>(Index{kind} * BATCH_WIDTH + lane)) = value;
  fluids_.write(fluid_values_);
}

void Stepper::set_fluid(int lane, double viscosity, double sound_speed) {
  set_fluid_value(FLUID_VISCOSITY, lane, viscosity);
  set_fluid_value(FLUID_SOUND_SPEED_SQUARED, lane, sound_speed * sound_speed);
}

void Stepper::set_speed_limit(int lane, double limit) {
  set_fluid_value(FLUID_SPEED_SCALE, lane, 1 / (limit * limit));
}

void Stepper::element_pass(double dt) {
  const Index forced_nodes = arrays_.minus_force.size() > 0 ? node_count_ : 0;
  if (width_ == 1) {
    const int lead = device_.shape().units * (ELEMENT_LANES / BLOCK_ELEMENTS);
    sum_over_elements<element_step>(dt, fluids_, forced_nodes, arrays_.minus_force,
                                    lists_.partial_nodes, lead, arrays_.subscales);
    return;
  }
  sum_over_blocks([&](const Buffer<BlockWork>& list, Index points, double share) {
    Teams teams = teams_over(device_, list.size() * PLAN_LANES, PLAN_LANES);
    teams.scratch = lists_.scratch;
    teams.points = points;
    teams.array_share = share;
    launch<batch_element_step>(device_, teams, list.size(), list, lists_.corners, lists_.orders,
                               lists_.corner_slots, lists_.partial_nodes, geometry_, arrays_.flows,
                               dt, fluids_, forced_nodes, arrays_.minus_force, arrays_.subscales,
                               partials_);
  });
}

void Stepper::node_pass(double dt) {
  if (width_ == 1) {
    launch<node_step>(device_, node_teams_, node_count_, dt, first_partial_, node_partials_,
                      partials_, first_term_, term_faces_, arrays_.term_vectors, arrays_.faces,
                      fluids_, arrays_.state, arrays_.nodes, team_speeds_);
  } else {
    launch<batch_node_step>(device_, node_teams_, node_count_, dt, first_partial_, node_partials_,
                            partials_, first_term_, term_faces_, arrays_.term_vectors,
                            arrays_.faces.size() / width_, arrays_.faces, fluids_, arrays_.nodes,
                            arrays_.state, arrays_.flows, team_speeds_);
  }
  reducer_.start_max(team_speeds_);
}

std::vector<double> Stepper::state(int lane) const {
  std::vector<double> values(static_cast<std::size_t>(node_count_ * STATE_SIZE));
  arrays_.state.read(values, lane * node_count_ * STATE_SIZE);
  return values;
}

std::vector<double> Stepper::sample(std::span<const int> nodes, int lane) const {
  const Buffer<int> list(device_, nodes);
  Buffer<double> samples(device_, list.size() * SAMPLE_SIZE);
  launch<sample_nodes>(device_, teams_sharing(device_, list.size()), list.size(), list,
                       first_partial_, node_partials_, partials_, partial_size(width_), width_,
                       lane, lane * node_count_, arrays_.state, samples);
  return samples.to_vector();
}

std::vector<double> Stepper::sample_all() const {
  std::vector<int> all(static_cast<std::size_t>(node_count_));
  std::iota(all.begin(), all.end(), 0);
  return sample(all);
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
