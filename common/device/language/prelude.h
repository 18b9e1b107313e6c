// The kernel language: what C++, CUDA, HIP and OpenCL C 1.2 share, plus the names in the prelude.
// docs/architecture.md lists them. OpenCL builds get prelude_opencl.h in place of this file.
#pragma once

#ifdef TERCET_ON_GPU  // a backend's intrinsics.h defines it
#include "common/device/language/prelude_gpu.h"
#else
#include "common/device/language/prelude_cpu.h"
#endif
