// The fused schedule: a whole step in one kernel, whose teams march up strips of the block.
#pragma once

#include "apps/hydro/solver/schedule.h"

namespace tercet::hydro {

// Keeps its rows in rings in scratch. For a device without shuffles, with any team.
template <class T>
std::unique_ptr<Schedule<T>> make_ring_march(Device& device, const Block& block);

// Keeps its rows in registers. For a device with shuffles; a team is rounded up to whole warps.
template <class T>
std::unique_ptr<Schedule<T>> make_warp_march(Device& device, const Block& block);

// How many bands to cut the strips into. Each band repeats some rows of its neighbours' work, and
// the teams run in waves of `slots`.
int band_count(int rows, Index strips, Index slots, Index longest_band);

}  // namespace tercet::hydro
