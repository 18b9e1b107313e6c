// One rank's share of a problem, on the host.
#pragma once

#include <memory>

#include "apps/vms/boundary.h"

namespace tercet::vms {

struct Domain {
  Domain(const Config& config, const TetMesh& mesh, int rank);

  TetPart part;
  Boundary boundary;
  std::vector<double> initial_state;  // (u, p) at each node, before the boundary is applied
};

// Shares out the mesh. Collective.
std::unique_ptr<Domain> make_domain(const Config& config, TetMesh& mesh, const Communicator& world);

}  // namespace tercet::vms
