// A kernel file as built for each backend. cmake/KernelModule.cmake generates these descriptions.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string_view>

#include "common/base/types.h"
#include "common/device/backend_table.h"

namespace tercet {

struct GpuEntry;
struct Launch;

// Runs one team of a launch on the calling thread.
using CpuEntry = void (*)(const Launch& launch, Index team, double* scratch);

// For each of a launch's points: see TERCET_FLOPS. Null for a kernel that declares none.
using FlopCount = double (*)(bool many_lanes);

struct HostKernel {
  CpuEntry run_team;  // null if the module does not suit a host device
  FlopCount flops;
  int pack_bytes;
};

enum class Precision { in_double, in_single };
constexpr std::array<std::string_view, 2> precision_names{"double", "single"};

template <class T>
constexpr Precision precision_of =
    sizeof(T) == sizeof(float) ? Precision::in_single : Precision::in_double;

// The devices that launch a module's kernels, by their shape.
enum class Suits { any, with_shuffles, without_shuffles, many_lanes, one_lane };

// The lists are in the order of kernel_names. One is null if the build left this variant out.
struct KernelModule {
  std::string_view name;
  std::span<const std::string_view> kernel_names;
  Suits suits;
  Precision precision;
  const char* opencl_source;
  std::string_view opencl_option;  // defines a variant's macros
  const HostKernel* host_kernels;
  std::map<Backend, const GpuEntry*> compiled_entries;
  std::string_view if_left_out;  // a refusal, with {backend} to fill in
};

using ModuleGetter = const KernelModule& (*)();

inline const KernelModule* module_for(Precision precision, ModuleGetter in_double,
                                      ModuleGetter in_single) {
  return &(precision == Precision::in_single ? in_single : in_double)();
}

struct KernelId {
  ModuleGetter module;
  int index;

  [[nodiscard]] const HostKernel& on_host() const { return module().host_kernels[index]; }
  [[nodiscard]] std::string_view name() const {
    return module().kernel_names[static_cast<std::size_t>(index)];
  }
};

// Each module's generated header specialises this for its kernels, with: `index`; `FirstReal`, the
// module's first precision; a `module(Real*)` for each precision; and `Signature<Real>`.
template <auto Kernel>
struct KernelFacts;

template <auto Kernel, class T = KernelFacts<Kernel>::FirstReal>
constexpr KernelId kernel_id() {
  return {KernelFacts<Kernel>::module(static_cast<T*>(nullptr)), KernelFacts<Kernel>::index};
}

}  // namespace tercet
