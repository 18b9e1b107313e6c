// The hip backend.
#include "common/device/hip/runtime.h"
// After runtime.h, whose names it uses.
#include "common/device/gpu/gpu_device.h"

namespace tercet {

const Driver hip_driver = gpu_driver;

}  // namespace tercet
