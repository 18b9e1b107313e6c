// When a run ends, and how large its next step is.
#pragma once

#include "apps/bdf/flow/state.h"

namespace tercet::bdf {

bool is_finished(const Timing& timing, const Clock& clock);

// From 0 to 1, by whichever limit is nearer.
double fraction_done(const Timing& timing, const Clock& clock);

// The largest CFL number of a unit step that walls and forces bring about within a step of this
// size.
using ComingRate = std::function<double(double dt)>;

// `rate` is the CFL number of a unit step now. Throws SharedError if the flow has run away.
double next_step_size(const Timing& timing, const Clock& clock, double rate,
                      const ComingRate& coming_rate);

// "time.dt" or "time.cfl", whichever sets the step.
const char* step_key(const Timing& timing);

}  // namespace tercet::bdf
