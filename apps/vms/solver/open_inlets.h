// Which outlets the flow enters by, on the mean. To damp that as backflow would lower their
// pressure by rho u^2/2.
#pragma once

#include "apps/vms/solver/outlets.h"

namespace tercet::vms {

// Over which the mean is taken: a period, or in steady flow 4 L/c.
double averaging_time(const Scales& scales);

// Both give 1 for such a face, and 0 for any other. This is before a flow has been measured.
// Collective.
std::vector<double> expected_inlets(const Sample& sample, const Communicator& world);

// From each outlet's `flow_sum` over that time.
std::vector<double> measured_inlets(const Sample& sample, const Outlets::State& state);

}  // namespace tercet::vms
