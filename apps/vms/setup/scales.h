// The sound speed, the ramp and the time step, where the deck leaves them to the solver.
#pragma once

#include "apps/vms/setup/pulse.h"
#include "common/run/console.h"

namespace tercet::vms {

struct Scales {
  double speed = 0;        // Uref
  double length = 0;       // L
  double sound_speed = 0;  // c
  double ramp = 0;         // Tr
  Pulse pulse;
  double settling = 0;          // the least of L/U and the viscous time r^2/nu
  double most_sound_speed = 0;  // up to which a run by cycles may raise c

  // The period of the deepest sound in a duct with one open end.
  [[nodiscard]] double ringing() const { return 4 * length / sound_speed; }
};

// Notes doubtful choices. Collective.
Scales choose_scales(const Config& config, const Domain& domain, const Communicator& world,
                     Console& console);

// The step and time since which dt has been constant.
struct Epoch {
  Index step = 0;
  double time = 0;
};

struct Timeline {
  Epoch epoch;
  double dt = 0;
  Index last_step = 0;

  [[nodiscard]] double time_at(Index step) const {
    return epoch.time + static_cast<double>(step - epoch.step) * dt;
  }

  // Whether a multiple of the interval is nearer to this step's time than to any other's.
  [[nodiscard]] bool is_at_multiple(Index step, double interval) const {
    const auto multiples = [&](Index by) {
      return std::floor((time_at(by) + 0.5 * dt) / interval);
    };
    return multiples(step) > multiples(step - 1);
  }
};

// The CFL number of a unit step. `eigenvalue_bound` is Lambda.
double cfl_rate(const Config& config, const Scales& scales, double eigenvalue_bound);

// All ranks must call it alike.
Timeline choose_timeline(const Config& config, const Scales& scales, double eigenvalue_bound,
                         Epoch epoch = {});

}  // namespace tercet::vms
