// HIP's device functions, under the names that language/prelude_gpu.h uses.
#pragma once

#include <hip/hip_runtime.h>

#include "common/device/language/precision.h"

#define TERCET_ON_GPU
#if HIP_VERSION_MAJOR < 6
#define TERCET_WARP_WIDTH __AMDGCN_WAVEFRONT_SIZE  // which later compilers drop
#elif defined(__GFX8__) || defined(__GFX9__)
#define TERCET_WARP_WIDTH 64  // Instinct
#else
#define TERCET_WARP_WIDTH 32  // Radeon
#endif
// Given a plain "unroll", clang 15 unrolls a loop in part before inlining has told it the length.
#define TERCET_UNROLL _Pragma("clang loop unroll(full)")

namespace tercet::intrinsics {

__device__ __forceinline__ Real shuffle(Real value, int lane) {
  return __shfl(value, lane, TERCET_WARP_WIDTH);
}
__device__ __forceinline__ Real shuffle_down(Real value, int offset) {
  return __shfl_down(value, offset, TERCET_WARP_WIDTH);
}
__device__ __forceinline__ Real shuffle_up(Real value, int offset) {
  return __shfl_up(value, offset, TERCET_WARP_WIDTH);
}

// __syncthreads() and __threadfence(), which in HIP 5 call a function that newer device libraries
// lack.
__device__ __forceinline__ void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__device__ __forceinline__ void fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

__device__ __forceinline__ Real load_read_only(const Real* address) { return *address; }
__device__ __forceinline__ void trap() { __builtin_trap(); }
__device__ __forceinline__ void prefetch(const void* /*address*/) {
}  // Instinct has no such instruction

}  // namespace tercet::intrinsics
