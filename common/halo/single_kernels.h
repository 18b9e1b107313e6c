// The kernels of a halo exchange and a gather-scatter in single precision.
#pragma once

#define HALO_PRECISION tercet::in_single
#define HALO_REAL float
#include "common/halo/copy_sums.h"
#include "common/halo/packing.h"
#undef HALO_PRECISION
#undef HALO_REAL
