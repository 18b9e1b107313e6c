// What each vendor's OpenCL does in its own way: naming a GPU, shuffling, and compiler options.
#pragma once

#include <fmt/format.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <array>
#include <string>

#include "common/device/backends.h"

namespace tercet {
namespace {

bool offers(const cl::Device& device, std::string_view extension) {
  const std::string all = fmt::format(" {} ", device.getInfo<CL_DEVICE_EXTENSIONS>());
  return all.find(fmt::format(" {} ", extension)) != std::string::npos;
}

// From the first of these extensions that the driver offers. Only a UUID is sure: the
// partitions of a GPU share its address, and the last two queries lack the PCI domain.
GpuIdentity identity_of(const cl::Device& device, const DeviceInfo& info) {
  constexpr cl_device_info khronos_uuid = 0x106A, khronos_bus = 0x410F, nvidia_bus = 0x4008,
                           amd_topology = 0x4037;
  const auto answers = [&](std::string_view extension, cl_device_info query, auto& answer) {
    return offers(device, extension) &&
           clGetDeviceInfo(device(), query, sizeof answer, &answer, nullptr) == CL_SUCCESS;
  };
  if (std::array<std::byte, 16> uuid{}; answers("cl_khr_device_uuid", khronos_uuid, uuid))
    return {uuid_text(uuid), info.name.find("MIG") != std::string::npos};
  if (std::array<cl_uint, 4> at{}; answers("cl_khr_pci_bus_info", khronos_bus, at))
    return {fmt::format("{:04x}:{:02x}:{:02x}.{}", at[0], at[1], at[2], at[3])};
  if (cl_uint bus = 0; answers("cl_nv_device_attribute_query", nvidia_bus, bus))
    return {fmt::format("{:02x}:00.0", bus)};
  if (std::array<cl_uchar, 24> at{}; answers("cl_amd_device_attribute_query", amd_topology, at))
    return {fmt::format("{:02x}:{:02x}.{}", at[21], at[22], at[23])};  // the address comes last
  return {fmt::format("#{}", info.index)};
}

// The lanes that execute together, and how they read each other's registers (see warps.h).
struct Warps {
  int width = 1;
  int shuffle_width = 0;
  std::string options = "-cl-std=CL1.2";  // for a module that shuffles
};

// OpenCL tells the width of a warp only of a kernel. The second exists only with AMD's compiler.
constexpr const char* probe_source = R"(
__kernel void idle(void) {}
#ifdef __has_builtin
#if __has_builtin(__builtin_amdgcn_ds_bpermute)
__kernel void can_permute(void) {}
#endif
#endif)";

Warps intel_warps(const cl::Device& device, bool is_gpu, Warps warps) {
  // A GPU's thread has 128 registers of 64 bytes, or on request 256 if it has matrix engines. Only
  // 16 lanes with 256 registers give each the 168 words that hydro's march needs.
  const std::size_t wanted = is_gpu ? 16 : 32;
  std::vector<std::size_t> widths;
  device.getInfo(CL_DEVICE_SUB_GROUP_SIZES_INTEL, &widths);
  if (std::ranges::count(widths, wanted) > 0) warps.shuffle_width = static_cast<int>(wanted);
  if (is_gpu && offers(device, "cl_intel_subgroup_matrix_multiply_accumulate"))
    warps.options += " -cl-intel-256-GRF-per-thread";
  return warps;
}

// For the GPU's shape, in which a CPU stands in for warps of 32.
Warps warps_of(const cl::Device& device, bool is_gpu) {
  Warps warps{.width = 32};
  bool can_permute = false;
  if (is_gpu) {
    const cl::Program probe(cl::Context(device), probe_source);
    probe.build("-cl-std=CL1.2");
    warps.width = static_cast<int>(
        cl::Kernel(probe, "idle")
            .getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device));
    can_permute = probe.getInfo<CL_PROGRAM_KERNEL_NAMES>().find("can_permute") != std::string::npos;
  }
  if (offers(device, "cl_intel_subgroups") && offers(device, "cl_intel_required_subgroup_size"))
    return intel_warps(device, is_gpu, warps);
  if (can_permute) {  // ROCm lacks the Khronos shuffles
    warps.options += " -DTERCET_AMD_PERMUTE";
  } else if (offers(device, "cl_nv_device_attribute_query")) {  // and so does NVIDIA
    warps.options += " -DTERCET_NVIDIA_SHUFFLE";
  } else if (offers(device, "cl_khr_subgroup_shuffle")) {  // which OpenCL C 1.2 lacks
    const bool is_2 = device.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 2");
    warps.options = is_2 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
  } else {
    return warps;
  }
  // Only these two vendors promise the width of a sub-group.
  cl_uint width = 0;
  if (offers(device, "cl_amd_device_attribute_query")) {
    device.getInfo(CL_DEVICE_WAVEFRONT_WIDTH_AMD, &width);
  } else if (offers(device, "cl_nv_device_attribute_query")) {
    device.getInfo(CL_DEVICE_WARP_SIZE_NV, &width);
  }
  if (width >= 32) warps.shuffle_width = static_cast<int>(width);
  return warps;
}

std::string build_options(const cl::Device& device, const DeviceShape& shape, const Warps& warps,
                          const KernelModule& module) {
  const bool shuffles =
      warps.shuffle_width > 0 &&
      std::string_view(module.opencl_source).find("TERCET_WARP_WIDTH") != std::string_view::npos;
  // Unless asked, a GPU divides floats only to 2.5 units in the last place.
  const bool can_round =
      (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  return fmt::format(
      "{} -w -DTERCET_PACK_WIDTH={} {} {}",
      shuffles ? fmt::format("{} -DTERCET_WARP_WIDTH={}", warps.options, warps.shuffle_width)
               : "-cl-std=CL1.2",
      shape.pack_width_in(module.precision),
      can_round ? "-cl-fp32-correctly-rounded-divide-sqrt" : "", module.opencl_option);
}

}  // namespace
}  // namespace tercet
