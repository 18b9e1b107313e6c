// The march that keeps its rows in registers.
#include "apps/hydro/solver/march.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/hydro_fused_warps.h"

namespace tercet::hydro {
namespace {

// A team's warps march side by side, so a tile is as wide as all their strips. They share nothing,
// and teams of one warp fill a device most evenly.
Range warp_range(Device& device, Box cells, KernelId kernel) {
  const int warp = device.shape().shuffle_width;
  const auto lanes = static_cast<int>(round_up(device.team_size(kernel, warp), warp));
  const Index strips = divide_up(width(cells), lanes / warp * (warp - 2 * APRON));
  const Index slots = Index{device.shape().units} * device.resident_teams(kernel, lanes, 0);
  // Strips at a wall are slower. With several waves of short bands, the others do not wait for
  // them.
  constexpr Index longest_band = 160;
  const int bands = band_count(height(cells), strips, slots, longest_band);
  return Range::of_tiles(device, split(cells, static_cast<int>(strips), bands), lanes, 0);
}

template <class T>
class WarpMarch final : public March<T> {
 public:
  WarpMarch(Device& device, const Block& block)
      : March<T>(device, block), device_(device), grid_(block.grid()) {
    if (is_empty(block.cells())) return;
    this->set_range(device, AXIS_X, warp_range(device, block.cells(), kernel_id<step_xy, T>()));
    this->set_range(device, AXIS_Y, warp_range(device, block.cells(), kernel_id<step_yx, T>()));
  }

 private:
  void march(const Range& range, int first_axis, const Factors& factors, Fields<T>& state,
             Fields<T>& next, Buffer<double>& team_rates) override {
    Teams teams = range.teams();
    teams.is_size_fixed = true;
    const auto from = arrays_of<OldStateOf<T>>(state);
    const auto to = arrays_of<NewStateOf<T>>(next);
    if (first_axis == AXIS_X) {
      launch<step_xy, T>(device_, teams, range.tiles(), grid_, factors, from, to, team_rates);
    } else {
      launch<step_yx, T>(device_, teams, range.tiles(), grid_, factors, from, to, team_rates);
    }
  }

  Device& device_;
  Grid grid_;
};

}  // namespace

template <class T>
std::unique_ptr<Schedule<T>> make_warp_march(Device& device, const Block& block) {
  return std::make_unique<WarpMarch<T>>(device, block);
}
template std::unique_ptr<Schedule<double>> make_warp_march(Device&, const Block&);
template std::unique_ptr<Schedule<float>> make_warp_march(Device&, const Block&);

}  // namespace tercet::hydro
