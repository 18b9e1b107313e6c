#include "common/reduce/host_sums.h"

#include "modules/reduce.h"

namespace tercet {

HostSums::HostSums(std::size_t count) : limbs_(count * SUM_ENTRIES) {}

void HostSums::add(std::size_t sum, double term) {
  add_exactly({limbs_.data(), std::ssize(limbs_)}, static_cast<int>(sum) * SUM_ENTRIES, 1, term);
}

std::vector<double> HostSums::over_all_ranks(const Communicator& world) && {
  const IndexScratch limbs{limbs_.data(), std::ssize(limbs_)};
  // Carrying first leaves room for the terms of any number of ranks.
  for (int first = 0; first < std::ssize(limbs_); first += SUM_ENTRIES)
    carry_limbs(limbs, first, first + VALUE_LIMBS - 1);
  world.sum(limbs_);
  std::vector<double> sums(limbs_.size() / SUM_ENTRIES);
  for (int part = 0; double& sum : sums) sum = rounded_sum(limbs, part++);
  return sums;
}

}  // namespace tercet
