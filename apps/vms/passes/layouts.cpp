// The two kinds of stepper: a single run, whose Packs hold elements, and a batch, whose Packs hold
// its members.
#include "apps/vms/passes/stepper.h"
#include "apps/vms/setup/records.h"
#include "modules/vms_batch_elements.h"
#include "modules/vms_batch_nodes.h"
#include "modules/vms_elements.h"
#include "modules/vms_nodes.h"

namespace tercet::vms {
namespace {

class SingleStepper final : public Stepper {
 public:
  SingleStepper(const TetPart& part, const BoundaryTerms& terms, std::size_t face_count,
                Device& device, const Communicator& world, bool will_step)
      : Stepper(part, terms, device, world) {
    if (will_step) allocate_for_steps(part, terms, face_count);
  }

  void element_pass(double dt) override {
    const int lead = device_.shape().units * (ELEMENT_LANES / BLOCK_ELEMENTS);
    sum_over_blocks([&](const Buffer<BlockWork>& list, Teams teams) {
      launch<element_step>(device_, teams, list, lists_.corners, lists_.corner_slots, lists_.orders,
                           arrays_.nodes, partials_, dt, fluids_, forced_nodes(),
                           arrays_.minus_force, lists_.partial_nodes, lead, arrays_.subscales);
    });
  }

 private:
  [[nodiscard]] const Buffer<double>& flows() const override { return arrays_.nodes; }

  void launch_node_step(double dt) override {
    launch<node_step>(device_, node_teams_, node_count_, dt, first_partial_, node_partials_,
                      partials_, first_term_, term_faces_, arrays_.term_vectors, arrays_.faces,
                      fluids_, arrays_.state, arrays_.nodes, team_speeds_);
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
      const Buffer<int> corners(device, part.corners);
      const Index elements = corners.size() / 4;
      geometry_ = {device, (elements + FETCH_ELEMENTS) * SHAPE_SIZE};
      launch<store_shapes>(device, teams_sharing(device, elements), elements, corners,
                           arrays_.nodes, geometry_);
      device.synchronize();
    }
    layout_ = {node_count_, BATCH_ITEM, BATCH_ITEM, BATCH_WIDTH};
    lists_ = {part, device, true};
    partials_ = {device, (part.partial_count + BLOCK_ELEMENTS) * BATCH_ITEM};
    flows_ = {device, node_count_ * BATCH_ITEM};
    arrays_.state = {device, node_count_ * STATE_SIZE * BATCH_WIDTH};
    connect(part, world);
    allocate_for_steps(part, terms, face_count);
  }

  void element_pass(double dt) override {
    sum_over_blocks([&](const Buffer<BlockWork>& list, Teams teams) {
      const DeviceShape& shape = device_.shape();
      teams.size = PLAN_LANES;
      if (!shape.many_lanes) teams.count = std::min<Index>(list.size() * BATCH_WIDTH, shape.units);
      launch<batch_element_step>(device_, teams, list.size(), list, lists_.corners, lists_.orders,
                                 lists_.corner_slots, lists_.partial_nodes, geometry_, flows_, dt,
                                 fluids_, forced_nodes(), arrays_.minus_force, arrays_.subscales,
                                 partials_);
    });
  }

 private:
  [[nodiscard]] const Buffer<double>& flows() const override { return flows_; }

  void launch_node_step(double dt) override {
    launch<batch_node_step>(device_, node_teams_, node_count_, dt, first_partial_, node_partials_,
                            partials_, first_term_, term_faces_, arrays_.term_vectors,
                            arrays_.faces.size() / BATCH_WIDTH, arrays_.faces, fluids_,
                            arrays_.nodes, arrays_.state, flows_, team_speeds_);
  }

  Buffer<double> geometry_;  // see batch_element_step
  Buffer<double> flows_;     // in place of those among the nodes' records
};

}  // namespace

std::unique_ptr<Stepper> make_stepper(const TetPart& part, const BoundaryTerms& terms,
                                      std::size_t face_count, Device& device,
                                      const Communicator& world, Stepper::Use use) {
  if (use == Stepper::Use::batch)
    return std::make_unique<BatchStepper>(part, terms, face_count, device, world);
  return std::make_unique<SingleStepper>(part, terms, face_count, device, world,
                                         use == Stepper::Use::single);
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
