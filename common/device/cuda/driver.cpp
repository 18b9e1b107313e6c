// The cuda backend.
#include "common/device/cuda/runtime.h"
// The shared code needs those names.
#include "common/device/gpu/gpu_device.h"

namespace tercet {

const Driver cuda_driver = gpu_driver;

}  // namespace tercet
