// A VMS run with its output files.
#pragma once

#include "apps/vms/forcing.h"
#include "common/run/app.h"

namespace tercet::vms {

std::vector<Output> outputs_of(const Config& config, const std::filesystem::path& folder);

// The arguments must outlive the simulation. Collective.
// One for each sample, all on one solver.
std::vector<std::unique_ptr<Simulation>> start_simulations(std::vector<Sample> samples,
                                                           std::span<const RunContext* const> runs,
                                                           Device& device);

}  // namespace tercet::vms
