// What is wrong with a valid deck, or with its run in floats. docs/findings.md lists the codes.
#pragma once

#include <vector>

#include "apps/hydro/solver/solver.h"
#include "common/device/module.h"
#include "common/run/findings.h"

namespace tercet::hydro {

// Before the first step.
std::vector<Finding> findings_of(const Config& config, Precision precision);

// After a run in floats: whether its flow has become as weak as their rounding. Collective.
std::optional<Finding> drowned_flow(const Problem& problem, const Solver& solver,
                                    const Communicator& world);

}  // namespace tercet::hydro
