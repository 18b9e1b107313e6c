// CUDA's runtime, under the names that gpu/gpu_device.h uses.
#pragma once

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <sstream>
#include <string>

#include "common/device/backends.h"

#define GPU(name) cuda##name
#define GPU_HAS_GRAPHS

namespace tercet::runtime {
namespace {

constexpr Backend backend = Backend::cuda;
constexpr const char* name = "CUDA";

using Properties = cudaDeviceProp;

std::string name_of(const Properties& properties) { return properties.name; }
std::size_t shared_bytes_per_block(const Properties& properties) {
  return properties.sharedMemPerBlockOptin;
}
std::size_t shared_bytes_per_unit(const Properties& properties) {
  return properties.sharedMemPerMultiprocessor;
}

// The runtime does not promise that the MIG instances of one GPU have different UUIDs.
GpuIdentity identity_of(int /*index*/, const Properties& properties) {
  return {uuid_text(std::as_bytes(std::span(properties.uuid.bytes))),
          name_of(properties).find("MIG") != std::string::npos};
}

std::string version_text(int version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

std::string why_no_device(cudaError_t status) {
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  return fmt::format("no NVIDIA driver for CUDA {} is installed", CUDART_VERSION / 1000);
}

// PTX serves its own architecture and all later ones, and machine code only those of its major
// version. A name such as "all" counts as PTX for any.
std::string why_unusable(const Properties& properties) {
  const int capability = 10 * properties.major + properties.minor;
  std::istringstream built(TERCET_CUDA_ARCHITECTURES);
  for (std::string architecture; built >> architecture;) {
    const long number = std::strtol(architecture.c_str(), nullptr, 10);
    const bool has_ptx = !architecture.ends_with("-real");
    if (number <= capability && (has_ptx || number / 10 == properties.major)) return "";
  }
  return fmt::format(
      "the GPU is an sm_{0}, and this build is for {1}: configure with "
      "-DCMAKE_CUDA_ARCHITECTURES={0}{2}",
      capability, built.str(), capability < 75 ? ", and CUDA 12" : "");
}

cudaError_t allocate_pinned(void** data, std::size_t bytes) { return cudaMallocHost(data, bytes); }
constexpr auto free_pinned = cudaFreeHost;

cudaError_t instantiate(cudaGraphExec_t* executable, cudaGraph_t graph) {
  return cudaGraphInstantiate(executable, graph, 0);
}

bool update(cudaGraphExec_t executable, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo outcome{};
  if (cudaGraphExecUpdate(executable, graph, &outcome) == cudaSuccess) return true;
  (void)cudaGetLastError();  // clears it
  return false;
}

// For Nsight's timelines.
void begin_range(const std::string& label) { nvtxRangePushA(label.c_str()); }
void end_range() { nvtxRangePop(); }

}  // namespace
}  // namespace tercet::runtime
