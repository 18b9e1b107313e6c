// What a run will cost, and which part of the mesh sets that.
#pragma once

#include "apps/vms/solver/forcing.h"
#include "common/run/app.h"

namespace tercet::vms {

// Prints the step, the number of steps and the element that limits them. Warns of slivers, of a
// step that may be unstable, and of a run that ends in its ramp. Collective.
void announce_steps(const Sample& sample, const Timeline& timeline, const Masses& masses,
                    const RunContext& run);

// The walls whose elements are too thick for a pulse's shear, each with a finding. Collective.
std::set<std::size_t> find_coarse_walls(const Sample& sample, const RunContext& run);

}  // namespace tercet::vms
