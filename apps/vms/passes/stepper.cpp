#include "apps/vms/passes/stepper.h"

#include <numeric>

#include "apps/vms/passes/fan_lists.h"
#include "apps/vms/setup/records.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "common/reduce/reducer.h"
#include "modules/vms_elements_members.h"
#include "modules/vms_elements_packs.h"
#include "modules/vms_nodes.h"
#include "modules/vms_openings_module.h"
#include "modules/vms_plain.h"

namespace tercet::vms {
namespace {

// The work at a node is a chain of loads that wait for each other, so a GPU gets a lane for each
// node, to overlap the waits.
Teams teams_for_nodes(const DeviceShape& shape, Index nodes, int members) {
  constexpr int lanes = 256;
  return {.count = shape.many_lanes ? divide_up(nodes, lanes) : std::min<Index>(nodes, shape.units),
          .size = lanes,
          .points = nodes * members,
          .array_share = 1};
}

// From partials to the values that all members hold in them.
std::vector<HaloLink> links_of_values(const TetPart& part, Index members) {
  std::vector<HaloLink> links = part.links;
  for (HaloLink& link : links) {
    for (std::vector<Index>* list : {&link.send, &link.receive}) {
      std::vector<Index> values;
      for (Index member = 0; member < members; ++member) {
        for (const Index partial : *list) {
          for (Index k = 0; k < SUM_VALUES; ++k)
            values.push_back((member * part.partial_count + partial) * SUM_SIZE + k);
        }
      }
      *list = std::move(values);
    }
  }
  return links;
}

template <class To, class Values>
std::vector<To> converted(const Values& values) {
  return {values.begin(), values.end()};
}

template <class Real>
class StepperOf final : public Stepper {
 public:
  StepperOf(const TetPart& its_part, const BoundaryTerms& terms, const Config& config,
            int member_count, Device& device, const Communicator& world)
      : Stepper(its_part, terms, config, member_count, device, world),
        device_(device),
        nodes_(std::ssize(part.positions)),
        lists_(part, device, config, members),
        first_partial_(device, part.node_partials.first),
        node_partials_(device, part.node_partials.items),
        first_term_(device, terms.faces.first),
        term_faces_(device, terms.faces.items),
        fluid_values_(static_cast<std::size_t>(members) * FLUID_SIZE),
        fluids_(device, fluid_values_),
        places_(device, places_of(world)),
        flows_(device, members * nodes_ * FLOW_SIZE + ROW_OVERHANG),
        subscales_(device, (divide_up(members, lists_.team_members) * lists_.tile_rows.back() +
                            FETCH_ROWS) *
                               lists_.row_size),
        partials_(device, members * part.partial_count * SUM_SIZE),
        node_teams_(teams_for_nodes(device.shape(), nodes_, members)),
        team_speeds_(device, node_teams_.count),
        halo_(device, world, links_of_values(part, members), 1),
        reducer_(device, world) {}

  void set_force(int member, std::span<const double> records) override {
    if (forces_.size() == 0) forces_ = {device_, states.size() + ROW_OVERHANG};
    forces_.write(converted<Real>(records), member * std::ssize(records));
  }

  void set_fluid(int member, double viscosity, double sound_speed) override {
    set_fluid_value(member, FLUID_VISCOSITY, viscosity);
    set_fluid_value(member, FLUID_SOUND_SPEED_SQUARED, sound_speed * sound_speed);
  }

  void set_speed_limit(int member, double limit) override {
    set_fluid_value(member, FLUID_SPEED_SCALE, 1 / (limit * limit));
  }

  // The tiles on the edge of this rank's part go first, so that the others overlap the exchange.
  void element_pass(double dt) override {
    step_tiles(lists_.shared, dt);
    halo_.start({&partials_, 1});
    step_tiles(lists_.inner, dt);
    halo_.finish({&partials_, 1});
  }

  void node_pass(double dt) override {
    launch<node_step, Real>(device_, node_teams_, members, dt, sums(), boundary(), states, flows_,
                            team_speeds_);
    reducer_.start_max(team_speeds_);
  }

  [[nodiscard]] bool is_over_limit() override { return reducer_.finish_max() > 1; }

  void find_unloaded_flows(FlowList& list, double dt) const override {
    const FlowItemsOf<Real> items{.count = list.normals.size() / 4,
                                  .items = list.items,
                                  .normals = list.normals,
                                  .terms = list.terms};
    launch<unloaded_flows, Real>(device_, teams_sharing(device_, items.count), items, dt, sums(),
                                 boundary(), states, flows_);
  }

  void add_wall_shear(const WallList& list, int member, double weight,
                      Buffer<double>& shears) const override {
    const WallItemsOf<Real> items{.node_count = list.node_count,
                                  .count = list.nodes.size(),
                                  .nodes = list.nodes,
                                  .normals = list.normals,
                                  .second_normals = list.second_normals};
    launch<vms::add_wall_shear, Real>(device_, teams_sharing(device_, items.count), sums(), items,
                                      Index{member}, weight, states, shears);
  }

  [[nodiscard]] std::vector<double> read(std::span<const int> nodes, int member) const override {
    const Buffer<int> list(device_, nodes);
    Buffer<double> readings(device_, list.size() * READING_SIZE);
    launch<read_nodes, Real>(device_, teams_sharing(device_, list.size()), list.size(), list,
                             sums(), Index{member}, states, readings);
    return readings.to_vector();
  }

  [[nodiscard]] std::vector<double> flows() const override {
    std::vector<Real> values(FLOW_SIZE * part.node_count());
    flows_.read(values);
    if constexpr (std::is_same_v<Real, double>) return values;
    return converted<double>(values);
  }

  void set_flows(std::span<const double> flows) override { flows_.write(converted<Real>(flows)); }

  [[nodiscard]] std::vector<double> subscales(std::size_t tile) const override {
    std::vector<Real> stored(subscale_count(tile));
    subscales_.read(stored, lists_.tile_rows[tile] * lists_.row_size);
    std::vector<double> values;
    for (const int place : lists_.subscale_places(part.tiles[tile]))
      values.push_back(stored[static_cast<std::size_t>(place)]);
    return values;
  }

  void set_subscales(std::size_t tile, std::span<const double> values) override {
    std::vector<Real> stored(subscale_count(tile));
    for (auto value = values.begin(); const int place : lists_.subscale_places(part.tiles[tile]))
      stored[static_cast<std::size_t>(place)] = static_cast<Real>(*value++);
    subscales_.write(stored, lists_.tile_rows[tile] * lists_.row_size);
  }

  // Undoes totals_at(). N takes what B' loses by rounding.
  void set_residuals(std::span<const double> residuals) override {
    const double acoustic = fluid_values_[FLUID_SOUND_SPEED_SQUARED] * (1.0 / 24);
    std::vector<Real> partials(static_cast<std::size_t>(partials_.size()));
    for (std::size_t node = 0; node < part.node_count(); ++node) {
      Real* const sum = partials.data() + Index{SUM_SIZE} * part.node_partials[node].front();
      for (std::size_t d = 0; d < 3; ++d) {
        const double difference = residuals[4 * node + d] / (1.0 / 120);
        sum[SUM_PROJECTION + d] = static_cast<Real>(difference);
        sum[d] = static_cast<Real>(sum[SUM_PROJECTION + d] - difference);
      }
      sum[3] = static_cast<Real>(residuals[4 * node + 3] / acoustic);
    }
    partials_.write(partials);
  }

 private:
  // Floats measure x from the centre of the mesh, so that a distant origin costs no digits.
  [[nodiscard]] std::vector<Real> places_of(const Communicator& world) const {
    Point origin{};
    if constexpr (std::is_same_v<Real, float>) {
      const Bounds bounds = part.bounds(world);
      origin = 0.5 * (bounds.lower + bounds.upper);
    }
    std::vector<Real> places;
    places.reserve(PLACE_SIZE * part.node_count() + ROW_OVERHANG);
    for (std::size_t node = 0; node < part.node_count(); ++node) {
      for (const double x : part.positions[node] - origin) places.push_back(static_cast<Real>(x));
      places.push_back(static_cast<Real>(1 / masses.lumped[node]));
    }
    places.resize(places.size() + ROW_OVERHANG);
    return places;
  }

  [[nodiscard]] std::size_t subscale_count(std::size_t tile) const {
    return static_cast<std::size_t>((lists_.tile_rows[tile + 1] - lists_.tile_rows[tile]) *
                                    lists_.row_size);
  }

  void set_fluid_value(int member, int kind, double value) {
    fluid_values_.at(static_cast<std::size_t>(Index{member} * FLUID_SIZE + kind)) = value;
    fluids_.write(fluid_values_);
  }

  // Each namespace of kernels has its own FanArraysOf.
  template <template <class> class Set>
  [[nodiscard]] Set<Real> fan_arrays(const FanLists::Tiles& tiles) const {
    return {.nodes = nodes_,
            .partials = part.partial_count,
            .rows = lists_.tile_rows.back(),
            .tiles = tiles.work,
            .first_row = lists_.first_row,
            .fan_nodes = lists_.fan_nodes,
            .places = places_,
            .flows = flows_,
            .forces = forces_,
            .fluids = fluids_};
  }

  [[nodiscard]] RoundsOf<Real> rounds() const {
    return {.groups = lists_.round_fans / lists_.group_fans,
            .starts = lists_.round_starts,
            .targets = lists_.targets,
            .first_corner = lists_.first_corner,
            .corners = lists_.corners};
  }

  void step_tiles(const FanLists::Tiles& tiles, double dt) {
    if (tiles.elements == 0) return;
    const Teams teams{
        .count = tiles.work.size(),
        .size = lists_.round_fans,
        .scratch = divide_up(lists_.scratch * Index{sizeof(Real)}, sizeof(double)),
        .points = tiles.elements,
        .array_share = static_cast<double>(tiles.elements) /
                       static_cast<double>(lists_.shared.elements + lists_.inner.elements)};
    const packs::TileListsOf<Real> lists{lists_.vertices, lists_.partial_nodes};
    switch (lists_.kernel) {
      case ElementKernel::plain:
        return launch<element_step, Real>(device_, teams, fan_arrays<FanArraysOf>(tiles), rounds(),
                                          dt, subscales_, partials_);
      case ElementKernel::packs:
        return launch<packs::element_step, Real>(device_, teams,
                                                 fan_arrays<packs::FanArraysOf>(tiles), lists, dt,
                                                 subscales_, partials_);
      case ElementKernel::members:
        return launch<packs::batch_element_step, Real>(
            device_, teams, fan_arrays<packs::FanArraysOf>(tiles), lists,
            packs::MembersOf<Real>{members, lists_.first_nodes}, dt, subscales_, partials_);
    }
  }

  [[nodiscard]] NodeSumsOf<Real> sums() const {
    return {.nodes = nodes_,
            .partial_count = part.partial_count,
            .first_partial = first_partial_,
            .node_partials = node_partials_,
            .partials = partials_,
            .places = places_,
            .fluids = fluids_};
  }

  [[nodiscard]] BoundaryArraysOf<Real> boundary() const {
    return {.first_term = first_term_,
            .term_faces = term_faces_,
            .vectors = term_vectors,
            .faces = faces,
            .vector_values = term_vectors.size() / members,
            .face_values = faces.size() / members};
  }

  Device& device_;
  Index nodes_;
  FanLists lists_;
  Buffer<int> first_partial_, node_partials_, first_term_, term_faces_;
  std::vector<double> fluid_values_;
  Buffer<double> fluids_;  // the same on the device
  Buffer<Real> places_, flows_, subscales_, partials_, forces_;
  Teams node_teams_;
  Buffer<double> team_speeds_;
  HaloExchangeOf<Real> halo_;
  Reducer reducer_;
};

}  // namespace

Stepper::Stepper(const TetPart& its_part, const BoundaryTerms& terms, const Config& config,
                 int member_count, Device& device, const Communicator& world)
    : part(its_part),
      masses(part, world),
      members(member_count),
      states(device, members * std::ssize(part.positions) * STATE_SIZE),
      faces(device, members * std::ssize(config.problem.faces) * FACE_SIZE),
      term_vectors(device, members * std::ssize(terms.vectors)) {}

std::vector<double> Stepper::state(int member) const {
  std::vector<double> values(STATE_SIZE * part.node_count());
  states.read(values, member * std::ssize(values));
  return values;
}

std::vector<double> Stepper::read_all() const {
  std::vector<int> all(part.node_count());
  std::iota(all.begin(), all.end(), 0);
  return read(all, 0);
}

std::unique_ptr<Stepper> make_stepper(const TetPart& part, const BoundaryTerms& terms,
                                      const Config& config, int members, Device& device,
                                      const Communicator& world) {
  if (config.precision == Precision::in_single)
    return std::make_unique<StepperOf<float>>(part, terms, config, members, device, world);
  return std::make_unique<StepperOf<double>>(part, terms, config, members, device, world);
}

double stepper_bytes_per_element(Precision precision, int members) {
  // For each element.
  constexpr double nodes = 0.18, partials = 0.27, stored = 1.03, fan_vertices = 1.7;
  const double real = precision == Precision::in_single ? sizeof(float) : sizeof(double);
  const auto values = [&](int of_element, int of_partial, int of_node) {
    return stored * of_element + partials * of_partial + nodes * of_node;
  };
  const double own =
      real * values(SUBSCALE_SIZE, SUM_SIZE, FLOW_SIZE) + sizeof(double) * values(0, 0, STATE_SIZE);
  const double lists =
      (sizeof(int) + sizeof(ShortIndex)) * fan_vertices + sizeof(int) * values(0, 2, 2);
  return members * own + real * values(0, 0, PLACE_SIZE) + lists;
}

std::vector<const KernelModule*> modules_of(const Config& config) {
  std::vector modules{module_for(config.precision, vms_nodes_module, vms_nodes_single_module),
                      &vms_openings_module(),
                      module_for(config.precision, vms_plain_module, vms_plain_single_module)};
  if (config.schedule == Schedule::tuned) {
    modules.push_back(module_for(config.precision, packs::vms_elements_packs_module,
                                 packs::vms_elements_packs_single_module));
  }
  return modules;
}

const KernelModule* batch_module_of(const Config& config) {
  return module_for(config.precision, packs::vms_elements_members_module,
                    packs::vms_elements_members_single_module);
}

}  // namespace tercet::vms
