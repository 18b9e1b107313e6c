// The march that keeps its rows in rings in scratch.
#include "apps/hydro/solver/march.h"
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
  Index sliding_bytes = 0;  // of scratch for rings that slide, whatever the width of the strip
};

StripShape strip_shape(Device& device, KernelId kernel, int rows, int value_bytes) {
  const DeviceShape& shape = device.shape();
  if (!shape.many_lanes) {
    // As rings.h chooses, by the language that the kernel is compiled in.
    const bool is_host = device.info().is_host;
    const int bytes = is_host ? HOST_STRIP_BYTES : OPENCL_STRIP_BYTES;
    const int slide_rows = is_host ? HOST_SLIDE_ROWS : OPENCL_SLIDE_ROWS;
    return {.lanes = 1,
            .columns = bytes / value_bytes,
            .step = LINE_BYTES / value_bytes,
            .apron = PADDING_BYTES / value_bytes,
            .teams_per_unit = 1,
            .sliding_bytes = Index{bytes + MARGIN_BYTES} * (rows + slide_rows)};
  }
  // One lane per column of scratch, in as many whole warps as fit.
  constexpr Index most_lanes = 128;
  constexpr int apron = HALO_DEPTH - 1;
  const Index fitting = std::min(shape.max_team_scratch * 8 / value_bytes / rows, most_lanes);
  const Index preferred = fitting < shape.warp ? fitting : fitting / shape.warp * shape.warp;
  const int lanes = device.team_size(kernel, static_cast<int>(preferred));
  const int columns = std::max(lanes - 2 * apron, 2 * HALO_DEPTH);
  const Index scratch = divide_up(Index{columns + 2 * apron} * rows * value_bytes, 8);
  return {lanes, columns, 1, apron, device.resident_teams(kernel, lanes, scratch)};
}

// Strips are cut where Packs start, so that no team stores into another's.
std::vector<Box> ring_tiles(Box cells, const StripShape& strip, int units) {
  Box aligned = cells;
  aligned.i0 = cells.i0 / strip.step * strip.step;
  const Index strips = divide_up(width(aligned), strip.columns);
  constexpr Index longest_band = 1024;  // keeps a thread near the memory it first touched
  const int bands =
      band_count(height(cells), strips, Index{units} * strip.teams_per_unit, longest_band);
  std::vector<Box> tiles = split(aligned, static_cast<int>(strips), bands, strip.step);
  for (Box& tile : tiles) tile = intersect(tile, cells);
  return tiles;
}

// How a step with one order of sweeps is launched.
struct RingLaunch {
  RingLaunch(Device& device, const Block& block, int first_axis, KernelId kernel) {
    const Box cells = block.cells();
    if (is_empty(cells)) return;
    const int rows = ring_rows({}, first_axis), value_bytes = block.frame().value_bytes();
    const StripShape strip = strip_shape(device, kernel, rows, value_bytes);
    const std::vector<Box> tiles = ring_tiles(cells, strip, device.shape().units);
    plan.apron = strip.apron;
    for (const Box tile : tiles) {
      const Index columns = round_up(tile.i0 % strip.step + width(tile), strip.step);
      plan.pitch = std::max(plan.pitch, static_cast<int>(columns) + 2 * strip.apron);
    }
    // A state that fits the caches is best left in them.
    constexpr Index cache_per_unit = 8 << 20, arrays = field_count + fused_work_arrays;
    plan.streams =
        arrays * area(cells) * value_bytes > cache_per_unit * device.shape().units ? 1 : 0;
    const Index bytes = std::max(Index{plan.pitch} * rows * value_bytes, strip.sliding_bytes);
    range = Range::of_tiles(device, tiles, strip.lanes, divide_up(bytes, 8));
    team_rates = Buffer<double>(device, range.teams().count);
  }

  RingPlan plan{};
  Range range;
  Buffer<double> team_rates;
};

template <class T>
class RingMarch final : public Schedule<T> {
 public:
  RingMarch(Device& device, const Block& block)
      : device_(device),
        grid_(block.grid()),
        next_(make_fields<T>(device, block)),
        x_first_(device, block, AXIS_X, kernel_id<step_xy, T>()),
        y_first_(device, block, AXIS_Y, kernel_id<step_yx, T>()) {}

  const Buffer<double>& advance(Fields<T>& state, const Factors& factors, int first_axis,
                                const Send<T>& send) override {
    RingLaunch& how = first_axis == AXIS_X ? x_first_ : y_first_;
    const auto from = arrays_of<OldStateOf<T>>(state);
    const auto to = arrays_of<NewStateOf<T>>(next_);
    if (first_axis == AXIS_X) {
      launch<step_xy, T>(device_, how.range, grid_, how.plan, factors, from, to, how.team_rates);
    } else {
      launch<step_yx, T>(device_, how.range, grid_, how.plan, factors, from, to, how.team_rates);
    }
    std::swap(state, next_);
    send(state);
    return how.team_rates;
  }

 private:
  Device& device_;
  Grid grid_;
  Fields<T> next_;
  RingLaunch x_first_, y_first_;
};

}  // namespace

template <class T>
std::unique_ptr<Schedule<T>> make_ring_march(Device& device, const Block& block) {
  return std::make_unique<RingMarch<T>>(device, block);
}
template std::unique_ptr<Schedule<double>> make_ring_march(Device&, const Block&);
template std::unique_ptr<Schedule<float>> make_ring_march(Device&, const Block&);

}  // namespace tercet::hydro
