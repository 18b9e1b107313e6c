// The developed flow through a face: -lap phi = 1 on linear triangles, with phi = 0 on the rim.
#pragma once

#include "common/mesh/tet/face_patch.h"

namespace tercet::vms {

// phi at each node of the patch, with the same bits on any ranks. `off_rim` is the patch's.
// Collective.
std::vector<double> developed_flow(const FacePatch& patch, const std::vector<double>& off_rim);

}  // namespace tercet::vms
