// The kernels that a case needs, so that the driver can build them before the run.
#pragma once

#include "apps/bdf/deck/config.h"

namespace tercet::bdf {

using Modules = std::vector<const KernelModule*>;

// Those of every mode that has a mesh, with its solvers.
Modules mesh_modules(const FlowConfig& config);

// Those that a flow needs as well.
Modules flow_modules(const FlowConfig& config);

}  // namespace tercet::bdf
