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
  // A team's warps march side by side, so a tile is as wide as all their strips.
  WarpMarch(Device& device, const Block& block, int lanes) : device_(device), grid_(block.grid()) {
    const Box cells = block.cells();
    if (is_empty(cells)) return;
    constexpr KernelId kernel = kernel_id<Kernel>();
    const int warp = device.shape().shuffle_width;
    const Index strips = divide_up(width(cells), lanes / warp * (warp - LOW_APRON - HIGH_APRON));
    const Index slots = Index{device.shape().units} * device.resident_teams(kernel, lanes, 0);
    const int bands = band_count(height(cells), strips, slots);
    range_ = Range::of_tiles(device, split(cells, static_cast<int>(strips), bands), lanes, 0);
  }

  void step(const Fields& state, double dt, Fields& next) override {
    launch<Kernel>(device_, range_, grid_, dt, state[density], state[energy], state[xvel],
                   state[yvel], next[density], next[energy], next[xvel], next[yvel]);
  }

 private:
  Device& device_;
  Grid grid_;
  Range range_;
};

// Warps share nothing, and teams of one fill a device most evenly.
template <auto Kernel>
std::unique_ptr<March> make_if_whole_warps(Device& device, const Block& block) {
  const int warp = device.shape().shuffle_width;
  if (warp == 0) return nullptr;
  const int lanes = device.team_size(kernel_id<Kernel>(), warp);
  if (lanes % warp != 0) return nullptr;
  return std::make_unique<WarpMarch<Kernel>>(device, block, lanes);
}

}  // namespace

std::unique_ptr<March> make_warp_march(Device& device, const Block& block, int first_axis) {
  return first_axis == AXIS_X ? make_if_whole_warps<step_xy>(device, block)
                              : make_if_whole_warps<step_yx>(device, block);
}

}  // namespace tercet::hydro
