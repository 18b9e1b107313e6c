// What is wrong with a valid deck, found before the first step. docs/findings.md lists the codes.
#pragma once

#include <vector>

#include "apps/hydro/deck/config.h"
#include "common/device/module.h"
#include "common/run/findings.h"

namespace tercet::hydro {

std::vector<Finding> findings_of(const Config& config, Precision precision);

}  // namespace tercet::hydro
