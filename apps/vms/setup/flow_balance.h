// Whether what the boundary lets in has a way out.
#pragma once

#include "apps/vms/setup/scales.h"
#include "common/run/app.h"

namespace tercet::vms {

// Finds a piece of the mesh that has no open outlet, and whose given velocities do not balance.
// Its pressure would grow without end. Collective.
void check_flow_balance(const Config& config, const Domain& domain, const TetMesh& mesh,
                        const Scales& scales, const RunContext& run);

}  // namespace tercet::vms
