// Reading a deck's [solver].
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/deck/settings.h"

namespace tercet::bdf {

// The flow's mesh and faces choose the default for the pressure.
void read_solvers(Settings& settings, Flow& flow, Equation& scalar);

Smoothing read_smoothing(Settings& settings);
void read_most_iterations(Settings& settings, Flow& flow);

}  // namespace tercet::bdf
