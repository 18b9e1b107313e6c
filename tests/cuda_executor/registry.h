// The kernels that the program's objects register as it starts.
#pragma once

#include "tests/cuda_executor/kernel.h"

namespace tercet::executor {

// The kernel whose host-side function has this address. Its module is read on first use.
Kernel& kernel_at(const void* entry);

}  // namespace tercet::executor
