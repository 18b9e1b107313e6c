// Whether a flow is pulsatile, and the harmonics of what drives it.
#pragma once

#include <functional>

#include "apps/vms/deck/config.h"

namespace tercet::vms {

// Sets the problem's pulse. Throws InputError if a setting needs a period that the deck lacks.
void settle_pulse(Config& config);

// The first `count` of them, from instants over one period. `count` must be below 64.
Harmonics harmonics_of(const std::function<double(double time)>& function, double period,
                       std::size_t count);

}  // namespace tercet::vms
