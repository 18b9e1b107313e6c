// The updates in double precision.
#pragma once

#include "common/device/language/kernel.h"

#define BDF_PRECISION tercet::bdf::in_double
#define BDF_LOAD(array, at) load_pack(array, at)
#define BDF_STORE(array, at, value) store_pack(array, at, value)

TERCET_KERNELS_BEGIN(BDF_PRECISION)
typedef double Real;
typedef Pack RealPack;
TERCET_KERNELS_END

#include "kernels/bdf/updates.h"
