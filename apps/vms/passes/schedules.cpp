// A stepper for each schedule, which launches its kernels.
#include "apps/vms/passes/stepper.h"
#include "apps/vms/setup/records.h"
#include "modules/vms_batch_nodes.h"
#include "modules/vms_lanes_batch_elements.h"
#include "modules/vms_lanes_elements.h"
#include "modules/vms_nodes.h"
#include "modules/vms_packs_batch_elements.h"
#include "modules/vms_packs_elements.h"
#include "modules/vms_plain.h"

namespace tercet::vms {
namespace {

using Blocks = const Buffer<BlockWork>&;

class PlainStepper final : public Stepper {
 public:
  PlainStepper(const TetPart& part, const BoundaryTerms& terms,
               std::optional<std::size_t> face_count, Device& device, const Communicator& world)
      : Stepper(part, terms, device, world) {
    if (face_count) allocate_for_steps(part, terms, *face_count);
  }

  void element_pass(double dt) override {
    sum_over_blocks([&](Blocks blocks, Teams teams) {
      launch<plain_elements>(device_, teams, plain_lists(blocks), driving<DrivingOf<double>>(dt),
                             arrays_.nodes, arrays_.subscales, partials_);
    });
  }

 private:
  void launch_node_step(double dt) override {
    launch<plain_nodes>(device_, node_teams_, dt, sums(), boundary(), fluids_, arrays_.state,
                        arrays_.nodes, team_speeds_);
  }
};

packs::SlotListsOf<double> slot_lists(const BlockLists& lists, Blocks blocks) {
  return {
      .blocks = blocks, .corner_slots = lists.corner_slots, .partial_nodes = lists.partial_nodes};
}

lanes::PlanListsOf<double> plan_lists(const BlockLists& lists, Blocks blocks) {
  return {.blocks = blocks, .corners = lists.corners, .orders = lists.orders};
}

class SingleStepper final : public Stepper {
 public:
  SingleStepper(const TetPart& part, const BoundaryTerms& terms, std::size_t face_count,
                Device& device, const Communicator& world)
      : Stepper(part, terms, device, world) {
    lists_ = {part, device, Schedule::single};
    allocate_for_steps(part, terms, face_count);
  }

  void element_pass(double dt) override {
    sum_over_blocks([&](Blocks blocks, Teams teams) {
      if (device_.shape().many_lanes) {
        const int lead = device_.shape().units * (ELEMENT_LANES / BLOCK_ELEMENTS);
        launch<lanes::element_step>(device_, teams, plan_lists(lists_, blocks), lead,
                                    driving<lanes::DrivingOf<double>>(dt), arrays_.nodes,
                                    arrays_.subscales, partials_);
      } else {
        launch<packs::element_step>(device_, teams, slot_lists(lists_, blocks),
                                    driving<packs::DrivingOf<double>>(dt), arrays_.nodes,
                                    arrays_.subscales, partials_);
      }
    });
  }

 private:
  void launch_node_step(double dt) override {
    launch<node_step>(device_, node_teams_, dt, sums(), boundary(), fluids_, arrays_.state,
                      arrays_.nodes, team_speeds_);
  }
};

std::vector<double> places_of(const TetPart& part) {
  std::vector<double> places(4 * part.node_count());
  for (std::size_t node = 0; node < part.node_count(); ++node)
    set_point(places, 4 * node, part.positions[node]);
  return places;
}

class BatchStepper final : public Stepper {
 public:
  BatchStepper(const TetPart& part, const BoundaryTerms& terms, std::size_t face_count,
               Device& device, const Communicator& world)
      : Stepper(part, terms, device, world) {
    if (device.shape().many_lanes) {
      geometry_ = {device, places_of(part)};
    } else {
      const Index elements = lists_.corners.size() / 4;
      geometry_ = {device, (elements + FETCH_ELEMENTS) * SHAPE_SIZE};
      launch<packs::store_shapes>(device, teams_sharing(device, elements), elements, lists_.corners,
                                  arrays_.nodes, geometry_);
      device.synchronize();
    }
    layout_ = {node_count_, BATCH_ITEM, BATCH_ITEM, BATCH_WIDTH};
    lists_ = {part, device, Schedule::batch};
    partials_ = {device, (part.partial_count + BLOCK_ELEMENTS) * BATCH_ITEM};
    flows_ = {device, node_count_ * BATCH_ITEM};
    arrays_.state = {device, node_count_ * STATE_SIZE * BATCH_WIDTH};
    connect(part, world);
    allocate_for_steps(part, terms, face_count);
  }

  void element_pass(double dt) override {
    sum_over_blocks([&](Blocks blocks, Teams teams) {
      if (device_.shape().many_lanes) {
        teams.size = PLAN_LANES;
        launch<lanes::batch_element_step>(
            device_, teams, plan_lists(lists_, blocks), lists_.partial_nodes,
            driving<lanes::DrivingOf<double>>(dt), geometry_, flows_, arrays_.subscales, partials_);
      } else {
        teams.count = std::min<Index>(blocks.size() * BATCH_WIDTH, device_.shape().units);
        launch<packs::batch_element_step>(device_, teams, blocks.size(), slot_lists(lists_, blocks),
                                          driving<packs::DrivingOf<double>>(dt), geometry_, flows_,
                                          arrays_.subscales, partials_);
      }
    });
  }

  [[nodiscard]] const Buffer<double>& flows() const override { return flows_; }

 private:
  void launch_node_step(double dt) override {
    launch<batch_node_step>(device_, node_teams_, dt, sums(), boundary(), fluids_, arrays_.nodes,
                            arrays_.state, flows_, team_speeds_);
  }

  Buffer<double> geometry_;  // the nodes' places for many lanes, and the elements' shapes for one
  Buffer<double> flows_;     // in place of those among the nodes' records
};

}  // namespace

std::unique_ptr<Stepper> make_stepper(const TetPart& part, const BoundaryTerms& terms,
                                      std::optional<std::size_t> face_count, Device& device,
                                      const Communicator& world, Schedule schedule) {
  if (!face_count || schedule == Schedule::plain)
    return std::make_unique<PlainStepper>(part, terms, face_count, device, world);
  if (schedule == Schedule::batch)
    return std::make_unique<BatchStepper>(part, terms, *face_count, device, world);
  return std::make_unique<SingleStepper>(part, terms, *face_count, device, world);
}

std::vector<const KernelModule*> modules_of(Schedule schedule) {
  if (schedule == Schedule::batch)
    return {&packs::vms_packs_batch_elements_module(), &lanes::vms_lanes_batch_elements_module(),
            &vms_batch_nodes_module()};
  std::vector<const KernelModule*> modules{&vms_plain_module(), &vms_nodes_module()};
  if (schedule == Schedule::single)
    modules.insert(modules.end(),
                   {&packs::vms_packs_elements_module(), &lanes::vms_lanes_elements_module()});
  return modules;
}

double stepper_bytes_per_element(bool is_batch) {
  constexpr double nodes = 0.18, partials = 0.47, stored = 1.03;  // for each element
  const auto doubles = [&](int of_element, int of_partial, int of_node) {
    return stored * of_element + partials * of_partial + nodes * of_node;
  };
  const double single = doubles(SUBSCALE_SIZE, SUM_SIZE, NODE_SIZE + STATE_SIZE);
  const double batch = doubles(SUBSCALE_SIZE * BATCH_WIDTH + SHAPE_SIZE, BATCH_ITEM,
                               NODE_SIZE + BATCH_ITEM + STATE_SIZE * BATCH_WIDTH);
  const double lists = 4 * sizeof(ShortIndex) + 2 * (partials + nodes) * sizeof(int);
  return sizeof(double) * (is_batch ? batch : single) + lists;
}

}  // namespace tercet::vms
