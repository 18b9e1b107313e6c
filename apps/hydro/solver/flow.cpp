#include "apps/hydro/solver/flow.h"

#include <cmath>

#include "apps/hydro/solver/march.h"
#include "apps/hydro/solver/picture.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "common/device/warm_up.h"
#include "common/reduce/reducer.h"
#include "modules/hydro_fields.h"

namespace tercet::hydro {
namespace {

constexpr int summed_quantities = 3;

Index sum_groups(Box cells) { return divide_up(height(cells), SUM_ROWS); }
Index sum_count(Box cells) { return summed_quantities * sum_groups(cells) * width(cells); }

// The cells whose viscosity a step reads.
Box surveyed_cells(const Block& block) {
  return intersect(grow(block.cells(), HALO_DEPTH - 1), block.mesh());
}

template <class T>
class FlowOf final : public Flow {
 public:
  FlowOf(const Problem& problem, Kernels kernels, Device& device, const Communicator& world)
      : device_(device),
        block_(problem, world.rank(), world.size(), frame_for(problem, precision_of<T>)),
        frame_(block_.frame()),
        grid_(block_.grid()),
        reducer_(device, world),
        state_(make_fields<T>(device, block_)),
        schedule_(kernels == Kernels::staged         ? make_staged_schedule<T>(device, block_)
                  : device.shape().shuffle_width > 0 ? make_warp_march<T>(device, block_)
                                                     : make_ring_march<T>(device, block_)),
        halo_(device, world, block_.halo_links(), field_count),
        ghosts_(device, block_.ghosts_of(CELL_FIELD, intersect(grow(block_.cells(), HALO_DEPTH),
                                                               block_.mesh()))),
        interior_(device, grow(block_.cells(), -1)),
        rim_(device, subtract(surveyed_cells(block_), grow(block_.cells(), -1))),
        summed_(device, block_.cells(), SUM_ROWS),
        team_rates_(device, interior_.teams().count + rim_.teams().count),
        column_sums_(device, sum_count(block_.cells())) {
    if (!device.is_synchronous()) {  // a step of each parity, on a state that is then painted over
      warm_up(device, [&] {
        for (const int axis : {AXIS_X, AXIS_Y})
          schedule_->advance(state_, block_.factors(0), axis, [](Fields<T>&) {});
      });
    }
    paint(problem);
  }

  void read(Field field, Box box, std::span<double> values) const override {
    const Box own = frame_.turned(box);
    const double unit = frame_.unit_of(field);
    // Rows that are mostly wanted come in one copy.
    const int rows_at_once = 2 * Index{width(own)} > grid_.pitch ? height(own) : 1;
    std::vector<T> rows(static_cast<std::size_t>((rows_at_once - 1) * grid_.pitch + width(own)));
    for (int j = 0; j < height(own); ++j) {
      if (j % rows_at_once == 0)
        state_[frame_.turned(field)].read(rows, element(grid_, own.i0, own.j0 + j));
      const T* row = rows.data() + j % rows_at_once * grid_.pitch;
      for (int i = 0; i < width(own); ++i) values[place_in(own, i, j)] = unit * row[i];
    }
  }

  void write(Field field, Box box, std::span<const double> values) override {
    const Box own = frame_.turned(box);
    const double unit = frame_.unit_of(field);
    std::vector<T> row(static_cast<std::size_t>(width(own)));
    for (int j = 0; j < height(own); ++j) {
      for (int i = 0; T & value : row) value = static_cast<T>(values[place_in(own, i++, j)] / unit);
      state_[frame_.turned(field)].write(row, element(grid_, own.i0, own.j0 + j));
    }
  }

  double survey() override {
    const auto limit = [&](const Range& range, Index first_slot) {
      launch<step_limit, T>(device_, range, grid_, block_.factors(0), state_[density],
                            state_[energy], state_[xvel], state_[yvel],
                            state_[viscosity_per_density], first_slot, team_rates_);
    };
    halo_.start(state_);
    limit(interior_, 0);
    halo_.finish(state_);
    reflect(density);
    reflect(energy);
    limit(rim_, interior_.teams().count);
    return step_allowed_by(team_rates_);
  }

  double advance(double dt, int first_axis) override {
    const Buffer<double>& team_rates = schedule_->advance(
        state_, block_.factors(dt / frame_.time_unit()), frame_.turned_axis(first_axis),
        [&](Fields<T>& next) { halo_.start(next); });
    halo_.finish(state_);
    reflect(density);
    return step_allowed_by(team_rates);
  }

  CellSums sums() override {
    const Box cells = block_.cells();
    launch<field_summary, T>(device_, summed_, grid_, cells, sum_groups(cells), state_[density],
                             state_[energy], state_[xvel], state_[yvel], column_sums_);
    const std::vector<double> sums = reducer_.sums(column_sums_, summed_quantities);
    const double per_mass = frame_.unit_of(energy);
    return {sums[0] * frame_.density_unit, sums[1] * frame_.density_unit * per_mass,
            sums[2] * frame_.density_unit * per_mass};
  }

 private:
  // Where the point that lies (i, j) from the corner of a box on the device is, among the caller's.
  [[nodiscard]] std::size_t place_in(Box own, Index i, Index j) const {
    return static_cast<std::size_t>(frame_.is_turned ? i * height(own) + j : j * width(own) + i);
  }

  void paint(const Problem& problem) {
    const Range vertices(device_, block_.vertices());
    for (const auto& [number, state] : problem.states) {
      launch<paint_state, T>(device_, vertices, grid_, paint_of(frame_, problem, number),
                             state_[density], state_[energy], state_[xvel], state_[yvel]);
    }
    if (problem.noise == 0) return;
    launch<add_noise, T>(device_, Range(device_, block_.cells()), grid_, problem.noise,
                         problem.noise_cells, frame_.is_turned, state_[density], state_[energy]);
  }

  void reflect(Field field) {
    launch<reflect_walls, T>(device_, ghosts_, grid_, CELL_FIELD, state_[field]);
  }

  double step_allowed_by(const Buffer<double>& team_rates) {
    return 0.5 / std::sqrt(reducer_.max(team_rates)) * frame_.time_unit();
  }

  Device& device_;
  Block block_;
  const Frame& frame_;
  const Grid& grid_;
  Reducer reducer_;
  Fields<T> state_;
  std::unique_ptr<Schedule<T>> schedule_;
  HaloExchangeOf<T> halo_;
  Range ghosts_;
  Range interior_, rim_;  // of a survey, which reads neither halo nor ghosts in the first
  Range summed_;
  Buffer<double> team_rates_, column_sums_;
};

}  // namespace

std::unique_ptr<Flow> make_flow(const Problem& problem, Method method, Device& device,
                                const Communicator& world) {
  if (method.precision == Precision::in_single)
    return std::make_unique<FlowOf<float>>(problem, method.kernels, device, world);
  return std::make_unique<FlowOf<double>>(problem, method.kernels, device, world);
}

double flow_bytes(const Problem& problem, Method method, int rank, int ranks) {
  const Block block(problem, rank, ranks, frame_for(problem, method.precision));
  const auto arrays = static_cast<double>(
      field_count + (method.kernels == Kernels::fused ? fused_work_arrays : staged_work_arrays));
  return arrays * block.frame().value_bytes() * static_cast<double>(block.array_size()) +
         sizeof(double) * static_cast<double>(sum_count(block.cells()));
}

}  // namespace tercet::hydro
