// Keeping the building of kernels out of timed work.
#pragma once

#include "common/base/error.h"
#include "common/device/device.h"

namespace tercet {

// OpenCL and CUDA finish building a kernel at its first launch. So `rehearsal` should launch each
// kernel of a step, on values that are thrown away. Ranks may have different backends, so one that
// communicates must be run by all of them or by none.
template <class Rehearsal>
void warm_up(Device& device, const Rehearsal& rehearsal) {
  if (device.is_watched()) return;  // so that all backends give the same trace
  try {
    rehearsal();
  } catch (const SharedError&) {
    return;  // the run itself reports any failure that it meets
  }
  device.synchronize();
}

}  // namespace tercet
