// CUDA's runtime, under the names that gpu/gpu_device.h uses.
#pragma once

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <string>

#include "common/device/backend_table.h"

#define GPU(name) cuda##name
#define GPU_HAS_GRAPHS

namespace tercet::runtime {
namespace {

constexpr Backend backend = Backend::cuda;
constexpr const char* name = "CUDA";

using Properties = cudaDeviceProp;
using Uuid = cudaUUID_t;

std::string name_of(const Properties& properties) { return properties.name; }
std::size_t shared_bytes_per_block(const Properties& properties) {
  return properties.sharedMemPerBlockOptin;
}
std::size_t shared_bytes_per_unit(const Properties& properties) {
  return properties.sharedMemPerMultiprocessor;
}

cudaError_t read_uuid(Uuid& uuid, int /*index*/, const Properties& properties) {
  uuid = properties.uuid;
  return cudaSuccess;
}

std::string version_text(int version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

std::string why_no_device(cudaError_t status) {
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  return fmt::format("no NVIDIA driver for CUDA {} is installed", CUDART_VERSION / 1000);
}

std::string why_unusable(const Properties& /*properties*/) { return ""; }  // PTX serves any

cudaError_t allocate_pinned(void** data, std::size_t bytes) { return cudaMallocHost(data, bytes); }
constexpr auto free_pinned = cudaFreeHost;

cudaError_t instantiate(cudaGraphExec_t* executable, cudaGraph_t graph) {
  return cudaGraphInstantiate(executable, graph, 0);
}

cudaError_t update(cudaGraphExec_t executable, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo outcome{};
  return cudaGraphExecUpdate(executable, graph, &outcome);
}

// For Nsight's timelines.
void begin_range(const std::string& label) { nvtxRangePushA(label.c_str()); }
void end_range() { nvtxRangePop(); }

}  // namespace
}  // namespace tercet::runtime
