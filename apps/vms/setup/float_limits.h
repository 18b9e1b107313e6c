// What single precision cannot hold. Both are collective, and find nothing in double.
#pragma once

#include "apps/vms/setup/scales.h"

namespace tercet::vms {

// Judges the mesh, the units and the initial pressure.
void check_floats(const Config& config, const Domain& domain, const Scales& scales,
                  const Communicator& world, Console& console);

// Judges the pressures of a state, whose level has been taken out.
void check_float_pressures(const Config& config, const TetPart& part, const Scales& scales,
                           std::span<const double> state, const Communicator& world,
                           Console& console);

}  // namespace tercet::vms
