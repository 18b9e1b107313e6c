// The march that keeps its rows in registers.
#include "apps/hydro/solver/march.h"
#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/hydro_fused_warps.h"

namespace tercet::hydro {
namespace {

template <auto Kernel>
class WarpMarch final : public March {
 public:
  // A team's warps march side by side, so a tile is as wide as all their strips. They share
  // nothing, and teams of one warp fill a device most evenly.
  WarpMarch(Device& device, const Block& block) : device_(device), grid_(block.grid()) {
    const Box cells = block.cells();
    if (is_empty(cells)) return;
    constexpr KernelId kernel = kernel_id<Kernel>();
    const int warp = device.shape().shuffle_width;
    const auto lanes = static_cast<int>(round_up(device.team_size(kernel, warp), warp));
    const Index strips = divide_up(width(cells), lanes / warp * (warp - LOW_APRON - HIGH_APRON));
    const Index slots = Index{device.shape().units} * device.resident_teams(kernel, lanes, 0);
    // Strips at a wall are slower. With several waves of short bands, the others do not wait for
    // them.
    constexpr Index longest_band = 160;
    const int bands = band_count(height(cells), strips, slots, longest_band);
    range_ = Range::of_tiles(device, split(cells, static_cast<int>(strips), bands), lanes, 0);
  }

  void step(const Fields& state, double dt, Fields& next) override {
    Teams teams = range_.teams();
    teams.is_size_fixed = true;
    launch<Kernel>(device_, teams, range_.tiles(), grid_, dt, state[density], state[energy],
                   state[xvel], state[yvel], next[density], next[energy], next[xvel], next[yvel]);
  }

 private:
  Device& device_;
  Grid grid_;
  Range range_;
};

}  // namespace

std::unique_ptr<March> make_warp_march(Device& device, const Block& block, int first_axis) {
  if (first_axis == AXIS_X) return std::make_unique<WarpMarch<step_xy>>(device, block);
  return std::make_unique<WarpMarch<step_yx>>(device, block);
}

}  // namespace tercet::hydro
