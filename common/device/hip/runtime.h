// HIP's runtime, under the names that gpu/gpu_device.h uses.
#pragma once

#include <fmt/format.h>
#include <hip/hip_runtime_api.h>

#include <string>

#include "common/device/backend_table.h"

#define GPU(name) hip##name

namespace tercet::runtime {
namespace {

constexpr Backend backend = Backend::hip;
constexpr const char* name = "HIP";

using Properties = hipDeviceProp_t;
using Uuid = hipUUID;

// Some drivers leave the name empty, so the architecture goes with it.
std::string name_of(const Properties& properties) {
  return fmt::format("{} {}", properties.name[0] != 0 ? +properties.name : "AMD",
                     +properties.gcnArchName);
}

// One block may have all of a compute unit's.
std::size_t shared_bytes_per_block(const Properties& properties) {
  return properties.sharedMemPerBlock;
}
constexpr auto shared_bytes_per_unit = shared_bytes_per_block;

hipError_t read_uuid(Uuid& uuid, int index, const Properties& /*properties*/) {
  return hipDeviceGetUuid(&uuid, index);
}

std::string version_text(int version) {
  return fmt::format("HIP {}.{}", version / 10'000'000, version / 100'000 % 100);
}

std::string why_no_device(hipError_t status) {
  return fmt::format("ROCm found no AMD GPU ({})", hipGetErrorName(status));
}

hipError_t allocate_pinned(void** data, std::size_t bytes) {
  return hipHostMalloc(data, bytes, hipHostMallocDefault);
}
constexpr auto free_pinned = hipHostFree;

hipError_t instantiate(hipGraphExec_t* executable, hipGraph_t graph) {
  return hipGraphInstantiate(executable, graph, nullptr, nullptr, 0);
}

hipError_t update(hipGraphExec_t executable, hipGraph_t graph) {
  hipGraphNode_t failed = nullptr;
  hipGraphExecUpdateResult outcome{};
  return hipGraphExecUpdate(executable, graph, &failed, &outcome);
}

// rocprof shows kernels by their own names, and its ranges would need another library.
void begin_range(const std::string& /*label*/) {}
void end_range() {}

}  // namespace
}  // namespace tercet::runtime
