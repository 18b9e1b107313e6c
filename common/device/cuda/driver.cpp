// The cuda backend.
#include "common/device/cuda/runtime.h"
// After runtime.h, whose names it uses.
#include "common/device/gpu/gpu_device.h"

namespace tercet {

const Driver cuda_driver = gpu_driver;

}  // namespace tercet
