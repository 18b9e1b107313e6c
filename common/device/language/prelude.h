// The kernel language: what C++, CUDA and OpenCL C 1.2 share, plus the names in the prelude.
// docs/architecture.md lists them. OpenCL builds get prelude_opencl.h in place of this file.
#pragma once

#ifdef __CUDACC__
#include "common/device/language/prelude_cuda.h"
#else
#include "common/device/language/prelude_cpu.h"
#endif
