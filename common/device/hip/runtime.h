// HIP's runtime, under the names that gpu/gpu_device.h uses.
#pragma once

#include <fmt/format.h>
#include <hip/hip_runtime_api.h>

#include <cstring>
#include <string>

#include "common/device/backends.h"

// No GPU_HAS_GRAPHS: ROCm keeps the memory of each update to a graph until the graph is destroyed.
#define GPU(name) hip##name

namespace tercet::runtime {
namespace {

constexpr Backend backend = Backend::hip;
constexpr const char* name = "HIP";

using Properties = hipDeviceProp_t;

// Some drivers leave the name empty, so the architecture goes with it.
std::string name_of(const Properties& properties) {
  return fmt::format("{} {}", properties.name[0] != 0 ? +properties.name : "AMD",
                     +properties.gcnArchName);
}

// One team may have all of a compute unit's shared memory.
std::size_t shared_bytes_per_block(const Properties& properties) {
  return properties.sharedMemPerBlock;
}
constexpr auto shared_bytes_per_unit = shared_bytes_per_block;

// The UUID is text, as rocminfo prints it after "GPU-", and is "XX" for every GPU that has none.
// The partitions of an MI300 may share both that and the address.
GpuIdentity identity_of(int index, const Properties& properties) {
  hipUUID uuid{};
  (void)hipDeviceGetUuid(&uuid, index);  // the address is enough without it
  const std::string_view text(uuid.bytes, strnlen(uuid.bytes, sizeof uuid.bytes));
  const std::string_view architecture = properties.gcnArchName;
  return {fmt::format("{}@{:04x}:{:02x}:{:02x}", text, properties.pciDomainID, properties.pciBusID,
                      properties.pciDeviceID),
          architecture.starts_with("gfx94") || architecture.starts_with("gfx95")};
}

std::string version_text(int version) {
  return fmt::format("HIP {}.{}", version / 10'000'000, version / 100'000 % 100);
}

std::string why_no_device(hipError_t status) {
  return fmt::format("ROCm found no AMD GPU ({})", hipGetErrorName(status));
}

// An AMD GPU runs only code for its own architecture, or for a generic one of its family.
std::string why_unusable(const Properties& properties) {
  const std::string built = TERCET_HIP_ARCHITECTURES, with_features = properties.gcnArchName;
  const std::string architecture = with_features.substr(0, with_features.find(':'));
  if (built.find(architecture) != std::string::npos || built.find("generic") != std::string::npos)
    return "";
  return fmt::format(
      "the GPU is a {0}, and this build is for {1}: configure with -DCMAKE_HIP_ARCHITECTURES={0}",
      architecture, built);
}

hipError_t allocate_pinned(void** data, std::size_t bytes) {
  return hipHostMalloc(data, bytes, hipHostMallocDefault);
}
constexpr auto free_pinned = hipHostFree;

// rocprof shows kernels by their own names, and its ranges would need another library.
void begin_range(const std::string& /*label*/) {}
void end_range() {}

}  // namespace
}  // namespace tercet::runtime
