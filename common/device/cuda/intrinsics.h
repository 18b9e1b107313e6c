// CUDA's device functions, under the names that language/prelude_gpu.h uses.
#pragma once

#define TERCET_ON_GPU
#define TERCET_WARP_WIDTH 32
#define TERCET_UNROLL _Pragma("unroll")

namespace tercet::intrinsics {

constexpr unsigned whole_warp = 0xffffffff;

__device__ __forceinline__ double shuffle(double value, int lane) {
  return __shfl_sync(whole_warp, value, lane);
}
__device__ __forceinline__ double shuffle_down(double value, int offset) {
  return __shfl_down_sync(whole_warp, value, offset);
}
__device__ __forceinline__ double shuffle_up(double value, int offset) {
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

__device__ __forceinline__ void prefetch(const void* address) {
  asm("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

}  // namespace tercet::intrinsics
