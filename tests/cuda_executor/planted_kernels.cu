#include "tests/cuda_executor/planted_kernels.h"

#define PLANTED(name)                                                    \
  __global__ void name##_kernel(double*, const double*, bool);           \
  const void* const name = reinterpret_cast<const void*>(name##_kernel); \
  __global__ void name##_kernel(double* values, const double* same_values, bool is_mended)

namespace tercet::executor::planted {

extern __shared__ double scratch[];

__device__ unsigned global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

PLANTED(overrun) { values[global_index() + (is_mended ? 0 : 1)] = 1; }

PLANTED(shared_overrun) { scratch[threadIdx.x + (is_mended ? 0 : 1)] = 1; }

PLANTED(misaligned_pair) {
  if (global_index() == 0) *reinterpret_cast<double2*>(values + (is_mended ? 2 : 1)) = {1, 2};
}

// The first block sets it all, which must not excuse the second.
PLANTED(unset_scratch) {
  if (is_mended || blockIdx.x == 0 || threadIdx.x > 0) scratch[threadIdx.x] = 1;
  __syncthreads();
  values[global_index()] = scratch[0];
}

// The executor's order gives the right answer even so.
PLANTED(shared_race) {
  scratch[threadIdx.x] = threadIdx.x;
  if (is_mended) __syncthreads();
  values[global_index()] = scratch[threadIdx.x / 2];
}

// The writer itself is the first of the readers.
PLANTED(overwritten_scratch) {
  scratch[threadIdx.x] = 1;
  __syncthreads();
  values[global_index()] = scratch[0];
  if (is_mended) __syncthreads();
  if (threadIdx.x == 0) scratch[0] = 2;
}

PLANTED(race_within_warp) {
  values[global_index()] = 1;
  if (is_mended) __syncwarp();
  scratch[threadIdx.x] = values[global_index() ^ 1];
}

PLANTED(race_between_blocks) {
  if (threadIdx.x == 0 && is_mended) atomicAdd(values, 1.0);
  if (threadIdx.x == 0 && !is_mended) values[0] += 1;
}

PLANTED(plain_read_of_atomic) {
  atomicAdd(values, 1.0);
  scratch[threadIdx.x] = is_mended ? *static_cast<volatile double*>(values) : __ldcg(values);
}

// The last block to take a ticket reads what the first has stored.
PLANTED(unpublished_result) {
  if (threadIdx.x > 0) return;
  values[1 + blockIdx.x] = 1;
  if (is_mended) __threadfence();
  if (atomicAdd(values, 1.0) == gridDim.x - 1) {
    __threadfence();
    values[3] = values[1] + values[2];
  }
}

PLANTED(disagreeing_stores) { values[0] = is_mended ? 1 : threadIdx.x; }

PLANTED(divergent_barrier) {
  if (is_mended || threadIdx.x % 2 == 0) __syncthreads();
}

PLANTED(skipped_barrier) {
  if (is_mended || threadIdx.x < 32) __syncthreads();
}

PLANTED(divergent_shuffle) {
  if (threadIdx.x % 32 < 16)
    values[global_index()] = __shfl_xor_sync(is_mended ? 0xffff : ~0U, 1.0, 1);
  __syncthreads();
}

PLANTED(write_after_read_only) {
  const double* value = &same_values[global_index()];
  values[global_index()] = 1 + (is_mended ? __ldcg(value) : __ldg(value));
}

PLANTED(unknown_instruction) { asm volatile("pmevent 1;"); }

__global__ void __launch_bounds__(64) add_one_kernel(const double* from, double* to) {
  to[global_index()] = from[global_index()] + 1;
}
const void* const add_one = reinterpret_cast<const void*>(add_one_kernel);

}  // namespace tercet::executor::planted
