// How quickly the values that drive a flow change.
#pragma once

#include "apps/vms/setup/domain.h"

namespace tercet::vms {

// All are 0 in steady flow.
struct Pulse {
  double period = 0;  // the deck's, or else what the formulas seem to have
  double omega = 0;   // also 0 if no value both rises and falls
  double sharpness =
      0;  // sqrt(max |f''|/max |f|) of the sharpest value f, which for a sine is omega
  // The largest difference of two outlets' heads is at most the sum of these.
  double mean_drive = 0, swinging_drive = 0;
};

// Collective.
Pulse find_pulse(const Problem& problem, const Domain& domain, const Communicator& world);

}  // namespace tercet::vms
