// A deck's period, and how long it runs where it does not say.
#pragma once

#include "apps/vms/deck/config.h"

namespace tercet::vms {

// Call once the faces are read. Throws InputError if the deck lacks a period or an end that it
// needs.
void settle_duration(Config& config);

}  // namespace tercet::vms
