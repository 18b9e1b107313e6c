// Finds where a rank's bits go wrong, by replaying the first steps on some of its threads at a
// time.
#pragma once

#include "common/driver/burn_in/rounds.h"

namespace tercet {

// A Tracer's lines for the set-up and first steps of a lone round, on these threads.
std::string replay(const Bench& bench, Crew crew);

// `right` is the checksum of a round, and `healthy` the replay on one thread of a rank that gets
// it. Either may be empty. A fault that does not recur has no Cause.
Cause find_cause(const Bench& bench, const std::string& right, const std::string& healthy);

}  // namespace tercet
