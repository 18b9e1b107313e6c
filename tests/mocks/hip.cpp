// A node of AMD GPUs, of which a scheduler shows each rank its own. They list, but run nothing.
//   - A GPU without a UUID gives "GPU-XX" (ROCr's HSA_AMD_AGENT_INFO_UUID), and HIP passes on the
//     text after "GPU-". MOCK_HIP_UUID gives another.
//   - Their addresses differ only in the PCI domain (ROCm/clr, issue 106).
#include <hip/hip_runtime_api.h>

#include <cstdlib>
#include <cstring>
#include <string>

namespace {
constexpr std::size_t memory_bytes = std::size_t{64} << 30;
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

hipError_t hipGetDeviceCount(int* count) {
  *count = 1;
  return hipSuccess;
}

hipError_t hipDriverGetVersion(int* version) {
  *version = HIP_VERSION;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int /*device*/) {
  *properties = {};
  std::strcpy(+properties->gcnArchName, "gfx90a:sramecc+:xnack-");
  properties->totalGlobalMem = memory_bytes;
  properties->pciBusID = 2;
  for (const char* name : {"PMIX_RANK", "PMI_RANK"}) {
    if (const char* rank = std::getenv(name)) properties->pciDomainID = std::stoi(rank);
  }
  return hipSuccess;
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t /*device*/) {
  const char* given = std::getenv("MOCK_HIP_UUID");
  const char* text = given != nullptr ? given : "XX";
  std::memcpy(+uuid->bytes, text, strnlen(text, sizeof uuid->bytes));
  return hipSuccess;
}

hipError_t hipSetDevice(int /*device*/) { return hipSuccess; }

hipError_t hipMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = *total = memory_bytes;
  return hipSuccess;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
