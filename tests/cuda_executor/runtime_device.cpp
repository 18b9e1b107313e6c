// The part of the stand-in CUDA runtime that describes the device and its kernels. The device has
// an H100's limits, but only two multiprocessors, so that launches stay small.
#include "tests/cuda_executor/runtime_device.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "tests/cuda_executor/environment.h"
#include "tests/cuda_executor/memory.h"
#include "tests/cuda_executor/registry.h"

namespace tercet::executor {
namespace {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t default_memory_bytes = std::size_t{4} << 30;
constexpr std::size_t reserved_shared_bytes = kibibyte;  // of each block
constexpr int threads_per_multiprocessor = 2048;
constexpr int blocks_per_multiprocessor = 32;

cudaError_t last_error = cudaSuccess;

std::size_t usable_bytes() { return setting("TERCET_EXECUTOR_FREE_BYTES", default_memory_bytes); }
std::size_t total_bytes() { return std::max(usable_bytes(), default_memory_bytes); }

}  // namespace

cudaError_t fail(cudaError_t error) { return last_error = error; }

std::size_t free_bytes() {
  return usable_bytes() - std::min(usable_bytes(), device_bytes_in_use());
}

std::size_t shared_bytes_per_block() {
  return setting("TERCET_EXECUTOR_SHARED_BYTES", 227 * kibibyte);
}

}  // namespace tercet::executor

using namespace tercet::executor;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorNoDevice:
      return "no CUDA-capable device is detected";
    case cudaErrorInvalidDevice:
      return "invalid device ordinal";
    case cudaErrorNotReady:
      return "device not ready";
    case cudaErrorInvalidResourceHandle:
      return "invalid resource handle";
    case cudaErrorGraphExecUpdateFailure:
      return "the graph update was not performed";
    default:
      return "invalid argument";
  }
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  *count = visible != nullptr && *visible == '\0' ? 0 : 1;
  return *count > 0 ? cudaSuccess : fail(cudaErrorNoDevice);
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (device != 0) return fail(cudaErrorInvalidDevice);
  *properties = {.name = "Simulated GPU (Tercet's PTX executor)"};
  const std::uint64_t identity = setting("TERCET_EXECUTOR_SAME_UUID") != 0 ? 1 : 1 + rank();
  std::memcpy(properties->uuid.bytes, &identity, sizeof identity);
  if (setting("TERCET_EXECUTOR_MIG") != 0) std::strcat(+properties->name, " MIG 1g.10gb");
  const auto capability = static_cast<int>(setting("TERCET_EXECUTOR_CAPABILITY", 90));
  properties->major = capability / 10;
  properties->minor = capability % 10;
  properties->totalGlobalMem = total_bytes();
  properties->multiProcessorCount = 2;
  properties->warpSize = warp_size;
  properties->maxThreadsPerBlock = 1024;
  properties->maxThreadsPerMultiProcessor = threads_per_multiprocessor;
  properties->maxBlocksPerMultiProcessor = blocks_per_multiprocessor;
  properties->regsPerBlock = properties->regsPerMultiprocessor = 65536;
  properties->sharedMemPerBlock = std::min(48 * kibibyte, shared_bytes_per_block());
  properties->sharedMemPerBlockOptin = shared_bytes_per_block();
  properties->sharedMemPerMultiprocessor = shared_bytes_per_block() + reserved_shared_bytes;
  properties->reservedSharedMemPerBlock = reserved_shared_bytes;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = free_bytes();
  *total = total_bytes();
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* entry) {
  const Kernel& kernel = kernel_at(entry);
  *attributes = {.sharedSizeBytes = kernel.static_shared_bytes};
  attributes->maxThreadsPerBlock = static_cast<int>(kernel.function.max_threads);
  attributes->maxDynamicSharedSizeBytes = static_cast<int>(kernel.max_dynamic_shared_bytes);
  attributes->numRegs = 32;  // PTX does not say; so few never limit the occupancy
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* entry, cudaFuncAttribute attribute, int value) {
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  Kernel& kernel = kernel_at(entry);
  const auto bytes = static_cast<std::size_t>(value);
  if (value < 0 || kernel.static_shared_bytes + bytes > shared_bytes_per_block()) {
    return fail(cudaErrorInvalidValue);
  }
  kernel.max_dynamic_shared_bytes = bytes;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* entry,
                                                          int threads, std::size_t dynamic_bytes) {
  if (threads <= 0) return fail(cudaErrorInvalidValue);
  const Kernel& kernel = kernel_at(entry);
  const bool fits = static_cast<std::size_t>(threads) <= kernel.function.max_threads &&
                    dynamic_bytes <= kernel.max_dynamic_shared_bytes;
  const auto by_shared =
      static_cast<int>((shared_bytes_per_block() + reserved_shared_bytes) /
                       (kernel.static_shared_bytes + dynamic_bytes + reserved_shared_bytes));
  const int by_threads = threads_per_multiprocessor / ((threads + 31) / 32 * 32);
  *blocks = fits ? std::min({by_shared, by_threads, blocks_per_multiprocessor}) : 0;
  return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
