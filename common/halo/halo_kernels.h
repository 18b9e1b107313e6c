// The kernels of a halo exchange in double precision.
#pragma once

#define HALO_PRECISION tercet
#define HALO_REAL double
#include "common/halo/packing.h"
#undef HALO_PRECISION
#undef HALO_REAL
