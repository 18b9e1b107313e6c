// Arrays of floats beside Packs of either precision.
//
//   load_singles(array, index)          a Pack from TERCET_PACK_WIDTH floats
//   store_singles(array, index, pack)   the reverse, rounded to nearest
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

#if TERCET_PACK_WIDTH == 1

#define load_singles(array, index) ((Real)(array)[index])
#define store_singles(array, index, pack) ((array)[index] = (float)(pack))

#elif defined(__OPENCL_VERSION__)

typedef TERCET_WIDE(float) __attribute__((aligned(sizeof(float)))) Singles;

#define load_singles(array, index)                                \
  TERCET_WIDE(TERCET_BY_PRECISION(convert_double, convert_float)) \
  (*(__global const Singles*)((array) + (index)))
#define store_singles(array, index, pack) \
  (*(__global Singles*)((array) + (index)) = TERCET_WIDE(convert_float)(pack))

#else

typedef float Singles
    __attribute__((vector_size(TERCET_PACK_WIDTH * sizeof(float)), aligned(sizeof(float))));

TERCET_INLINE Pack load_singles(In<float> array, Index index) {
  return __builtin_convertvector(
      *reinterpret_cast<const Singles*>(address_of(array, index, TERCET_PACK_WIDTH)), Pack);
}

TERCET_INLINE void store_singles(View<float> array, Index index, Pack pack) {
  *reinterpret_cast<Singles*>(address_of(array, index, TERCET_PACK_WIDTH)) =
      __builtin_convertvector(pack, Singles);
}

#endif

TERCET_KERNELS_END
