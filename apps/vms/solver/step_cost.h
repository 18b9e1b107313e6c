// What a run will cost, and which part of the mesh sets that.
#pragma once

#include "apps/vms/solver/forcing.h"
#include "common/run/app.h"

namespace tercet::vms {

// Prints the step, the number of steps and the element that limits them. Warns of slivers, of a
// step that may be unstable, and of a run that ends in its ramp. Collective.
void announce_steps(const Sample& sample, const Timeline& timeline, const Stepper& stepper,
                    const RunContext& run);

// The thickness of the walls' elements that a pulse needs for a true shear. Infinite in steady
// flow.
double needed_layer_thickness(const Problem& problem);

// Warns if a wall's elements are thicker than the Stokes layer. Collective.
void check_wall_layers(const Problem& problem, const Domain& domain, const RunContext& run);

}  // namespace tercet::vms
