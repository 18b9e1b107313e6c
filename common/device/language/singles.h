// Single precision: a SinglePack has as many floats as a Pack has doubles.
//
//   SinglePack, with + - * /;  load_singles(view, index);  store_singles(view, index, pack)
//   narrowed(Pack) and widened(SinglePack) convert
#pragma once

#include "common/device/language/kernel.h"

TERCET_KERNELS_BEGIN(tercet)

#if defined(__OPENCL_VERSION__) && TERCET_PACK_WIDTH > 1

typedef TERCET_WIDE(float) SinglePack;
#define load_singles(view, index) load_pack(view, index)
#define store_singles(view, index, pack) store_pack(view, index, pack)
#define narrowed(pack) TERCET_WIDE(convert_float)(pack)
#define widened(pack) TERCET_WIDE(convert_double)(pack)

#elif TERCET_PACK_WIDTH == 1

typedef float SinglePack;
#define load_singles(view, index) ((view)[index])
#define store_singles(view, index, pack) ((view)[index] = (pack))
#define narrowed(pack) ((float)(pack))
#define widened(pack) ((double)(pack))

#else

typedef float SinglePack __attribute__((vector_size(4 * TERCET_PACK_WIDTH)));
typedef float UnalignedSingles __attribute__((vector_size(4 * TERCET_PACK_WIDTH), aligned(4)));

template <class T>
TERCET_INLINE SinglePack load_singles(View<T> view, Index index) {
  check_bounds(index, 0, view.size - TERCET_PACK_WIDTH + 1);
  return *reinterpret_cast<const UnalignedSingles*>(view.data + index);
}

TERCET_INLINE void store_singles(View<float> view, Index index, SinglePack pack) {
  check_bounds(index, 0, view.size - TERCET_PACK_WIDTH + 1);
  *reinterpret_cast<UnalignedSingles*>(view.data + index) = pack;
}

TERCET_INLINE SinglePack narrowed(Pack pack) { return __builtin_convertvector(pack, SinglePack); }
TERCET_INLINE Pack widened(SinglePack pack) { return __builtin_convertvector(pack, Pack); }

#endif

TERCET_KERNELS_END
