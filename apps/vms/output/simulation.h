// A VMS run with its output files.
#pragma once

#include "apps/vms/solver/forcing.h"
#include "common/run/samples.h"

namespace tercet::vms {

std::vector<Output> outputs_of(const Config& config, const std::filesystem::path& folder);

// The arguments of both must outlive what they return. Collective.
std::unique_ptr<Simulation> start_simulation(Sample sample, const RunContext& run, Device& device);
std::unique_ptr<Batch> start_batch(std::vector<Sample> members,
                                   std::span<const RunContext* const> runs, Device& device);

}  // namespace tercet::vms
