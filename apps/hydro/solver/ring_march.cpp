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
  Index sliding_scratch = 0;  // for rings that slide, whatever the width of the strip
};

StripShape strip_shape(Device& device, KernelId kernel, int rows) {
  const DeviceShape& shape = device.shape();
  if (!shape.many_lanes) {
    // As rings.h chooses, by the language that the kernel is compiled in.
    const bool is_host = device.info().is_host;
    const int columns = is_host ? HOST_COLUMNS : OPENCL_COLUMNS;
    const int slide_rows = is_host ? HOST_SLIDE_ROWS : OPENCL_SLIDE_ROWS;
    const Index scratch = Index{columns + SLIDING_MARGINS} * (rows + slide_rows);
    return {1, columns, block_step, ROW_PADDING, 1, scratch};
  }
  // One lane per column of scratch, in as many whole warps as fit.
  constexpr Index most_lanes = 128;
  constexpr int apron = HALO_DEPTH - 1;
  const Index fitting = std::min(shape.max_team_scratch / rows, most_lanes);
  const Index preferred = fitting < shape.warp ? fitting : fitting / shape.warp * shape.warp;
  const int lanes = device.team_size(kernel, static_cast<int>(preferred));
  const int columns = std::max(lanes - 2 * apron, 2 * HALO_DEPTH);
  const Index scratch = Index{columns + 2 * apron} * rows;
  return {lanes, columns, 1, apron, device.resident_teams(kernel, lanes, scratch)};
}

template <auto Kernel>
class RingMarch final : public March {
 public:
  RingMarch(Device& device, const Block& block, int first_axis)
      : device_(device), grid_(block.grid()) {
    const Box cells = block.cells();
    if (is_empty(cells)) return;
    const int rows = ring_rows({}, first_axis);
    const StripShape strip = strip_shape(device, kernel_id<Kernel>(), rows);
    const Index strips = divide_up(width(cells), strip.columns);
    const Index slots = Index{device.shape().units} * strip.teams_per_unit;
    constexpr Index longest_band = 1024;  // keeps a thread near the memory it first touched
    const int bands = band_count(height(cells), strips, slots, longest_band);
    const std::vector<Box> tiles = split(cells, static_cast<int>(strips), bands, strip.step);
    const int widest = width(std::ranges::max(tiles, {}, width));
    apron_ = strip.apron;
    pitch_ = static_cast<int>(round_up(widest, strip.step)) + 2 * apron_;
    range_ = Range::of_tiles(device, tiles, strip.lanes,
                             std::max(Index{pitch_} * rows, strip.sliding_scratch));
  }

  void step(const Fields& state, double dt, Fields& next) override {
    launch<Kernel>(device_, range_, grid_, apron_, pitch_, dt, state[density], state[energy],
                   state[xvel], state[yvel], next[density], next[energy], next[xvel], next[yvel]);
  }

 private:
  Device& device_;
  Grid grid_;
  Range range_;
  int apron_ = 0;
  int pitch_ = 0;
};

}  // namespace

std::unique_ptr<March> make_ring_march(Device& device, const Block& block, int first_axis) {
  if (first_axis == AXIS_X) return std::make_unique<RingMarch<step_xy>>(device, block, first_axis);
  return std::make_unique<RingMarch<step_yx>>(device, block, first_axis);
}

}  // namespace tercet::hydro
