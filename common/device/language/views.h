// Non-owning array views: the C++, CUDA and HIP form of a kernel's array parameters.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "common/device/language/precision.h"

#ifdef TERCET_ON_GPU
#define TERCET_INLINE __device__ __forceinline__
#elif defined(__OPTIMIZE__) && !defined(TERCET_IS_UNOPTIMISED) && !defined(TERCET_CHECK_BOUNDS)
#define TERCET_INLINE [[gnu::always_inline]] inline
#else  // Inlined calls would keep all their branches or checks, and take gigabytes to compile.
#define TERCET_INLINE inline
#endif

// Kernel code has internal linkage, so modules may give one name different meanings.
#define TERCET_KERNELS_BEGIN(space) \
  namespace space {                 \
  namespace {
#define TERCET_KERNELS_END \
  }                        \
  }
#define TERCET_CONSTANT constexpr

// A parameter's access mode is also its declaration of memory traffic (see launch.h).
// nvcc loads through the read-only cache only from a kernel's own `restrict` parameters, so it gets
// bare pointers, which are the first member of a View.
#if defined(TERCET_ON_GPU) && !defined(TERCET_CHECK_BOUNDS)
#define TERCET_IN(type) const type* __restrict__
#define TERCET_OUT(type) type*
#define TERCET_INOUT(type) type*
#define TERCET_PARTIALS(type) type*
#else
#define TERCET_IN(type) In<type>
#define TERCET_OUT(type) Out<type>
#define TERCET_INOUT(type) InOut<type>
#define TERCET_PARTIALS(type) Partials<type>
#endif

namespace tercet {

static_assert(sizeof(Index) == 8, "Tercet needs a 64-bit long");

#ifdef TERCET_CHECK_BOUNDS
[[noreturn, gnu::cold]] inline void report_out_of_bounds(Index index, Index first, Index end) {
  std::fprintf(stderr, "index %ld is out of bounds [%ld, %ld)\n", index, first, end);
  std::abort();
}
#endif

// Stops a bounds-checked build unless first <= index < end.
TERCET_INLINE void check_bounds([[maybe_unused]] Index index, [[maybe_unused]] Index first,
                                [[maybe_unused]] Index end) {
#ifdef TERCET_CHECK_BOUNDS
  if (index >= first && index < end) return;
#ifdef TERCET_ON_GPU
  printf("index %ld is out of bounds [%ld, %ld)\n", index, first, end);
  intrinsics::trap();
#else
  report_out_of_bounds(index, first, end);
#endif
#endif
}

template <class T>
struct View {
  T* data;
  Index size;

  TERCET_INLINE T& operator[](Index index) const {
    check_bounds(index, 0, size);
    return data[index];
  }
};

// The address of the first of `count` consecutive elements.
template <class T>
TERCET_INLINE T* address_of(View<T> view, Index index, Index count = 1) {
  check_bounds(index, 0, view.size - count + 1);
  return view.data + index;
}

template <class T>
TERCET_INLINE T* address_of(T* array, Index index, Index /*count*/ = 1) {
  return array + index;
}

template <class T>
struct In : View<const T> {};

template <class T>
struct Out : View<T> {};

template <class T>
struct InOut : View<T> {
  TERCET_INLINE operator In<T>() const { return {{this->data, this->size}}; }
  TERCET_INLINE operator Out<T>() const { return {{this->data, this->size}}; }
};

// An output with far fewer values than the kernel has points, such as one per team.
template <class T>
struct Partials : View<T> {};

// The type of a TERCET_TABLE parameter in a kernel that is compiled for the host.
template <class T>
struct Constants : View<const T> {
  const T* on_host;
};

// The rest of an array, from one element on.
template <class Array>
TERCET_INLINE Array array_from(Array view, Index first) {
  return {{view.data + first, view.size - first}};
}

template <class T>
TERCET_INLINE T* array_from(T* array, Index first) {
  return array + first;
}

// Whether an optional array was passed. It is false if the host gave an empty Buffer.
template <class T>
TERCET_INLINE bool is_given(View<T> view) {
  return view.data != nullptr;
}

TERCET_INLINE bool is_given(const void* array) { return array != nullptr; }

using Scratch = View<Real>;
using IndexScratch = View<Index>;

}  // namespace tercet
