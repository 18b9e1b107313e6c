// Errors against a deck's exact solution.
#pragma once

#include "apps/vms/output/diagnostics.h"

namespace tercet::vms {

// The errors of velocity and pressure, for the fields that the deck gives: relative L2 errors, with
// the mean removed from both pressures. Against a field of zero, the root mean square. Collective.
std::vector<double> exact_errors(const Fields& exact, double time, const TetPart& part,
                                 Diagnostics& diagnostics, const Communicator& world);

}  // namespace tercet::vms
