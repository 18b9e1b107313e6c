// A march takes a whole step in one kernel, whose teams move up strips of the block.
#pragma once

#include <memory>

#include "apps/hydro/solver/block.h"

namespace tercet::hydro {

// A step with one order of sweeps.
class March {
 public:
  virtual ~March() = default;
  virtual void step(const Fields& state, double dt, Fields& next) = 0;
};

// Keeps its rows in rings in scratch. For a device without shuffles, with any team.
std::unique_ptr<March> make_ring_march(Device& device, const Block& block, int first_axis);

// Keeps its rows in registers. For a device with shuffles; a team is rounded up to whole warps.
std::unique_ptr<March> make_warp_march(Device& device, const Block& block, int first_axis);

// How many bands to cut the strips into. Each band repeats some rows of its neighbours' work, and
// the teams run in waves of `slots`.
int band_count(int rows, Index strips, Index slots, Index longest_band);

}  // namespace tercet::hydro
