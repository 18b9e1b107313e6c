// Choosing the pressure's solver.
#pragma once

#include "apps/bdf/deck/config.h"

namespace tercet::bdf {

// By the deck, or else by the flow's mesh and faces. It also sets the default projection.
void choose_pressure_method(TomlDeck& deck, Flow& flow);

}  // namespace tercet::bdf
