// Makes the rest of a kernel file compute in single precision, so that the same formulas serve
// both.
//
// Real is float. A Pack fills the same register as before, with twice as many values, and scratch
// holds twice as many. A Table holds two floats in each of its doubles, which table_value() reads.
// Packs keep + - * /, fma, choose, splat, load_pack and store_pack.
#pragma once

#include "common/device/language/kernel.h"

// NOLINTBEGIN(readability-identifier-naming): macros take the place of types and functions
#define TERCET_IN_SINGLES

#if TERCET_PACK_WIDTH == 8
#undef TERCET_PACK_WIDTH
#define TERCET_PACK_WIDTH 16
#elif TERCET_PACK_WIDTH == 4
#undef TERCET_PACK_WIDTH
#define TERCET_PACK_WIDTH 8
#elif TERCET_PACK_WIDTH == 2
#undef TERCET_PACK_WIDTH
#define TERCET_PACK_WIDTH 4
#endif

TERCET_KERNELS_BEGIN(tercet)

#ifdef __OPENCL_VERSION__

#if TERCET_PACK_WIDTH == 1
typedef float FloatPack;
#else
typedef TERCET_WIDE(float) FloatPack;
TERCET_STORE_WHOLE(__global, float, FloatPack)
TERCET_STORE_WHOLE(__local, float, FloatPack)
#endif
typedef __local float* FloatScratch;
#undef team_scratch
#define team_scratch(team) ((FloatScratch)(team))
#define table_value(table, index) (((__constant float*)(table))[index])
#define splat(value) ((FloatPack)((float)(value)))

#else

using FloatScratch = View<float>;

TERCET_INLINE FloatScratch float_scratch(Team team) {
  const Scratch doubles = team_scratch(team);
  return {reinterpret_cast<float*>(doubles.data), 2 * doubles.size};
}

TERCET_INLINE float table_value(TableView table, int index) {
  return reinterpret_cast<const float*>(&table[0])[index];
}

#define team_scratch float_scratch

#if TERCET_PACK_WIDTH == 1

using FloatPack = float;
#define splat(value) static_cast<float>(value)
#define store_pack(array, index, value) ((array)[index] = (value))
#define load_pack(array, index) ((array)[index])

#else

typedef float FloatPack __attribute__((vector_size(4 * TERCET_PACK_WIDTH)));
typedef float UnalignedFloats __attribute__((vector_size(4 * TERCET_PACK_WIDTH), aligned(4)));

template <class T>
TERCET_INLINE FloatPack load_floats(View<T> view, Index index) {
  check_bounds(index, 0, view.size - TERCET_PACK_WIDTH + 1);
  return *reinterpret_cast<const UnalignedFloats*>(view.data + index);
}

TERCET_INLINE void store_floats(View<float> view, Index index, FloatPack value) {
  check_bounds(index, 0, view.size - TERCET_PACK_WIDTH + 1);
  *reinterpret_cast<UnalignedFloats*>(view.data + index) = value;
}

TERCET_INLINE FloatPack fma_floats(FloatPack a, FloatPack b, FloatPack c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__FMA__)
  return _mm256_fmadd_ps(a, b, c);
#elif defined(TERCET_NEON)
  return vfmaq_f32(c, a, b);
#else
  for (int k = 0; k < TERCET_PACK_WIDTH; ++k) c[k] = std::fma(a[k], b[k], c[k]);
  return c;
#endif
}

#define splat(value) (static_cast<float>(value) - FloatPack{})
#define load_pack load_floats
#define store_pack store_floats
#define fma fma_floats

#endif
#endif

TERCET_KERNELS_END

#define Pack FloatPack
#define Scratch FloatScratch
#define choose(mask, yes, no) ((mask) ? (yes) : (no))
// NOLINTEND(readability-identifier-naming)
