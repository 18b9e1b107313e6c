// The memory that a run will take at its peak, and whether the machine has it.
#pragma once

#include "common/run/app.h"

namespace tercet {

// Throws unless each rank fits its own limits, and the ranks that share a GPU or a node fit in its
// memory. Returns the bytes for all ranks. `batch_width` is 0 for a single run. Collective.
double require_memory(const RunContext& run, const DeviceInfo& device, const Case& problem,
                      int batch_width);

// For --for-ranks: a line that says what each would need. Throws InputError if that is more than
// the options say they have. It asks nothing of this machine.
std::string size_for_ranks(const Options& options, const Case& problem, int ranks, int batch_width);

}  // namespace tercet
