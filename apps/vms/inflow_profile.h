// The velocities on an inlet.
#pragma once

#include "apps/vms/config.h"
#include "common/mesh/tet/face_patch.h"

namespace tercet::vms {

// The velocity at each node of the patch for a discrete flow rate of 1 into the domain: -k phi n.
// Collective, and throws SharedError.
std::vector<Point> inflow_profile(const FacePatch& patch, const Face& face);

}  // namespace tercet::vms
