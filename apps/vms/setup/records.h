// Vectors within the flat arrays that the host and the kernels exchange.
#pragma once

#include <span>

#include "common/base/point.h"

namespace tercet::vms {

inline Point point_at(std::span<const double> values, std::size_t first) {
  return {values[first], values[first + 1], values[first + 2]};
}

inline void set_point(std::span<double> values, std::size_t first, Point point) {
  std::ranges::copy(point, values.subspan(first, 3).begin());
}

// Of records that begin with (u, p).
inline void shift_pressures(std::span<double> values, std::size_t record_size, double shift) {
  for (std::size_t k = 3; k < values.size(); k += record_size) values[k] += shift;
}

// Values `first` to `first + count` of each record of `size`.
struct Columns {
  std::size_t size, first, count;

  [[nodiscard]] std::size_t place(std::size_t k) const {
    return k / count * size + first + k % count;
  }

  [[nodiscard]] std::vector<double> of(const std::vector<double>& records) const {
    std::vector<double> values(records.size() / size * count);
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = records[place(k)];
    return values;
  }
};

}  // namespace tercet::vms
