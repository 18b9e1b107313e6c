// The results of a run, and the findings that say how far to trust them.
#pragma once

#include "apps/vms/output/steadiness.h"
#include "common/run/app.h"

namespace tercet::vms {

std::vector<std::string> result_names(const Problem& problem);

// In the order of those names, without any that cannot be trusted. Collective.
std::vector<Quantity> results_of(const Solver& solver, int member, Diagnostics& diagnostics,
                                 const Steadiness& steadiness, const RunContext& run);

}  // namespace tercet::vms
