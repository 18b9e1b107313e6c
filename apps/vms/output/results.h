// The results of a run, and the findings that say how far to trust them.
#pragma once

#include "apps/vms/output/diagnostics.h"
#include "common/run/app.h"

namespace tercet::vms {

std::vector<std::string> result_names(const Problem& problem);

// In the order of those names. Collective.
std::vector<Quantity> results_of(const Solver& solver, int member, Diagnostics& diagnostics,
                                 const RunContext& run);

}  // namespace tercet::vms
