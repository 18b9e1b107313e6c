#include "apps/hydro/solver/solver.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "apps/hydro/solver/snapshot.h"
#include "kernels/hydro/physics.h"

namespace tercet::hydro {

constexpr double least_share_of_first_dt = 1e-7;

Solver::Solver(Problem problem, Method method, Device& device, const Communicator& world,
               const ArrayReader* restart)
    : problem_(std::move(problem)),
      world_(world),
      block_(problem_, world.rank(), world.size(), {.precision = method.precision}),
      dt_(problem_.initial_timestep) {
  world.together([&] { flow_ = make_flow(problem_, method, device, world); });
  set_stable_dt(flow_->survey());
  least_dt_ = least_share_of_first_dt * next_dt();
  const Totals first = totals();
  first_mass_ = first.mass;
  first_energy_ = first.internal_energy + first.kinetic_energy;
  if (restart != nullptr) load(*restart);
}

void Solver::save(ArrayWriter& checkpoint) const {
  checkpoint.set("dt", dt_);
  checkpoint.set("first_mass", first_mass_);
  checkpoint.set("first_energy", first_energy_);
  save_state(checkpoint, block_, *flow_);
}

void Solver::load(const ArrayReader& checkpoint) {
  load_state(checkpoint, block_, *flow_);
  step_ = static_cast<int>(checkpoint.get<Index>("step"));
  time_ = checkpoint.get<double>("time");
  if (step_ > 0) dt_ = checkpoint.get<double>("dt");
  if (!std::isnan(checkpoint.get<double>("first_mass"))) {  // else those of this deck stay
    first_mass_ = checkpoint.get<double>("first_mass");
    first_energy_ = checkpoint.get<double>("first_energy");
  }
  set_stable_dt(flow_->survey());
}

// A gas that is cold and at rest has no limit of its own. It gets the one that follows from a floor
// of HYDRO_EPSILON on its speeds.
void Solver::set_stable_dt(double allowed) {
  if (allowed == 0) fail(step_, "");
  const double finest = std::min(block_.grid().dx, block_.grid().dy);
  const double at_rest = std::min(1.0, HYDRO_SOUND_SAFETY * finest) / HYDRO_EPSILON;
  stable_dt_ = std::isinf(allowed) ? at_rest : allowed;
}

double Solver::next_dt() const {
  return std::min(
      {stable_dt_, problem_.timestep_rise * dt_, problem_.max_timestep.value_or(INFINITY)});
}

void Solver::step() {
  dt_ = next_dt();
  if (dt_ < least_dt_) {
    fail(step_ + 1,
         fmt::format(
             "small timestep: {:.3g} is less than {} of the first{}", dt_, least_share_of_first_dt,
             dt_ < stable_dt_ ? " because of timestep_rise; the flow's own limit is set" : ""));
  }
  ++step_;
  time_ += dt_;
  set_stable_dt(flow_->advance(dt_, step_ % 2 == 1 ? AXIS_X : AXIS_Y));
}

bool Solver::finished() const {
  const double rounding = std::min(HYDRO_EPSILON, 1e-10 * problem_.end_time);
  return step_ > 0 && (time_ + rounding > problem_.end_time || step_ >= problem_.end_step);
}

Totals Solver::totals() {
  const CellSums sums = flow_->sums();
  const auto count = static_cast<double>(area(block_.mesh()));
  const double cell_volume = block_.grid().dx * block_.grid().dy;
  return {.volume = count * cell_volume,
          .mass = sums.mass * cell_volume,
          .pressure =
              pack_element(ideal_gas_pressure(splat(1), splat(sums.internal_energy / count)), 0),
          .internal_energy = sums.internal_energy * cell_volume,
          .kinetic_energy = sums.kinetic_energy * cell_volume};
}

double Solver::energy_drift(const Totals& now) const {
  const double total = now.internal_energy + now.kinetic_energy;
  return total == first_energy_ ? 0 : total / first_energy_ - 1;  // a cold gas at rest has none
}

// Names the first cell that sets the time step limit, and so is unphysical if any is.
void Solver::fail(int step, const std::string& cause) const {
  double largest = -1, first = INFINITY;
  std::string message;
  for_each_point(block_, *flow_, block_.cells(), [&](const Snapshot& state, int i, int j) {
    const double rate = state.squared_rate(i, j);
    if (rate <= largest) return;
    largest = rate;
    first = static_cast<double>(Index{j} * block_.grid().nx + i);
    message = fmt::format("step {}: {} in {}", step, cause.empty() ? state.fault(i, j) : cause,
                          state.describe_cell(i, j));
  });
  if (largest < world_.max(largest)) first = INFINITY;
  const bool is_first = world_.min(first) == first;
  const auto rank = static_cast<int>(world_.max(is_first ? world_.rank() : 0));
  throw Breakdown(world_.broadcast(message, rank));
}

}  // namespace tercet::hydro
