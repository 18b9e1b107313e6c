// The velocities on an inlet.
#pragma once

#include <unordered_map>

#include "apps/vms/config.h"
#include "common/mesh/tet/tet_mesh.h"

namespace tercet::vms {

// The velocity at each mesh node of the face for a discrete flow rate of 1 into the domain: -k phi
// n. Every rank finds the same values for the whole face. Throws InputError.
std::unordered_map<Index, Point> inflow_profile(const TetMesh& mesh, const Face& face);

}  // namespace tercet::vms
