// A kernel file as built for each backend. cmake/KernelModule.cmake generates these descriptions.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "common/base/types.h"
#include "common/device/backend_table.h"

namespace tercet {

struct Launch;

// Runs one team of a launch on the calling thread.
using CpuEntry = void (*)(const Launch& launch, Index team, double* scratch);

// For each of a launch's points: see TERCET_FLOPS. Null for a kernel that declares none.
using FlopCount = double (*)(bool many_lanes);

struct KernelModule {
  std::string_view name;
  std::vector<std::string_view> kernel_names;
  std::string_view opencl_source;
  std::map<Backend, const void* const*> compiled_entries;  // in the order of kernel_names
  const CpuEntry* cpu_entries;  // null unless the module is one of a file's variants
  const FlopCount* flops;       // likewise
};

using ModuleGetter = const KernelModule& (*)();

struct KernelId {
  ModuleGetter module;
  int index;
  FlopCount flops = nullptr;

  [[nodiscard]] std::string_view name() const {
    return module().kernel_names[static_cast<std::size_t>(index)];
  }
};

// Each module's generated header specialises this for its kernels.
template <auto Kernel>
constexpr KernelId kernel_id() = delete;

}  // namespace tercet
