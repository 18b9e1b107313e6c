// Kernel prelude for the cpu backend. A team is one thread, and a Pack is one SIMD register.
#pragma once

#include <atomic>
#include <bit>
#include <cmath>

// CMake refuses the flags that it can see. This catches those of a compiler's wrapper.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    __FINITE_MATH_ONLY__
#error "Tercet cannot be built with fast-math flags, which change its bits and hide NaNs"
#endif

#include "common/device/language/simd_intrinsics.h"
#include "common/device/language/views.h"

#define TERCET_KERNEL inline void
#define TERCET_KERNEL_AT(lanes) TERCET_KERNEL
#define TERCET_ENTRY TERCET_KERNEL
#define TERCET_ENTRY_AT(lanes) TERCET_KERNEL
#define TERCET_ENTRY_TABLE(size) TERCET_TABLE(size)
#define TERCET_TABLE(size) Constants<Real>
#define TERCET_ROLLED _Pragma("GCC unroll 1")
#define TERCET_IN_ORDER
#define TERCET_OUTLINE [[gnu::noinline]] inline
#ifdef __SANITIZE_ADDRESS__
#define TERCET_ACROSS_ARRAYS
#else
// Before a short loop that steps from array to array. Were one load to serve them all, the core's
// stride prefetcher would follow it past the last, and fetch what nothing needs.
#define TERCET_ACROSS_ARRAYS _Pragma("GCC unroll 8")
#endif
#ifdef __SANITIZE_ADDRESS__
#define TERCET_UNROLL     // GCC cannot unroll a loop whose limit the sanitizers check
#elif defined(__clang__)  // given a count, Clang unrolls in part before it has inlined
#define TERCET_UNROLL _Pragma("clang loop unroll(full)")
#else
#define TERCET_UNROLL _Pragma("GCC unroll 32")
#endif

#if defined(__AVX512F__)
#define TERCET_PACK_BYTES 64
#define TERCET_X86(name) TERCET_BY_PRECISION(_mm512_##name##_pd, _mm512_##name##_ps)
#elif defined(__AVX__)
#define TERCET_PACK_BYTES 32
#define TERCET_X86(name) TERCET_BY_PRECISION(_mm256_##name##_pd, _mm256_##name##_ps)
#elif defined(__SSE2__)
#define TERCET_PACK_BYTES 16
#define TERCET_X86(name) TERCET_BY_PRECISION(_mm_##name##_pd, _mm_##name##_ps)
#elif defined(__ARM_FEATURE_SVE_BITS) && \
    (__ARM_FEATURE_SVE_BITS == 256 || __ARM_FEATURE_SVE_BITS == 512)
#define TERCET_PACK_BYTES (__ARM_FEATURE_SVE_BITS / 8)
#define TERCET_SVE
#elif defined(__aarch64__)
#define TERCET_PACK_BYTES 16
#define TERCET_NEON(name) TERCET_BY_PRECISION(name##_f64, name##_f32)
#else
#define TERCET_PACK_BYTES 16
#endif
#define TERCET_PACK_WIDTH (TERCET_PACK_BYTES / TERCET_BY_PRECISION(8, 4))

namespace tercet {

struct Team {
  Index index;
  Index count;
  View<double> scratch;
};

TERCET_INLINE Index team_index(Team team) { return team.index; }
TERCET_INLINE Index team_count(Team team) { return team.count; }
TERCET_INLINE int team_size(Team /*team*/) { return 1; }
TERCET_INLINE int team_lane(Team /*team*/) { return 0; }
TERCET_INLINE void team_barrier(Team /*team*/) {}
TERCET_INLINE void team_array_barrier(Team /*team*/) {}
TERCET_INLINE IndexScratch team_index_scratch(Team team) {
  return {reinterpret_cast<Index*>(team.scratch.data), team.scratch.size};
}

// Atomic operations on integers that teams share. Each returns the value from before.
TERCET_INLINE Index add_atomically(View<Index> array, Index index, Index amount) {
  return std::atomic_ref(array[index]).fetch_add(amount);
}

TERCET_INLINE Index clear_atomically(View<Index> array, Index index) {
  return std::atomic_ref(array[index]).exchange(0);
}

TERCET_INLINE void device_fence() {}  // the atomics above are sequentially consistent

TERCET_INLINE Index bits_of(double value) { return std::bit_cast<Index>(value); }

// Each precision's functions have a namespace of their own, so that both can be linked.
#define TERCET_PRECISION_SPACE TERCET_BY_PRECISION(in_double, in_single)
inline namespace TERCET_PRECISION_SPACE {

using std::ldexp;

TERCET_INLINE Scratch team_scratch(Team team) {
  return {reinterpret_cast<Real*>(team.scratch.data),
          team.scratch.size * TERCET_BY_PRECISION(1, 2)};
}

using TableView = View<const Real>;

using Pack [[gnu::vector_size(TERCET_PACK_BYTES)]] = Real;
using Mask = decltype(Pack{} < Pack{});
// Clang lowers a vector's alignment only through a typedef.
typedef Real UnalignedPack __attribute__((vector_size(TERCET_PACK_BYTES), aligned(sizeof(Real))));

// x - 0 keeps the sign of zero.
TERCET_INLINE Pack splat(double value) { return static_cast<Real>(value) - Pack{}; }
TERCET_INLINE Pack choose(Mask mask, Pack yes, Pack no) { return mask ? yes : no; }

// (first, first + 1, ...)
TERCET_INLINE Pack pack_indices(int first) {
  Pack offsets{};
  for (int k = 0; k < TERCET_PACK_WIDTH; ++k) offsets[k] = static_cast<Real>(k);
  return offsets + static_cast<Real>(first);
}

TERCET_INLINE Real pack_element(Pack pack, int k) { return pack[k]; }

TERCET_INLINE Pack pack_of(const Real* elements) {
  return *reinterpret_cast<const UnalignedPack*>(elements);
}

TERCET_INLINE Pack copysign(Pack magnitude, Pack sign) {
  const auto sign_bit = reinterpret_cast<Mask>(splat(-0.0));
  return reinterpret_cast<Pack>((reinterpret_cast<Mask>(magnitude) & ~sign_bit) |
                                (reinterpret_cast<Mask>(sign) & sign_bit));
}

using std::fabs, std::sqrt;  // for lone numbers

TERCET_INLINE Pack fabs(Pack value) { return copysign(value, Pack{}); }

#ifdef TERCET_X86
TERCET_INLINE Pack lesser(Pack a, Pack b) { return TERCET_X86(min)(a, b); }
TERCET_INLINE Pack greater(Pack a, Pack b) { return TERCET_X86(max)(a, b); }
#else
TERCET_INLINE Pack lesser(Pack a, Pack b) { return a < b ? a : b; }
TERCET_INLINE Pack greater(Pack a, Pack b) { return a > b ? a : b; }
#endif

#ifdef TERCET_SVE
typedef TERCET_BY_PRECISION(svfloat64_t, svfloat32_t) SvePack
    __attribute__((arm_sve_vector_bits(__ARM_FEATURE_SVE_BITS)));
#endif

TERCET_INLINE Pack sqrt(Pack value) {
#if defined(TERCET_X86)
  return TERCET_X86(sqrt)(value);
#elif defined(TERCET_SVE)
  return SvePack(svsqrt_x(svptrue_b8(), SvePack(value)));
#elif defined(TERCET_NEON)
  return TERCET_NEON(vsqrtq)(value);
#else
  for (int k = 0; k < TERCET_PACK_WIDTH; ++k) value[k] = std::sqrt(value[k]);
  return value;
#endif
}

TERCET_INLINE Pack fma(Pack a, Pack b, Pack c) {
#if defined(TERCET_X86) && defined(__FMA__)
  return TERCET_X86(fmadd)(a, b, c);
#elif defined(TERCET_SVE)
  return SvePack(svmad_x(svptrue_b8(), SvePack(a), SvePack(b), SvePack(c)));
#elif defined(TERCET_NEON)
  return TERCET_NEON(vfmaq)(c, a, b);
#else
  for (int k = 0; k < TERCET_PACK_WIDTH; ++k) c[k] = std::fma(a[k], b[k], c[k]);
  return c;
#endif
}

template <class T>
TERCET_INLINE Pack load_pack(View<T> view, Index index) {
  static_assert(sizeof(T) == sizeof(Real), "a Pack is loaded from an array of Real");
  check_bounds(index, 0, view.size - TERCET_PACK_WIDTH + 1);
  return *reinterpret_cast<const UnalignedPack*>(view.data + index);
}

TERCET_INLINE void store_pack(View<Real> view, Index index, Pack value) {
  check_bounds(index, 0, view.size - TERCET_PACK_WIDTH + 1);
  *reinterpret_cast<UnalignedPack*>(view.data + index) = value;
}

// A hint that the element will be used soon.
template <class T>
TERCET_INLINE void fetch_ahead(View<T> view, Index index) {
  __builtin_prefetch(&view[index], 0, 2);
}

// The same, into the nearest cache.
template <class T>
TERCET_INLINE void fetch_near(View<T> view, Index index) {
  __builtin_prefetch(&view[index], 0, 3);
}

// The same for an element that will be written: a CPU must read a cache line before it stores to
// it.
TERCET_INLINE void fetch_for_store(View<Real> view, Index index) { fetch_ahead(view, index); }

}  // namespace TERCET_PRECISION_SPACE
}  // namespace tercet
