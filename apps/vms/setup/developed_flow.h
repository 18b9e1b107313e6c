// Developed flows through a face: (i k - lap) phi = 1 on linear triangles, with phi = 0 on the rim.
#pragma once

#include <complex>

#include "common/mesh/tet/face_patch.h"

namespace tercet::vms {

using FaceFlow = std::vector<std::complex<double>>;  // phi at each node of the patch

// The steady flow, and then one for each k, which is omega/nu. `off_rim` is 0 on the rim and 1
// elsewhere. The bits are the same on any ranks. Collective.
std::vector<FaceFlow> developed_flows(const FacePatch& patch, const std::vector<double>& off_rim,
                                      std::span<const double> frequencies);

}  // namespace tercet::vms
