// The opencl backend. Each module is built from its embedded source at run time.
#include <fmt/core.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <cstdlib>
#include <optional>

#include "common/base/error.h"
#include "common/device/backends.h"
#include "common/device/host.h"

namespace tercet {
namespace {

// Runs OpenCL calls, and turns their failure into a RunError.
template <class Calls>
auto checked(std::string_view doing, const Calls& calls) {
  try {
    return calls();
  } catch (const cl::BuildError& error) {
    const auto logs = error.getBuildLog();
    throw RunError(fmt::format("OpenCL could not compile {}:\n{}", doing,
                               logs.empty() ? "" : logs.front().second));
  } catch (const cl::Error& error) {
    throw RunError(fmt::format("OpenCL error {} in {} ({})", error.err(), error.what(), doing));
  }
}

// PoCL reads these when it is loaded. Ranks must neither each take every core nor share a cache.
void configure_pocl(const DeviceOptions& options) {
  const std::string threads = std::to_string(options.threads);
  setenv("POCL_MAX_PTHREAD_COUNT", threads.c_str(), 0);
  setenv("POCL_CPU_MAX_CU_COUNT", threads.c_str(), 0);
  if (options.node_rank == 0) return;
  const std::string suffix = fmt::format("/rank-{}", options.node_rank);
  for (const auto& [variable, below] :
       {std::pair{"POCL_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/pocl"}, {"HOME", "/.cache/pocl"}}) {
    if (const char* value = std::getenv(variable)) {
      const std::string folder = value + std::string(below);
      if (!folder.ends_with(suffix)) setenv("POCL_CACHE_DIR", (folder + suffix).c_str(), 1);
      return;
    }
  }
}

// The devices of all platforms that have double precision.
std::vector<cl::Device> usable_devices(const DeviceOptions& options) {
  configure_pocl(options);
  std::vector<cl::Device> usable;
  cl_uint platform_count = 0;
  if (clGetPlatformIDs(0, nullptr, &platform_count) != CL_SUCCESS || platform_count == 0) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    cl_uint count = 0;  // a platform whose hardware is absent must not hide the others
    if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    std::ranges::copy_if(devices, std::back_inserter(usable), [](const cl::Device& device) {
      return device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos;
    });
  }
  return usable;
}

DeviceShape shape_of(const cl::Device& device, const DeviceInfo& info, const TeamSizes& sizes) {
  const bool asked_for_lanes =
      std::ranges::any_of(sizes, [](auto& size) { return size.second > 1; });
  const auto scratch = static_cast<Index>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() / 8);
  const bool many_lanes = info.is_gpu || asked_for_lanes;
  const auto native = static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE>());
  // OpenCL reports only what one work-group may have. A GPU's unit holds a few times that.
  return {.many_lanes = many_lanes,
          .pack_width = many_lanes ? 1 : std::clamp(native, 2, 8),
          .warp = many_lanes ? 32 : 1,
          .units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
          .max_team_scratch = scratch,
          .scratch_per_unit = info.is_gpu ? 4 * scratch : scratch};
}

class OpenclAllocation final : public Allocation {
 public:
  // With `host_threads`, the memory is ours, for its huge pages and first touch.
  OpenclAllocation(const cl::Context& context, cl::CommandQueue queue, std::size_t bytes,
                   std::optional<int> host_threads, int colour)
      : queue_(std::move(queue)) {
    if (host_threads) {
      memory_.emplace(bytes, *host_threads, colour);
      buffer_ =
          cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, memory_->data());
    } else {
      buffer_ = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
      queue_.enqueueFillBuffer(buffer_, cl_uchar{0}, 0, bytes);
    }
  }

  ~OpenclAllocation() override {
    if (memory_) clFinish(queue_());  // queued kernels may still use the memory
  }

  [[nodiscard]] void* handle() const override { return buffer_(); }

  void write(std::size_t offset, std::span<const std::byte> bytes) override {
    checked("copying to the device", [&] {
      queue_.enqueueWriteBuffer(buffer_, CL_TRUE, offset, bytes.size(), bytes.data());
    });
  }

  void read(std::size_t offset, std::span<std::byte> bytes) const override {
    checked("copying from the device", [&] {
      queue_.enqueueReadBuffer(buffer_, CL_TRUE, offset, bytes.size(), bytes.data());
    });
  }

 private:
  cl::CommandQueue queue_;
  std::optional<HostMemory> memory_;
  cl::Buffer buffer_;
};

class OpenclDevice final : public Device {
 public:
  OpenclDevice(const cl::Device& device, const DeviceInfo& info, const DeviceOptions& options)
      : Device(info, shape_of(device, info, options.team_sizes), options.team_sizes),
        device_(device),
        context_(device),
        queue_(context_, device) {}

  ~OpenclDevice() override { clFinish(queue_()); }

  std::unique_ptr<Allocation> allocate(std::size_t bytes) override {
    return checked(fmt::format("allocating {} bytes", bytes), [&] {
      return std::make_unique<OpenclAllocation>(
          context_, queue_, bytes, info().is_gpu ? std::nullopt : std::optional(1), allocations_++);
    });
  }

  void synchronize() override {
    checked("waiting for kernels", [&] { queue_.finish(); });
  }

 private:
  std::vector<int> build(const KernelModule& module) override {
    return checked(module.name, [&] {
      const cl::Program program(context_, std::string(module.opencl_source));
      program.build(
          fmt::format("-cl-std=CL1.2 -w -DTERCET_PACK_WIDTH={}", shape().pack_width).c_str());
      std::vector<cl::Kernel>& kernels = modules_[&module] = {};
      std::vector<int> limits;
      for (const std::string_view name : module.kernel_names) {
        const cl::Kernel& kernel = kernels.emplace_back(program, std::string(name).c_str());
        limits.push_back(
            static_cast<int>(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_)));
      }
      return limits;
    });
  }

  void enqueue(const Launch& launch) override {
    checked(launch.kernel.name(), [&] {
      cl::Kernel& kernel =
          modules_.at(&launch.kernel.module())[static_cast<std::size_t>(launch.kernel.index)];
      cl_uint position = 0;
      kernel.setArg(position++, cl::Local(static_cast<std::size_t>(launch.teams.scratch) * 8));
      for (const Argument& argument : launch.arguments) {
        kernel.setArg(position++, argument.is_array ? sizeof(cl_mem) : argument.size,
                      argument.value);
      }
      const auto lanes = static_cast<std::size_t>(launch.teams.size);
      const auto teams = static_cast<std::size_t>(launch.teams.count);
      queue_.enqueueNDRangeKernel(kernel, cl::NullRange, teams * lanes, lanes);
      queue_.flush();  // start now, so that the kernel overlaps the host's messages
    });
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::map<const KernelModule*, std::vector<cl::Kernel>> modules_;
  int allocations_ = 0;
};

}  // namespace

DeviceList list_opencl_devices(const DeviceOptions& options) {
  return checked("listing devices", [&] {
    DeviceList list{{}, "no OpenCL driver offers a device with double precision"};
    for (const cl::Device& device : usable_devices(options)) {
      const bool is_gpu = (device.getInfo<CL_DEVICE_TYPE>() &
                           (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)) != 0;
      list.devices.push_back({.backend = Backend::opencl,
                              .index = static_cast<int>(list.devices.size()),
                              .name = device.getInfo<CL_DEVICE_NAME>(),
                              .is_gpu = is_gpu,
                              .memory_bytes = is_gpu ? device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()
                                                     : host_memory_bytes(),
                              .driver = device.getInfo<CL_DRIVER_VERSION>()});
    }
    return list;
  });
}

std::unique_ptr<Device> open_opencl_device(const DeviceInfo& info, const DeviceOptions& options) {
  return checked("opening the device", [&] {
    const cl::Device device = usable_devices(options).at(static_cast<std::size_t>(info.index));
    return std::make_unique<OpenclDevice>(device, info, options);
  });
}

}  // namespace tercet
