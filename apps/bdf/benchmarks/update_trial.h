// The benchmark's arrays for one precision and one kind of field.
#pragma once

#include <memory>

#include "common/device/device.h"
#include "common/reduce/checksum.h"

namespace tercet::bdf {

// The last is both together with the field's extrapolation, as the solver runs them.
enum class Update { bdf, ext, fused };

class UpdateTrial {
 public:
  virtual ~UpdateTrial() = default;

  // Launches an update, or the stream kernel with the same reads and writes.
  virtual void run(Update update, int order, bool stream) = 0;

  // The compulsory traffic of a point.
  [[nodiscard]] virtual double bytes_per_point(Update update, int order, bool stream) const = 0;

  // Runs the update on fresh data, and returns its largest difference from an evaluation in long
  // double, in units of the precision's epsilon times the sum of the terms' magnitudes.
  virtual double largest_error(Update update, int order, int label, Checksum& checksum) = 0;
};

// For the points first <= k < first + count of each component.
std::unique_ptr<UpdateTrial> make_trial(Device& device, bool single, int components, Index first,
                                        Index count);

}  // namespace tercet::bdf
