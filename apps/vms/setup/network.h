// The outlets as a 0D network: all joined at one node, which the inflow feeds.
#pragma once

#include "apps/vms/setup/pulse.h"

namespace tercet::vms {

// Through inflow and velocity faces, without the ramp. Collective.
double total_inflow(const Problem& problem, const Domain& domain, double time,
                    const Communicator& world);

// By face, each Windkessel's Pc at this time of the network's periodic state, or in its steady
// state if the flow has no period. Collective.
std::vector<double> settled_pressures(const Problem& problem, const Domain& domain,
                                      const Pulse& pulse, double time, const Communicator& world);

}  // namespace tercet::vms
