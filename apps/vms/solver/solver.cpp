#include "apps/vms/solver/solver.h"

#include <fmt/format.h>

#include "apps/vms/setup/leader.h"
#include "apps/vms/setup/records.h"
#include "apps/vms/solver/checkpoint.h"
#include "apps/vms/solver/open_inlets.h"

namespace tercet::vms {
namespace {

using Fastest = std::array<double, 5>;  // the speed, minus the node's number, and its position

// Of equals, the node with the lowest number. A value that is not finite is infinitely fast.
Fastest fastest_node(const TetPart& part, const std::vector<double>& state,
                     const Communicator& world) {
  Fastest worst{-1};
  for (std::size_t node = 0; node < part.node_count(); ++node) {
    const double speed = norm(point_at(state, STATE_SIZE * node));
    const double pressure = state[STATE_SIZE * node + 3];
    const auto [x, y, z] = static_cast<std::array<double, 3>>(part.positions[node]);
    const bool finite = std::isfinite(speed + pressure * pressure);
    worst = std::max(
        worst, {finite ? speed : INFINITY, -static_cast<double>(part.node_numbers[node]), x, y, z});
  }
  return largest_over_ranks(worst, world);
}

std::string outlet_types(const Problem& problem) {
  std::string text;
  for (const Face& face : problem.faces) {
    if (face.is_outlet())
      text += fmt::format("{}={}\n", face.name, type_names[static_cast<std::size_t>(face.type)]);
  }
  return text;
}

// Its checkpoints have no sound speed. Their state held gravity's part of the pressure, and often
// the level too. It treated the nodes of symmetry faces in another way, and had no shear there.
bool is_of_first_release(const ArrayReader& checkpoint) {
  return checkpoint.get<double>("sound_speed") == 0;
}

// A restart keeps the ramp that was chosen, and the sound speed unless its deck needs more.
std::vector<Sample> resumed(std::vector<Sample> samples, const ArrayReader* restart) {
  if (restart == nullptr || is_of_first_release(*restart)) return samples;
  const Problem& problem = samples.front().config.problem;
  Scales& scales = samples.front().scales;
  if (!problem.fluid.sound_speed && !problem.time.dt)
    scales.sound_speed = std::max(scales.sound_speed, restart->get<double>("sound_speed"));
  scales.ramp = problem.time.ramp.value_or(restart->get<double>("ramp"));
  return samples;
}

}  // namespace

Solver::Solver(std::vector<Sample> samples, Device& device, const Communicator& world,
               const ArrayReader* restart)
    : samples_(resumed(std::move(samples), restart)),
      world_(world),
      stepper_(make_stepper(sample(0).domain->part, sample(0).domain->boundary.terms(),
                            sample(0).config, static_cast<int>(samples_.size()), device, world)),
      outlets_(samples_, *stepper_, device, world),
      timeline_(
          choose_timeline(sample(0).config, sample(0).scales, stepper_->masses.eigenvalue_bound)),
      health_(samples_.size(), Health::calm) {
  for (int member = 0; member < std::ssize(samples_); ++member) {
    forcings_.emplace_back(sample(member), *stepper_, member, device, world).is_inlet =
        expected_inlets(sample(member), world);
    const Walls& walls = walls_.emplace_back(sample(member), *stepper_, member, device, world);
    if (sample(member).config.problem.time.cycles)
      cycles_.emplace_back(sample(member).config.problem, walls, outlets_, member);
    stepper_->set_speed_limit(member, 0.5 * sample(member).scales.sound_speed);
  }
  // Three steps with dt = 0 prepare the start. The first imposes the boundary values, the second
  // makes the extrapolated flow equal to the initial one, and the third finds the projection pi.
  for (Forcing& forcing : forcings_) forcing.apply(0, 0);
  stepper_->node_pass(0);
  stepper_->node_pass(0);
  stepper_->element_pass(0);
  stepper_->node_pass(0);
  outlets_.start(restart != nullptr ? restart->get<double>("time") : 0);
  if (restart != nullptr) load(*restart);
}

bool Solver::ends_cycle(Index step) const {
  return !cycles_.empty() && step > 0 &&
         timeline_.is_at_multiple(step, sample(0).config.problem.period);
}

bool Solver::finished() const {
  return step_ >= timeline_.last_step ||
         (ends_cycle(step_) && std::ranges::all_of(cycles_, &Cycles::has_settled));
}

void Solver::begin_next_step() {
  for (int member = 0; Forcing & forcing : forcings_) {
    try {
      if (health_[static_cast<std::size_t>(member)] != Health::diverged)
        forcing.apply(timeline_.dt, timeline_.time_at(step_ + 1));
    } catch (const SharedError& error) {
      input_errors_.try_emplace(member, step_ + 1, error);
    }
    ++member;
  }
  stepper_->element_pass(timeline_.dt);
}

void Solver::step(bool run_ahead) {
  if (!is_next_step_begun_) begin_next_step();
  ++step_;
  outlets_.load(timeline_.dt, time());
  stepper_->node_pass(timeline_.dt);
  for (int member = 0; member < std::ssize(samples_); ++member) {
    if (timeline_.is_at_multiple(step_, averaging_time(sample(member).scales))) find_inlets(member);
  }
  for (int member = 0; Cycles & cycles : cycles_) {
    cycles.add_step(timeline_.dt);
    if (ends_cycle(step_)) cycles.end_cycle(timeline_.dt, time() - sample(member).scales.ramp);
    ++member;
  }
  if (ends_cycle(step_) && step_ < timeline_.last_step) raise_sound_speed();
  is_next_step_begun_ = run_ahead;
  if (run_ahead) begin_next_step();
  is_over_limit_ = stepper_->is_over_limit();
}

void Solver::find_inlets(int member) {
  Outlets::State state = outlets_.state(member);
  forcings_[static_cast<std::size_t>(member)].is_inlet = measured_inlets(sample(member), state);
  if (!cycles_.empty()) return;  // the end of the cycle clears the sums
  for (OutletState& outlet : state.outlets) outlet.flow_sum = 0;
  outlets_.set_state(member, state);
}

// The imbalance of a smooth pulse falls as 1/c^2, and that of a corner as 1/c. The samples of an
// ensemble share a step, and keep their sound speeds.
void Solver::raise_sound_speed() {
  Sample& own = samples_.front();
  double& c = own.scales.sound_speed;
  const double excess = cycles_.front().latest().outlets.imbalance() / Outlets::allowed_imbalance;
  if (!(excess > 1) || own.config.has_shared_dt || c >= own.scales.most_sound_speed) return;
  c = std::min(c * std::min(1.3 * excess, 3.0), own.scales.most_sound_speed);
  stepper_->set_fluid(0, own.config.problem.fluid.viscosity, c);
  if (health_.front() == Health::calm) stepper_->set_speed_limit(0, 0.5 * c);
  outlets_.tune();
  cycles_.front().unsettle();
  timeline_ =
      choose_timeline(own.config, own.scales, stepper_->masses.eigenvalue_bound, {step_, time()});
}

void Solver::give_up(int member) {
  health_[static_cast<std::size_t>(member)] = Health::diverged;
  stepper_->set_speed_limit(member, INFINITY);
}

std::optional<double> Solver::check_speed(int member) {
  if (const auto error = input_errors_.find(member);
      error != input_errors_.end() && error->second.first <= step_) {
    give_up(member);
    throw error->second.second;
  }
  if (!is_over_limit_) return std::nullopt;
  const auto& [config, domain, scales] = sample(member);
  Health& health = health_[static_cast<std::size_t>(member)];
  const Fastest worst = fastest_node(domain->part, stepper_->state(member), world_);
  const double runaway = 100 * std::max(scales.sound_speed, scales.speed);
  if (worst[0] <= runaway) {
    if (worst[0] <= 0.5 * scales.sound_speed || health == Health::fast) return std::nullopt;
    health = Health::fast;
    stepper_->set_speed_limit(member, runaway);
    return worst[0];
  }
  give_up(member);
  throw Breakdown(fmt::format(
      "the flow diverged at step {}, t = {:.6g}: the speed is {:.3g} at node {}, {}. Lower "
      "{} (the CFL number is {:.3g}), raise fluid.reference_speed ({:.3g}) and "
      "fluid.sound_speed ({:.3g}), or refine the mesh there",
      step_, time(), worst[0], static_cast<Index>(-worst[1]), to_text(point_at(worst, 2)),
      config.problem.time.dt && !config.has_shared_dt ? "time.dt" : "time.cfl",
      timeline_.dt * cfl_rate(config, scales, stepper_->masses.eigenvalue_bound), scales.speed,
      scales.sound_speed));
}

void Solver::save(ArrayWriter& checkpoint) const {
  checkpoint.set("dt", timeline_.dt);
  checkpoint.set("epoch_step", timeline_.epoch.step);
  checkpoint.set("epoch_time", timeline_.epoch.time);
  checkpoint.set("sound_speed", sample(0).scales.sound_speed);
  checkpoint.set("ramp", sample(0).scales.ramp);
  checkpoint.write("is_inlet", forcings_.front().is_inlet);
  checkpoint.set("outlet_types", outlet_types(sample(0).config.problem));
  checkpoint.write("outlets", outlets_.state(0).values());
  if (!cycles_.empty()) cycles_.front().save(checkpoint);
  save_arrays(checkpoint, *stepper_);
}

// The deck may have gained or lost outlets since the checkpoint.
void Solver::load_level(const ArrayReader& checkpoint) {
  const Problem& problem = sample(0).config.problem;
  const Domain& domain = *sample(0).domain;
  const std::vector<double> stored = checkpoint.read("outlets");
  Outlets::State state = outlets_.state(0);
  const bool is_earlier = is_of_first_release(checkpoint);
  const bool held_gravity = is_earlier && norm(gravity(0)) > 0;
  has_changed_method_ = held_gravity || (is_earlier && problem.has_outlet() && stored.empty());
  const bool is_known = stored.size() == state.values().size() &&
                        checkpoint.get<std::string>("outlet_types") == outlet_types(problem);
  if (is_known) state.set_values(stored);
  state.all.level = stored.empty() ? 0 : stored.front();
  const auto move_out_of_state = [&](double level, Point gradient) {
    shift_pressures(*stepper_, -level, -1 * gradient);
    state.all.level += level;
  };
  if (held_gravity) {
    const auto hydrostatic = [&](std::size_t face) {
      return dot(gravity(0), domain.boundary.surfaces()[face].centre);
    };
    move_out_of_state(-domain.over_outlets(problem, hydrostatic), gravity(0));
  }
  if (!is_known) move_out_of_state(domain.pressure_level(problem, stepper_->state(), world_), {});
  outlets_.set_state(0, state);
}

// If the deck now gives another step size, that holds from here on.
void Solver::load(const ArrayReader& checkpoint) {
  const Sample& own = sample(0);
  load_arrays(checkpoint, *stepper_);
  step_ = checkpoint.get<Index>("step");
  const auto timeline_from = [&](const char* step, const char* time) {
    return choose_timeline(own.config, own.scales, stepper_->masses.eigenvalue_bound,
                           {checkpoint.get<Index>(step), checkpoint.get<double>(time)});
  };
  timeline_ = timeline_from("epoch_step", "epoch_time");
  if (timeline_.dt != checkpoint.get<double>("dt")) timeline_ = timeline_from("step", "time");
  if (own.config.problem.time.is_until_steady()) timeline_.last_step += step_;
  load_level(checkpoint);
  const bool has_other_slip =
      is_of_first_release(checkpoint) &&
      std::ranges::count(own.config.problem.faces, FaceType::slip, &Face::type) > 0;
  has_changed_method_ = has_changed_method_ || has_other_slip;
  if (!cycles_.empty()) cycles_.front().load(checkpoint, has_other_slip);
  if (const auto flags = checkpoint.read("is_inlet");
      flags.size() == own.config.problem.faces.size())
    forcings_.front().is_inlet = flags;
}

}  // namespace tercet::vms
