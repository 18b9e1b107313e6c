// The sound speed, the ramp and the time step, where the deck leaves them to the solver.
#pragma once

#include "apps/vms/domain.h"
#include "common/run/console.h"

namespace tercet::vms {

struct Scales {
  double speed = 0;        // Uref
  double length = 0;       // L
  double sound_speed = 0;  // c
  double ramp = 0;         // Tr
};

// Warns of doubtful choices. Collective.
Scales choose_scales(const Config& config, const Domain& domain, const Communicator& world,
                     Console& console);

struct Schedule {
  double dt = 0;
  Index last_step = 0;
  double cfl = 0;
};

// `eigenvalue_bound` is Lambda. All ranks must call it alike.
Schedule choose_schedule(const Config& config, const Scales& scales, double eigenvalue_bound);

}  // namespace tercet::vms
