// The lumped masses, and the bound on the Laplacian that sets the step. They are found on the host
// and in doubles, so a run takes the same steps in either precision.
#pragma once

#include "common/mesh/tet/tet_part.h"

namespace tercet::vms {

struct Masses {
  // Collective.
  Masses(const TetPart& part, const Communicator& world);

  std::vector<double> lumped;   // by node
  std::vector<double> bounds;   // each node's Gershgorin bound
  double eigenvalue_bound = 0;  // Lambda, the largest of those over all ranks
};

}  // namespace tercet::vms
