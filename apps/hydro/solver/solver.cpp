#include "apps/hydro/solver/solver.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "apps/hydro/solver/snapshot.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "common/device/warm_up.h"
#include "modules/hydro_fields.h"

namespace tercet::hydro {
namespace {

constexpr double smallest_timestep = 1e-7;
constexpr int summed_quantities = 3;

Index sum_width(Box cells) { return round_up(width(cells), block_step); }
Index sum_groups(Box cells) { return divide_up(height(cells), SUM_ROWS); }

// CloverLeaf draws every bound in by a hundredth of a cell, a circle's centre and a point too.
Paint paint_of(const Grid& grid, int number, const StateConfig& state) {
  Index geometry = EVERYWHERE;
  if (number > 1) {
    geometry = state.geometry == Geometry::rectangle ? RECTANGLE
               : state.geometry == Geometry::circle  ? CIRCLE
                                                     : POINT;
  }
  return {.density = state.density,
          .energy = state.energy,
          .xvel = state.xvel,
          .yvel = state.yvel,
          .xmin = state.xmin.value_or(0) + grid.dx / 100,
          .xmax = state.xmax.value_or(0) - grid.dx / 100,
          .ymin = state.ymin.value_or(0) + grid.dy / 100,
          .ymax = state.ymax.value_or(0) - grid.dy / 100,
          .radius = state.radius.value_or(0),
          .geometry = geometry};
}

}  // namespace

Solver::Solver(Problem problem, Kernels kernels, Device& device, const Communicator& world,
               const ArrayReader* restart)
    : problem_(std::move(problem)),
      device_(device),
      world_(world),
      block_(problem_, world.rank(), world.size()),
      reducer_(device, world),
      dt_(problem_.initial_timestep) {
  world.together([&] {
    const Box cells = block_.cells();
    state_ = block_.make_fields(device);
    schedule_ = kernels == Kernels::fused ? make_fused_schedule(device, block_)
                                          : make_staged_schedule(device, block_);
    halo_ = std::make_unique<HaloExchange>(device, world, block_.halo_links(), field_count);
    ghosts_ = Range(
        device, block_.ghosts_of(CELL_FIELD, intersect(grow(cells, HALO_DEPTH), block_.mesh())));
    summed_cells_ = Range(device, cells, SUM_ROWS);
    column_sums_ = Buffer<double>(device, summed_quantities * sum_groups(cells) * sum_width(cells));
    if (!device.is_synchronous()) warm_up(device, [&] { rehearse(); });
  });
  restart != nullptr ? load(*restart) : paint();
  survey();
}

double Solver::memory_bytes(const Block& block, Kernels kernels) {
  const Box cells = block.cells();
  const auto arrays = static_cast<double>(
      field_count + (kernels == Kernels::fused ? fused_work_arrays : staged_work_arrays));
  const auto sums = static_cast<double>(summed_quantities * sum_groups(cells) * sum_width(cells));
  return sizeof(double) * (arrays * static_cast<double>(block.array_size()) + sums);
}

// A step of each parity, on a state that is about to be painted over.
void Solver::rehearse() {
  for (const int first_axis : {AXIS_X, AXIS_Y}) {
    schedule_->begin_survey(state_);
    schedule_->finish_survey(state_);
    schedule_->advance(state_, 0, first_axis);
  }
}

void Solver::paint() {
  const Range vertices(device_, block_.vertices());
  Buffer<double> team_flags(device_, vertices.teams().count);
  for (const auto& [number, state] : problem_.states) {
    launch<paint_state>(device_, vertices, block_.grid(), paint_of(block_.grid(), number, state),
                        state_[density], state_[energy], state_[xvel], state_[yvel], team_flags);
    if (reducer_.max(team_flags) <= 0) idle_states_.push_back(number);
  }
  if (problem_.noise == 0) return;
  launch<add_noise>(device_, Range(device_, block_.cells()), block_.grid(), problem_.noise,
                    problem_.noise_cells, state_[density], state_[energy]);
}

void Solver::save(ArrayWriter& checkpoint) const {
  checkpoint.set("dt", dt_);
  save_state(checkpoint, block_, state_);
}

void Solver::load(const ArrayReader& checkpoint) {
  load_state(checkpoint, block_, state_);
  step_ = static_cast<int>(checkpoint.get<Index>("step"));
  time_ = checkpoint.get<double>("time");
  if (step_ > 0) dt_ = checkpoint.get<double>("dt");
}

// Brings the halo and ghosts up to date, and finds the state's limit on the next time step.
void Solver::survey() {
  halo_->start(state_);
  schedule_->begin_survey(state_);
  halo_->finish(state_);
  for (const Field field : {density, energy}) {
    launch<reflect_walls>(device_, ghosts_, block_.grid(), CELL_FIELD, state_[field]);
  }
  squared_rate_ = reducer_.max(schedule_->finish_survey(state_));
  if (std::isinf(squared_rate_)) fail(step_, "");
}

void Solver::step() {
  // A gas that is cold and at rest has no limit of its own. It gets the one that follows from a
  // floor of HYDRO_EPSILON on its speeds.
  const double finest = std::min(block_.grid().dx, block_.grid().dy);
  const double at_rest = std::min(1.0, HYDRO_SOUND_SAFETY * finest) / HYDRO_EPSILON;
  const double stable = std::min(1 / std::sqrt(squared_rate_), at_rest);
  dt_ = std::min({stable, problem_.timestep_rise * dt_, problem_.max_timestep});
  if (dt_ < smallest_timestep) {
    fail(step_ + 1,
         fmt::format("small timestep: {:.3g} is below the floor of {}{}", dt_, smallest_timestep,
                     dt_ < stable ? " because of initial_timestep, timestep_rise or max_timestep; "
                                    "the flow's own limit is set"
                                  : ""));
  }
  ++step_;
  schedule_->advance(state_, dt_, step_ % 2 == 1 ? AXIS_X : AXIS_Y);
  time_ += dt_;
  survey();
}

bool Solver::finished() const {
  return step_ > 0 && (time_ + HYDRO_EPSILON > problem_.end_time || step_ >= problem_.end_step);
}

Totals Solver::totals() {
  const Grid& grid = block_.grid();
  const Box cells = block_.cells();
  launch<field_summary>(device_, summed_cells_, grid, cells, sum_width(cells), sum_groups(cells),
                        state_[density], state_[energy], state_[xvel], state_[yvel], column_sums_);
  const std::vector<double> sums = reducer_.sums(column_sums_, summed_quantities);
  const auto count = static_cast<double>(area(block_.mesh()));
  const double cell_volume = grid.dx * grid.dy;
  return {.volume = count * cell_volume,
          .mass = sums[0] * cell_volume,
          .pressure = pack_element(ideal_gas_pressure(splat(1), splat(sums[1] / count)), 0),
          .internal_energy = sums[1] * cell_volume,
          .kinetic_energy = sums[2] * cell_volume};
}

// Names the first cell that sets the time step limit, and so is unphysical if any is.
void Solver::fail(int step, const std::string& cause) const {
  constexpr double nowhere = INFINITY;
  double first = nowhere;
  std::string message;
  for_each_point(block_, state_, block_.cells(), [&](const Snapshot& state, int i, int j) {
    if (first != nowhere || state.squared_rate(i, j) < squared_rate_) return;
    first = static_cast<double>(Index{j} * block_.grid().nx + i);
    message = fmt::format("step {}: {} in {}", step, cause.empty() ? state.fault(i, j) : cause,
                          state.describe_cell(i, j));
  });
  const bool is_first = -world_.max(-first) == first;
  const auto rank = static_cast<int>(world_.max(is_first ? world_.rank() : 0));
  throw SharedError(ExitStatus::run_failed, world_.broadcast(message, rank));
}

}  // namespace tercet::hydro
