#include "apps/vms/solver/outlets.h"

#include <fmt/format.h>

#include "apps/vms/setup/network.h"
#include "common/base/text.h"
#include "common/device/launch.h"
#include "common/reduce/host_sums.h"
#include "modules/vms_openings.h"

namespace tercet::vms {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

// The sum of |n_A|^2/m_A, with only the part of n_A along which the node can move.
double yield_of(const Domain& domain, std::size_t face, std::span<const double> masses,
                const Communicator& world) {
  HostSums sum(1);
  for (const SurfaceNode& at : domain.boundary.surfaces()[face].nodes) {
    const auto node = static_cast<std::size_t>(at.node);
    const Point normal = domain.boundary.free_part(at.node, at.normal);
    if (domain.part.owned[node]) sum.add(0, dot(normal, normal) / masses[node]);
  }
  return std::move(sum).over_all_ranks(world).front();
}

}  // namespace

void check_outlets(const Problem& problem, const Domain& domain, const Communicator& world) {
  for (std::size_t k = 0; k < problem.faces.size(); ++k) {
    const Face& face = problem.faces[k];
    if (!face.is_outlet()) continue;
    bool is_open = false;
    int neighbour = -1;
    for (const SurfaceNode& at : domain.boundary.surfaces()[k].nodes) {
      is_open = is_open || norm(domain.boundary.free_part(at.node, at.normal)) > 1e-6 * at.area;
      for (const int other : domain.boundary.terms().faces[static_cast<std::size_t>(at.node)]) {
        if (other != static_cast<int>(k) &&
            problem.faces[static_cast<std::size_t>(other)].is_outlet())
          neighbour = std::max(neighbour, other);
      }
    }
    const std::string outlet = fmt::format("{}: the outlet {}", face.origin.text, quote(face.name));
    if (!world.any(is_open))
      throw SharedError(
          ExitStatus::bad_input,
          outlet + " has no node off its rim, so nothing can leave by it: refine the mesh there");
    if (const double other = face.is_lumped() ? world.max(neighbour) : -1; other >= 0) {
      throw SharedError(
          ExitStatus::bad_input,
          fmt::format("{} touches the outlet {}, so their flows cannot be told apart: put a wall "
                      "between them, or make them one face",
                      outlet, quote(problem.faces[static_cast<std::size_t>(other)].name)));
    }
  }
}

std::vector<double> Outlets::State::values() const {
  std::vector<double> list{all.level, all.imbalance, all.peak_flow};
  for (const OutletState& one : outlets)
    list.insert(list.end(), {one.stored, one.flow_sum, one.pressure_sum, one.least_pressure,
                             one.most_pressure});
  return list;
}

void Outlets::State::set_values(std::span<const double> values) {
  auto next = values.begin();
  all = {*next++, *next++, *next++};
  for (OutletState& one : outlets) one = {*next++, *next++, *next++, *next++, *next++};
}

void Outlets::State::clear_sums() {
  all = {all.level, 0, 0};
  for (OutletState& one : outlets) one = {one.stored, 0, 0, endless, -endless};
}

Outlets::Outlets(std::span<const Sample> samples, Stepper& stepper, Device& device,
                 const Communicator& world)
    : samples_(samples),
      stepper_(stepper),
      device_(device),
      world_(world),
      reducer_(device, world) {
  const Problem& first = samples.front().config.problem;
  const Domain& domain = *samples.front().domain;
  std::vector<double> yields;
  for (std::size_t face = 0; face < first.faces.size(); ++face) {
    if (!first.faces[face].is_outlet()) continue;
    faces_.push_back(face);
    yields.push_back(yield_of(domain, face, stepper.masses.lumped, world));
  }
  if (faces_.empty()) return;
  const double area = domain.outlet_area(first);
  std::vector<OutletSettings> outlets;
  for (Index member = 0; member < std::ssize(samples); ++member) {
    const Problem& problem = samples[static_cast<std::size_t>(member)].config.problem;
    for (auto yield = yields.begin(); const std::size_t face : faces_) {
      const Windkessel& model = problem.faces[face].windkessel;
      outlets.push_back(
          {.proximal = model.proximal / problem.fluid.density,
           .distal = model.distal / problem.fluid.density,
           .time = model.distal * model.capacitance,
           .share = domain.boundary.surfaces()[face].area / area,
           .yield = *yield++,
           .record = (member * std::ssize(problem.faces) + static_cast<Index>(face)) * FACE_SIZE});
    }
  }
  outlet_settings_ = {device, outlets};
  level_settings_ = {device, std::ssize(samples)};
  outlet_states_ = {device, std::ssize(outlets)};
  level_states_ = {device, std::ssize(samples)};
  list_flow_terms(first, domain);
  tune();
}

// The sound of the start is gone after two round trips. A steady flow is judged by its end alone.
void Outlets::tune() {
  std::vector<LevelSettings> levels;
  for (const auto& [config, domain, scales] : samples_) {
    levels.push_back({scales.sound_speed / domain->outlet_area(config.problem), scales.ramp,
                      scales.pulse.omega > 0 ? scales.ramp + scales.ringing() : endless});
  }
  level_settings_.write(levels);
}

// A member has a flow for each outlet, and one for its inflow and velocity faces. None crosses the
// others.
void Outlets::list_flow_terms(const Problem& problem, const Domain& domain) {
  std::vector<std::vector<SurfaceNode>> lists(faces_.size() + 1);
  for (std::size_t face = 0; face < problem.faces.size(); ++face) {
    if (problem.faces[face].type == FaceType::wall || problem.faces[face].type == FaceType::slip)
      continue;
    std::ranges::copy_if(
        domain.boundary.surfaces()[face].nodes,
        std::back_inserter(
            lists[static_cast<std::size_t>(std::ranges::find(faces_, face) - faces_.begin())]),
        [&](const SurfaceNode& at) {
          return domain.part.owned[static_cast<std::size_t>(at.node)];
        });
  }
  int longest = 1;
  for (const auto& list : lists) longest = std::max(longest, static_cast<int>(list.size()));
  const std::size_t flow_count = samples_.size() * lists.size();
  for (std::size_t flow = 0; flow < flow_count;) {
    std::vector<int> items;
    std::vector<double> normals;
    int parts = 0;
    for (; parts < Reducer::most_parts && flow < flow_count; ++parts, ++flow) {
      for (int place = parts * longest; const SurfaceNode& at : lists[flow % lists.size()]) {
        items.insert(items.end(), {at.node, static_cast<int>(flow / lists.size()), place++});
        normals.insert(normals.end(), {at.normal[0], at.normal[1], at.normal[2], 0});
      }
    }
    groups_.push_back(
        {parts, {{device_, items}, {device_, normals}, {device_, Index{parts} * longest}}});
  }
  flows_ = {device_, static_cast<Index>(flow_count)};
}

void Outlets::start(double time) {
  for (int member = 0; const Sample& sample : samples_) {
    const Problem& problem = sample.config.problem;
    std::vector<double> pressures = settled_pressures(problem, *sample.domain, sample.scales.pulse,
                                                      std::max(time, sample.scales.ramp), world_);
    State first;
    world_.together([&] {
      for (const std::size_t face : faces_) {
        const Windkessel& model = problem.faces[face].windkessel;
        const bool has_memory = model.distal * model.capacitance > 0;
        pressures[face] = (has_memory ? model.initial_pressure.value_or(pressures[face])
                                      : problem.faces[face].pressure({}, time)) /
                          problem.fluid.density;
        first.outlets.push_back({.stored = pressures[face]});
        pressures[face] -=
            dot(problem.fluid.gravity(time), sample.domain->boundary.surfaces()[face].centre);
      }
    });
    first.all.level =
        sample.domain->over_outlets(problem, [&](std::size_t face) { return pressures[face]; });
    first.clear_sums();
    set_state(member++, first);
  }
}

void Outlets::load(double dt, double time) {
  if (faces_.empty()) return;
  for (Index first = 0; FlowGroup & group : groups_) {
    stepper_.find_unloaded_flows(group.list, dt);
    reducer_.sums_into(group.list.terms, group.parts, flows_, first);
    first += group.parts;
  }
  const OutletArraysOf<double> arrays{.members = static_cast<int>(samples_.size()),
                                      .count = static_cast<int>(faces_.size()),
                                      .settings = outlet_settings_,
                                      .states = outlet_states_,
                                      .level_settings = level_settings_,
                                      .levels = level_states_};
  launch<load_outlets>(device_, Teams{.count = 1}, arrays, dt, time, flows_, stepper_.faces);
}

Outlets::State Outlets::state(int member) const {
  State found;
  if (faces_.empty()) return found;
  found.outlets.resize(faces_.size());
  level_states_.read({&found.all, 1}, member);
  outlet_states_.read(found.outlets, member * std::ssize(faces_));
  return found;
}

void Outlets::set_state(int member, const State& state) {
  if (state.outlets.empty()) return;
  level_states_.write({&state.all, 1}, member);
  outlet_states_.write(state.outlets, member * std::ssize(faces_));
}

}  // namespace tercet::vms
