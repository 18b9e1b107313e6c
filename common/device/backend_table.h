// The backends. A new one is a folder beside this file, and an entry in each list here.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace tercet {

// Between two GPUs, --backend auto takes the later backend's.
enum class Backend { cpu, opencl, cuda, hip };

struct Driver;
extern const Driver cpu_driver, opencl_driver, cuda_driver, hip_driver;

struct BackendRow {
  Backend backend;
  std::string_view name;
  const Driver* driver;  // if the build leaves the backend out, one that says why it has no device
};

inline constexpr auto backend_table = std::to_array<BackendRow>({
    {Backend::cpu, "cpu", &cpu_driver},
    {Backend::opencl, "opencl", &opencl_driver},
    {Backend::cuda, "cuda", &cuda_driver},
    {Backend::hip, "hip", &hip_driver},
});

constexpr const BackendRow& row_of(Backend backend) {
  return backend_table.at(static_cast<std::size_t>(backend));
}

constexpr std::string_view backend_name(Backend backend) { return row_of(backend).name; }

}  // namespace tercet
