// The velocities on an inlet.
#pragma once

#include <set>

#include "apps/vms/deck/config.h"
#include "common/mesh/tet/face_patch.h"

namespace tercet::vms {

// Each shape has a value for each node of the patch. The velocity is a shape times the direction.
struct InflowProfile {
  Point direction{};
  std::vector<double> steady;  // for a discrete flow rate of 1 into the domain
  // For each harmonic of a Womersley inlet, the real and imaginary parts of phi_k - phi_0.
  std::vector<std::vector<double>> oscillating;
};

// `sliding` has the part's nodes that touch a slip face, and no other face but this one. They are
// not on the rim. Collective, and throws SharedError.
InflowProfile inflow_profile(const FacePatch& patch, const Face& face, const Problem& problem,
                             const std::set<int>& sliding);

}  // namespace tercet::vms
