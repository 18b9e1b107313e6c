// Types that host code and kernels both see, written in the subset that C++ and OpenCL C share.
#pragma once

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define TERCET_TYPES_BEGIN(space)
#define TERCET_TYPES_END
#else
#define TERCET_TYPES_BEGIN(space) namespace space {
#define TERCET_TYPES_END }
#endif

TERCET_TYPES_BEGIN(tercet)

// Offsets and counts. `long` has 64 bits in OpenCL C and on every supported host.
typedef long Index;
typedef unsigned short ShortIndex;

// The points i0 <= i < i1, j0 <= j < j1.
typedef struct {
  int i0, i1, j0, j1;
} Box;

TERCET_TYPES_END
