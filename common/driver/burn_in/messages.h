// What a burn-in tells the user at its end.
#pragma once

#include "common/run/report.h"

namespace tercet {

// On the root, once the report has the burn-in's findings. Slow ranks and links become findings of
// the console.
void tell_findings(const Report& report, const BurnIn& findings, Console& console);

}  // namespace tercet
