// What a run tells its user before the first step, and after the last.
#pragma once

#include "common/device/cores.h"
#include "common/run/app.h"

namespace tercet {

// The problem, where it runs, and any warnings about either.
void introduce(const RunContext& run, const Report& report, const Case::Facts& facts, double memory,
               const CoreShare& cores);

// Verifies the run, prints its results and writes its report. Collective.
ExitStatus conclude_job(const RunContext& run, const std::optional<Reference>& reference,
                        Report& report);

}  // namespace tercet
