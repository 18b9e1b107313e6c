// The cuda backend: kernels compiled ahead of time, launched in order on the default stream.
#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <nvtx3/nvToolsExt.h>

#include "common/base/error.h"
#include "common/device/backends.h"
#include "common/device/language/cuda_team.h"

namespace tercet {
namespace {

void check(cudaError_t status, std::string_view doing) {
  if (status != cudaSuccess) {
    throw RunError(fmt::format("CUDA error: {} ({})", cudaGetErrorString(status), doing));
  }
}

cudaDeviceProp properties_of(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "reading the device's properties");
  return properties;
}

DeviceShape shape_of(int index) {
  const cudaDeviceProp properties = properties_of(index);
  return {.many_lanes = true,
          .warp = properties.warpSize,
          .units = properties.multiProcessorCount,
          .max_team_scratch = static_cast<Index>(properties.sharedMemPerBlockOptin / 8),
          .scratch_per_unit = static_cast<Index>(properties.sharedMemPerMultiprocessor / 8)};
}

class CudaAllocation final : public Allocation {
 public:
  explicit CudaAllocation(std::size_t bytes) {
    void* data = nullptr;
    check(cudaMalloc(&data, bytes), fmt::format("allocating {} bytes", bytes));
    data_.reset(static_cast<std::byte*>(data));
    check(cudaMemset(data, 0, bytes), "clearing memory");
  }

  [[nodiscard]] void* handle() const override { return data_.get(); }

  void write(std::size_t offset, std::span<const std::byte> bytes) override {
    check(cudaMemcpy(data_.get() + offset, bytes.data(), bytes.size(), cudaMemcpyHostToDevice),
          "copying to the device");
  }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    check(cudaMemcpy(bytes.data(), data_.get() + offset, bytes.size(), cudaMemcpyDeviceToHost),
          "copying from the device");
  }

 private:
  struct Free {
    void operator()(std::byte* data) const { cudaFree(data); }
  };

  std::unique_ptr<std::byte, Free> data_;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(const DeviceInfo& info, const DeviceOptions& options)
      : Device(info, shape_of(info.index), options.team_sizes) {
    check(cudaSetDevice(info.index), "opening the device");
  }

  std::unique_ptr<Allocation> allocate(std::size_t bytes) override {
    return std::make_unique<CudaAllocation>(bytes);
  }

  void synchronize() override { check(cudaDeviceSynchronize(), "waiting for kernels"); }

 private:
  // More than 48 KiB of shared memory must be asked for.
  std::vector<int> build(const KernelModule& module) override {
    std::vector<int> limits;
    for (const std::string_view name : module.kernel_names) {
      check(cudaFuncSetAttribute(module.cuda_entries[limits.size()],
                                 cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shape().max_team_scratch * 8)),
            name);
      limits.push_back(cuda_max_team_size);
    }
    return limits;
  }

  void enqueue(const Launch& launch) override {
    const void* entry = launch.kernel.module().cuda_entries[launch.kernel.index];
    CudaTeam team{launch.teams.scratch};
    std::vector<void*> values{&team};
    for (const Argument& argument : launch.arguments) {
      values.push_back(const_cast<void*>(argument.value));
    }
    nvtxRangePushA(std::string(launch.kernel.name()).c_str());
    check(cudaLaunchKernel(entry, dim3(static_cast<unsigned>(launch.teams.count)),
                           dim3(static_cast<unsigned>(launch.teams.size)), values.data(),
                           static_cast<std::size_t>(launch.teams.scratch) * 8, nullptr),
          launch.kernel.name());
    nvtxRangePop();
  }
};

}  // namespace

DeviceList list_cuda_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    return {{}, fmt::format("no NVIDIA driver for CUDA {} is installed", CUDART_VERSION / 1000)};
  }
  if (status != cudaSuccess) return {{}, cudaGetErrorString(status)};
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "reading the driver's version");
  DeviceList list{{}, "the driver found no GPU"};
  for (int index = 0; index < count; ++index) {
    const cudaDeviceProp properties = properties_of(index);
    list.devices.push_back(
        {.backend = Backend::cuda,
         .index = index,
         .name = properties.name,
         .is_gpu = true,
         .memory_bytes = properties.totalGlobalMem,
         .driver = fmt::format("CUDA {}.{}", driver / 1000, driver % 1000 / 10)});
  }
  return list;
}

std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info, const DeviceOptions& options) {
  return std::make_unique<CudaDevice>(info, options);
}

}  // namespace tercet
