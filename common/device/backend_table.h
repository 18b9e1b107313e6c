// The backends. A new one is a folder beside this file, and an entry in each list here.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "built_backends.h"

namespace tercet {

// Between two GPUs, --backend auto takes the later backend's.
enum class Backend { cpu, opencl, cuda, hip };

struct Driver;
extern const Driver cpu_driver, opencl_driver, cuda_driver, hip_driver;

struct BackendRow {
  Backend backend;
  std::string_view name;
  const Driver* driver;  // null if the build leaves the backend out
};

inline constexpr auto backend_table = std::to_array<BackendRow>({
    {Backend::cpu, "cpu", &cpu_driver},
    {Backend::opencl, "opencl", TERCET_WITH_OPENCL ? &opencl_driver : nullptr},
    {Backend::cuda, "cuda", TERCET_WITH_CUDA ? &cuda_driver : nullptr},
    {Backend::hip, "hip", TERCET_WITH_HIP ? &hip_driver : nullptr},
});

constexpr const BackendRow& row_of(Backend backend) {
  return backend_table.at(static_cast<std::size_t>(backend));
}

constexpr std::string_view backend_name(Backend backend) { return row_of(backend).name; }

}  // namespace tercet
