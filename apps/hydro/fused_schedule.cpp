// The fused schedule: one pass over the state for the time step, and one for the whole step.
#include <limits>

#include "apps/hydro/schedule.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/hydro_fused.h"

namespace tercet::hydro {
namespace {

// The size of a team, and of the strip of columns that it marches up.
struct StripShape {
  int lanes;
  int columns;  // at most
  int step;     // strips are cut at multiples of this
  int apron;    // scratch columns on each side
  int teams_per_unit;
};

StripShape strip_shape(const Device& device, KernelId kernel) {
  const DeviceShape& shape = device.shape();
  if (!shape.many_lanes) {
    // Rings of this width take 150 KiB, and stay in any level 2 cache.
    constexpr int columns = 240;
    return {1, columns, block_step, ROW_PADDING, 1};
  }
  // One lane per column of scratch, in as many whole warps as fit.
  constexpr Index warp = 32;
  constexpr int apron = HALO_DEPTH - 1;
  const Index fitting = std::clamp(shape.max_team_scratch / RING_ROWS / warp, Index{1}, Index{4});
  const int lanes = device.team_size(kernel, static_cast<int>(fitting * warp));
  const int columns = std::max(lanes - 2 * apron, 2 * HALO_DEPTH);
  const Index resident = shape.scratch_per_unit / (Index{columns + 2 * apron} * RING_ROWS);
  return {lanes, columns, 1, apron, static_cast<int>(std::max<Index>(resident, 1))};
}

// How many bands to cut the strips into. Each band repeats some rows of its neighbours' work, and
// the teams run in waves of `slots`. Short bands keep a thread near the memory it first touched.
int band_count(int rows, Index strips, Index slots) {
  constexpr Index longest_band = 1024;
  constexpr Index repeated_rows = 8;
  const Index fewest = divide_up(rows, longest_band);
  const Index most = std::clamp<Index>(rows / block_step, fewest, fewest + slots);
  Index best = fewest;
  Index least_cost = std::numeric_limits<Index>::max();
  for (Index bands = fewest; bands <= most; ++bands) {
    const Index cost = divide_up(strips * bands, slots) * (divide_up(rows, bands) + repeated_rows);
    if (cost < least_cost) {
      least_cost = cost;
      best = bands;
    }
  }
  return static_cast<int>(best);
}

// The tiles and the scratch layout of one step kernel.
struct Marches {
  Marches(Device& device, KernelId kernel, Box cells) {
    if (is_empty(cells)) return;
    const StripShape strip = strip_shape(device, kernel);
    const Index strips = divide_up(width(cells), strip.columns);
    const Index slots = Index{device.shape().units} * strip.teams_per_unit;
    const std::vector<Box> tiles = split(cells, static_cast<int>(strips),
                                         band_count(height(cells), strips, slots), strip.step);
    const int widest = width(std::ranges::max(tiles, {}, width));
    apron = strip.apron;
    pitch = static_cast<int>(round_up(widest, strip.step)) + 2 * apron;
    range = Range::of_tiles(device, tiles, strip.lanes, Index{pitch} * RING_ROWS);
  }

  Range range;
  int apron = 0;
  int pitch = 0;
};

class FusedSchedule final : public Schedule {
 public:
  FusedSchedule(Device& device, const Block& block)
      : device_(device),
        grid_(block.grid()),
        next_(block.make_fields(device)),
        x_first_(device, kernel_id<step_xy>(), block.cells()),
        y_first_(device, kernel_id<step_yx>(), block.cells()),
        interior_(device, grow(block.cells(), -1)),
        rim_(device, subtract(block.cells(), grow(block.cells(), -1))),
        team_rates_(device, interior_.teams().count + rim_.teams().count) {}

  void begin_survey(const Fields& state) override { survey(interior_, 0, state); }

  const Buffer<double>& finish_survey(const Fields& state) override {
    survey(rim_, interior_.teams().count, state);
    return team_rates_;
  }

  void advance(Fields& state, double dt, int first_axis) override {
    if (first_axis == AXIS_X) {
      step<step_xy>(x_first_, state, dt);
    } else {
      step<step_yx>(y_first_, state, dt);
    }
    std::swap(state, next_);
  }

 private:
  void survey(const Range& range, Index first_slot, const Fields& state) {
    launch<step_limit>(device_, range, grid_, state[density], state[energy], state[xvel],
                       state[yvel], first_slot, team_rates_);
  }

  template <auto Kernel>
  void step(const Marches& marches, const Fields& state, double dt) {
    launch<Kernel>(device_, marches.range, grid_, marches.apron, marches.pitch, dt, state[density],
                   state[energy], state[xvel], state[yvel], next_[density], next_[energy],
                   next_[xvel], next_[yvel]);
  }

  Device& device_;
  Grid grid_;
  Fields next_;
  Marches x_first_;
  Marches y_first_;
  Range interior_;
  Range rim_;
  Buffer<double> team_rates_;
};

}  // namespace

std::unique_ptr<Schedule> make_fused_schedule(Device& device, const Block& block) {
  return std::make_unique<FusedSchedule>(device, block);
}

}  // namespace tercet::hydro
