// Sums, minima and maxima over the arrays of all ranks, with the same bits for any device, thread
// count or partition. Every call that gives a result is collective.
#pragma once

#include <vector>

#include "common/base/communicator.h"
#include "common/device/pinned.h"
#include "common/reduce/limbs.h"

namespace tercet {

class Reducer {
 public:
  static constexpr int most_parts = 64;  // whose sums fit the scratch of any GPU

  Reducer(Device& device, const Communicator& world);

  // The values are doubles or floats, and the results always doubles.

  // A NaN gives +infinity as the maximum and -infinity as the minimum. No values give the reverse.
  template <class T = double>
  [[nodiscard]] double max(const Buffer<T>& values) {
    return start_max(values), finish_max();
  }
  template <class T = double>
  [[nodiscard]] double min(const Buffer<T>& values) {
    return start_signed_max(values, -1), -finish_max();
  }

  // max() in two halves. Work launched between them keeps the device busy while the host waits.
  template <class T = double>
  void start_max(const Buffer<T>& values) {
    start_signed_max(values, 1);
  }
  [[nodiscard]] double finish_max();

  // The exact sum, rounded once, of each of the `parts` equal pieces of the array.
  template <class T = double>
  [[nodiscard]] std::vector<double> sums(const Buffer<T>& values, int parts = 1);

  // The same, for later kernels. On one rank this is one launch, and the host does not wait.
  template <class T = double>
  void sums_into(const Buffer<T>& values, int parts, Buffer<double>& results, Index first = 0);

  // What a kernel needs to call sum_exactly() itself, over this rank's values alone.
  struct SumLaunch {
    Teams teams;
    SumShape shape;
    Buffer<Index>& tally;
  };
  [[nodiscard]] SumLaunch launch_for_sums(Index size, int parts);

 private:
  template <class T = double>
  void start_signed_max(const Buffer<T>& values, double sign);

  Device& device_;
  const Communicator& world_;
  Buffer<double> team_maxima_;
  Buffer<double> maximum_;
  Readback<double> largest_;
  Buffer<Index> tally_;
  Buffer<Index> limbs_;
};

}  // namespace tercet
