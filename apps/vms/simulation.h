// A VMS run with its output files.
#pragma once

#include "apps/vms/scales.h"
#include "common/run/app.h"

namespace tercet::vms {

std::vector<std::string> result_names(const Problem& problem);

// The arguments must outlive the simulation. Collective.
std::unique_ptr<Simulation> start_simulation(const Config& config, const Domain& domain,
                                             const Scales& scales, const RunContext& run,
                                             Device& device);

}  // namespace tercet::vms
