// --burn-in: each rank runs the deck alone, again and again, and the ranks compare what they got.
#pragma once

#include "common/driver/job.h"

namespace tercet {

// Its report has the results of a usual round, and a check of all others. Collective.
std::unique_ptr<Job> make_burn_in(const RunContext& run, Case& problem);

}  // namespace tercet
