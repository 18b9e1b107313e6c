// CUDA's device functions, under the names that language/prelude_gpu.h uses.
#pragma once

#include "common/device/language/precision.h"

#define TERCET_ON_GPU
#define TERCET_WARP_WIDTH 32
#define TERCET_REFINES_QUOTIENTS
#define TERCET_UNROLL _Pragma("unroll")

namespace tercet::intrinsics {

constexpr unsigned whole_warp = 0xffffffff;

__device__ __forceinline__ Real shuffle(Real value, int lane) {
  return __shfl_sync(whole_warp, value, lane);
}
__device__ __forceinline__ Real shuffle_down(Real value, int offset) {
  return __shfl_down_sync(whole_warp, value, offset);
}
__device__ __forceinline__ Real shuffle_up(Real value, int offset) {
  return __shfl_up_sync(whole_warp, value, offset);
}
__device__ __forceinline__ void barrier() { __syncthreads(); }
__device__ __forceinline__ void fence() { __threadfence(); }
__device__ __forceinline__ void trap() { __trap(); }

// Unlike __ldg, this is dropped if its value is not used.
__device__ __forceinline__ double load_read_only(const double* address) {
  double value = 0;
  asm("ld.global.nc.f64 %0, [%1];" : "=d"(value) : "l"(__cvta_generic_to_global(address)));
  return value;
}

__device__ __forceinline__ float load_read_only(const float* address) {
  float value = 0;
  asm("ld.global.nc.f32 %0, [%1];" : "=f"(value) : "l"(__cvta_generic_to_global(address)));
  return value;
}

// 1/x by Newton's method from the hardware's estimate, whose low word is `low`. With the words
// below, these are the steps of CUDA's own correctly rounded division, less its branch for extreme
// exponents. That branch ends a block of instructions, so no other work can overlap the steps.
__device__ __forceinline__ double refined_reciprocal(double x, int low) {
  double y = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  y = __hiloint2double(__double2hiint(y), low);
  const double error = fma(-x, y, 1.0);
  y = fma(y, fma(error, error, error), y);
  return fma(y, fma(-x, y, 1.0), y);
}

__device__ __forceinline__ double reciprocal(double x) {
  return refined_reciprocal(x, __double2hiint(x) + 0x300402);
}

__device__ __forceinline__ double quotient(double a, double b) {
  const double y = refined_reciprocal(b, 1), guess = a * y;
  return fma(y, fma(-b, guess, a), guess);
}

// In floats, CUDA's reciprocal takes one step.
__device__ __forceinline__ float reciprocal(float x) {
  float y = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return fma(y, fma(-x, y, 1.0F), y);
}

__device__ __forceinline__ float quotient(float a, float b) { return a / b; }

__device__ __forceinline__ void prefetch(const void* address) {
  asm("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

}  // namespace tercet::intrinsics
