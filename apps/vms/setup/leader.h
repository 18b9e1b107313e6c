#pragma once

#include <array>
#include <cmath>

#include "common/base/communicator.h"

namespace tercet::vms {

// The largest of the ranks' lists. The ranks that tie on all earlier entries decide the next.
// Collective.
template <std::size_t Size>
std::array<double, Size> largest_over_ranks(std::array<double, Size> list,
                                            const Communicator& world) {
  for (bool leads = true; double& entry : list) {
    const double largest = world.max(leads ? entry : -HUGE_VAL);
    leads = leads && entry == largest;
    entry = largest;
  }
  return list;
}

}  // namespace tercet::vms
