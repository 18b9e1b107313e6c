// The settings that shape a flow, for a restart to compare.
#pragma once

#include "apps/vms/setup/scales.h"
#include "common/run/app.h"

namespace tercet::vms {

Physics physics_of(const Problem& problem, const Scales& scales);

}  // namespace tercet::vms
