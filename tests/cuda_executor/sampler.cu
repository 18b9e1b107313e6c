#include "tests/cuda_executor/sampler.h"

namespace tercet::executor::sampler {

// Not inlined, so that the table is reached by its address.
__device__ __noinline__ int evaluate_apart(const Table& table, longlong2 pair,
                                           std::int64_t* results) {
  evaluate(table, pair.x, pair.y, results);
  return __popcll(pair.x) + 100 * __clzll(pair.y >> (pair.x & 63)) + 10000 * __ffsll(pair.x << 5);
}

__global__ void formulas_kernel(const __grid_constant__ Table table, const longlong2* inputs,
                                std::int64_t* results) {
  std::int64_t* mine = results + threadIdx.x * (formula_count + 1);
  mine[formula_count] = evaluate_apart(table, inputs[threadIdx.x], mine);
}

__global__ void exchanges_kernel(std::int64_t* results) {
  __shared__ std::int64_t reversed[64];
  const std::int64_t value = threadIdx.x * 0x100000001;
  reversed[63 - threadIdx.x] = value;
  __syncthreads();
  std::int64_t* mine = results + threadIdx.x * exchange_count;
  mine[0] = __shfl_up_sync(~0U, value, 3);
  mine[1] = __shfl_down_sync(~0U, value, 2, 8);
  mine[2] = __shfl_xor_sync(~0U, value, 5);
  mine[3] = __shfl_sync(~0U, value, 18, 16);
  mine[4] = __ballot_sync(~0U, threadIdx.x % 4 == 1);
  mine[5] = __any_sync(~0U, threadIdx.x == 40) + 2 * __all_sync(~0U, threadIdx.x != 40);
  mine[6] = reversed[threadIdx.x];
}

const void* const formulas = reinterpret_cast<const void*>(formulas_kernel);
const void* const exchanges = reinterpret_cast<const void*>(exchanges_kernel);

}  // namespace tercet::executor::sampler
