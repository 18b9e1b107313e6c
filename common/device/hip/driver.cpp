// The hip backend.
#include "common/device/hip/runtime.h"
// The shared code needs those names.
#include "common/device/gpu/gpu_device.h"

namespace tercet {

const Driver hip_driver = gpu_driver;

}  // namespace tercet
