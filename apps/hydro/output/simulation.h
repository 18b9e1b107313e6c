// A hydro run: the solver, and the output that CloverLeaf writes along the way.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "apps/hydro/solver/flow.h"
#include "common/run/app.h"

namespace tercet::hydro {

constexpr std::array<std::string_view, 7> result_names{
    "volume",         "mass",       "pressure",    "internal_energy",
    "kinetic_energy", "mass_drift", "energy_drift"};

// The options that UoB-HPC's CloverLeaf has for its output.
constexpr const char* out_flag = "--out";
constexpr const char* dump_flag = "--dump";

std::vector<Output> outputs_of(const Controls& controls, const Options& options);

std::unique_ptr<Simulation> start_simulation(const Config& config, Method method,
                                             const RunContext& run, Device& device);

}  // namespace tercet::hydro
