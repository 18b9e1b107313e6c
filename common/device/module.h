// A kernel file as built for each backend. cmake/KernelModule.cmake generates these descriptions.
#pragma once

#include <string_view>
#include <vector>

namespace tercet {

struct KernelModule {
  std::string_view name;
  std::vector<std::string_view> kernel_names;
  std::string_view opencl_source;
  const void* const* cuda_entries;  // in the order of kernel_names; null in a build without CUDA
};

struct KernelId {
  const KernelModule& (*module)();
  int index;

  [[nodiscard]] std::string_view name() const {
    return module().kernel_names[static_cast<std::size_t>(index)];
  }
};

// Each module's generated header specialises this for its kernels.
template <auto Kernel>
constexpr KernelId kernel_id() = delete;

}  // namespace tercet
