// Exact sums of the host's values over all ranks, for set-up, which has no device yet.
#pragma once

#include <vector>

#include "common/base/communicator.h"
#include "common/base/types.h"

namespace tercet {

class HostSums {
 public:
  explicit HostSums(std::size_t count);

  void add(std::size_t sum, double term);

  // Each sum, rounded once. Collective.
  [[nodiscard]] std::vector<double> over_all_ranks(const Communicator& world) &&;

 private:
  std::vector<Index> limbs_;
};

}  // namespace tercet
