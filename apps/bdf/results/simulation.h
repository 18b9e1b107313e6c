// A flow in progress: its steps, its history and its results.
#pragma once

#include "apps/bdf/flow/discretisation.h"
#include "common/run/app.h"

namespace tercet::bdf {

constexpr const char* history_name = "history.csv";
constexpr const char* profile_name = "profile.csv";

std::vector<std::string> result_names(const Flow& flow);

// The arguments must outlive the simulation. Collective.
std::unique_ptr<Simulation> start_flow(const FlowConfig& config, const RunContext& run,
                                       Discretisation& shared);

}  // namespace tercet::bdf
