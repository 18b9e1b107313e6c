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

constexpr double least_share_of_first_dt = 1e-7;
constexpr int summed_quantities = 3;

Index sum_width(Box cells) { return round_up(width(cells), block_step); }
Index sum_groups(Box cells) { return divide_up(height(cells), SUM_ROWS); }

// CloverLeaf draws every bound in by a hundredth of a cell, a circle's centre and a point too.
Paint paint_of(const Grid& grid, const Problem& problem, int number) {
  const StateConfig& state = problem.states.at(number);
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
          .geometry = geometry,
          .opens_walls = problem.open_walls ? 1 : 0};
}

}  // namespace

// If any cell is selected, one near (xmin, ymin) is.
bool paints_anything(const Problem& problem, int number) {
  const Grid grid = Block(problem, 0, 1).grid();
  const Paint paint = paint_of(grid, problem, number);
  const auto cell_at = [](double place, int step, int cells) {
    return static_cast<int>(std::clamp<double>(std::floor(place) + step, -1, cells));
  };
  for (int k = 0; k < 9; ++k) {
    const Mask is_selected =
        selects(grid, paint, cell_at((paint.xmin - grid.xmin) / grid.dx, k % 3 - 1, grid.nx),
                cell_at((paint.ymin - grid.ymin) / grid.dy, k / 3 - 1, grid.ny));
    if (pack_element(choose(is_selected, splat(1.0), splat(0.0)), 0) > 0) return true;
  }
  return false;
}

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
  paint();
  survey();
  least_dt_ = least_share_of_first_dt * next_dt();
  const Totals first = totals();
  first_mass_ = first.mass;
  first_energy_ = first.internal_energy + first.kinetic_energy;
  if (restart != nullptr) load(*restart);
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
  for (const auto& [number, state] : problem_.states) {
    launch<paint_state>(device_, vertices, block_.grid(), paint_of(block_.grid(), problem_, number),
                        state_[density], state_[energy], state_[xvel], state_[yvel]);
  }
  if (problem_.noise == 0) return;
  launch<add_noise>(device_, Range(device_, block_.cells()), block_.grid(), problem_.noise,
                    problem_.noise_cells, state_[density], state_[energy]);
}

void Solver::save(ArrayWriter& checkpoint) const {
  checkpoint.set("dt", dt_);
  checkpoint.set("first_mass", first_mass_);
  checkpoint.set("first_energy", first_energy_);
  save_state(checkpoint, block_, state_);
}

void Solver::load(const ArrayReader& checkpoint) {
  load_state(checkpoint, block_, state_);
  step_ = static_cast<int>(checkpoint.get<Index>("step"));
  time_ = checkpoint.get<double>("time");
  if (step_ > 0) dt_ = checkpoint.get<double>("dt");
  if (!std::isnan(checkpoint.get<double>("first_mass"))) {  // else those of this deck stay
    first_mass_ = checkpoint.get<double>("first_mass");
    first_energy_ = checkpoint.get<double>("first_energy");
  }
  survey();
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

// A gas that is cold and at rest has no limit of its own. It gets the one that follows from a floor
// of HYDRO_EPSILON on its speeds.
double Solver::stable_dt() const {
  const double finest = std::min(block_.grid().dx, block_.grid().dy);
  const double at_rest = std::min(1.0, HYDRO_SOUND_SAFETY * finest) / HYDRO_EPSILON;
  return std::min(1 / std::sqrt(squared_rate_), at_rest);
}

double Solver::next_dt() const {
  return std::min(
      {stable_dt(), problem_.timestep_rise * dt_, problem_.max_timestep.value_or(INFINITY)});
}

void Solver::step() {
  dt_ = next_dt();
  if (dt_ < least_dt_) {
    fail(step_ + 1,
         fmt::format(
             "small timestep: {:.3g} is less than {} of the first{}", dt_, least_share_of_first_dt,
             dt_ < stable_dt() ? " because of timestep_rise; the flow's own limit is set" : ""));
  }
  ++step_;
  schedule_->advance(state_, dt_, step_ % 2 == 1 ? AXIS_X : AXIS_Y);
  time_ += dt_;
  survey();
}

bool Solver::finished() const {
  const double rounding = std::min(HYDRO_EPSILON, 1e-10 * problem_.end_time);
  return step_ > 0 && (time_ + rounding > problem_.end_time || step_ >= problem_.end_step);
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

double Solver::energy_drift(const Totals& now) const {
  const double total = now.internal_energy + now.kinetic_energy;
  return total == first_energy_ ? 0 : total / first_energy_ - 1;  // a cold gas at rest has none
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
  const bool is_first = world_.min(first) == first;
  const auto rank = static_cast<int>(world_.max(is_first ? world_.rank() : 0));
  throw Breakdown(world_.broadcast(message, rank));
}

}  // namespace tercet::hydro
