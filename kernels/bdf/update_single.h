// The updates in single precision, for the benchmark.
#pragma once

#include "common/device/language/singles.h"

#define BDF_PRECISION tercet::bdf::in_single
#define BDF_LOAD(array, at) load_singles(array, at)
#define BDF_STORE(array, at, value) store_singles(array, at, value)

TERCET_KERNELS_BEGIN(BDF_PRECISION)
typedef float Real;
typedef SinglePack RealPack;
TERCET_KERNELS_END

#include "kernels/bdf/updates.h"
