// Sorting a table that no rank holds whole.
#pragma once

#include <vector>

#include "common/base/communicator.h"

namespace tercet::vms {

// Trades rows of `width` values until they ascend by their first, a whole number, from one rank to
// the next. The ranks get about equally many, but a small table goes to few of them. Collective.
std::vector<double> sorted_over_ranks(const std::vector<double>& rows, std::size_t width,
                                      const Communicator& world);

}  // namespace tercet::vms
