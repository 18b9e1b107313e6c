// The march that keeps its rows in registers.
#include "apps/hydro/solver/march.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/hydro_fused_warps.h"

namespace tercet::hydro {
namespace {

// A team's warps march side by side, so a tile is as wide as all their strips. They share nothing,
// and teams of one warp fill a device most evenly.
Range warp_range(Device& device, const std::vector<Box>& boxes, KernelId kernel) {
  const int warp = device.shape().shuffle_width;
  const auto lanes = static_cast<int>(round_up(device.team_size(kernel, warp), warp));
  const Index slots = Index{device.shape().units} * device.resident_teams(kernel, lanes, 0);
  std::vector<Box> tiles;
  for (const Box box : boxes) {
    if (is_empty(box)) continue;
    const Index strips = divide_up(width(box), lanes / warp * (warp - 2 * APRON));
    // Strips at a wall are slower. With several waves of short bands, the others do not wait for
    // them.
    constexpr Index longest_band = 160;
    const int bands = band_count(height(box), strips, slots, longest_band);
    std::ranges::copy(split(box, static_cast<int>(strips), bands), std::back_inserter(tiles));
  }
  return Range::of_tiles(device, tiles, lanes, 0);
}

// The block, less one strip or the thinnest band on each side that faces another rank.
Box interior_of(const Block& block, int warp) {
  const Box cells = block.cells(), mesh = block.mesh();
  const int strip = warp - 2 * APRON;
  return intersect(cells, {cells.i0 + (cells.i0 > mesh.i0 ? strip : 0),
                           cells.i1 - (cells.i1 < mesh.i1 ? strip : 0),
                           cells.j0 + (cells.j0 > mesh.j0 ? block_step : 0),
                           cells.j1 - (cells.j1 < mesh.j1 ? block_step : 0)});
}

// How a step with one order of sweeps is launched. The rim goes first, so that the halo travels
// while the interior is stepped.
struct WarpLaunch {
  WarpLaunch(Device& device, Box cells, Box inner, KernelId kernel)
      : rim(warp_range(device, subtract(cells, inner), kernel)),
        interior(warp_range(device, {inner}, kernel)),
        team_rates(device, rim.teams().count + interior.teams().count) {}

  Range rim, interior;
  Buffer<double> team_rates;
};

template <class T>
class WarpMarch final : public Schedule<T> {
 public:
  WarpMarch(Device& device, const Block& block)
      : device_(device),
        grid_(block.grid()),
        next_(make_fields<T>(device, block)),
        interior_(interior_of(block, device.shape().shuffle_width)),
        x_first_(device, block.cells(), interior_, kernel_id<step_xy, T>()),
        y_first_(device, block.cells(), interior_, kernel_id<step_yx, T>()) {}

  const Buffer<double>& advance(Fields<T>& state, const Factors& factors, int first_axis,
                                const Send<T>& send) override {
    WarpLaunch& how = first_axis == AXIS_X ? x_first_ : y_first_;
    const auto from = arrays_of<OldStateOf<T>>(state);
    const auto to = arrays_of<NewStateOf<T>>(next_);
    const auto march = [&](const Range& range, Index first_slot) {
      Teams teams = range.teams();
      teams.is_size_fixed = true;
      if (first_axis == AXIS_X) {
        launch<step_xy, T>(device_, teams, range.tiles(), grid_, factors, from, to, first_slot,
                           how.team_rates);
      } else {
        launch<step_yx, T>(device_, teams, range.tiles(), grid_, factors, from, to, first_slot,
                           how.team_rates);
      }
    };
    march(how.rim, 0);
    send(next_);
    march(how.interior, how.rim.teams().count);
    std::swap(state, next_);
    return how.team_rates;
  }

 private:
  Device& device_;
  Grid grid_;
  Fields<T> next_;
  Box interior_;
  WarpLaunch x_first_, y_first_;
};

}  // namespace

template <class T>
std::unique_ptr<Schedule<T>> make_warp_march(Device& device, const Block& block) {
  return std::make_unique<WarpMarch<T>>(device, block);
}
template std::unique_ptr<Schedule<double>> make_warp_march(Device&, const Block&);
template std::unique_ptr<Schedule<float>> make_warp_march(Device&, const Block&);

}  // namespace tercet::hydro
