// Sums, minima and maxima over the arrays of all ranks, with the same bits for any device, thread
// count or partition. Every call is collective.
#pragma once

#include <vector>

#include "common/base/communicator.h"
#include "common/device/buffer.h"

namespace tercet {

class Reducer {
 public:
  Reducer(Device& device, const Communicator& world);

  // A NaN gives +infinity as the maximum and -infinity as the minimum. No values give the reverse.
  [[nodiscard]] double max(const Buffer<double>& values) { return signed_max(values, 1); }
  [[nodiscard]] double min(const Buffer<double>& values) { return -signed_max(values, -1); }

  // The exact sum, rounded once, of each of the `parts` equal pieces of the array.
  [[nodiscard]] std::vector<double> sums(const Buffer<double>& values, int parts = 1);

 private:
  double signed_max(const Buffer<double>& values, double sign);

  Device& device_;
  const Communicator& world_;
  Buffer<double> team_maxima_;
  Buffer<double> maximum_;
  Buffer<Index> team_sums_;
  Buffer<Index> totals_;
};

}  // namespace tercet
