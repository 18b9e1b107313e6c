// The opencl backend. Each module is built from its embedded source at run time.
#include <fmt/format.h>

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

bool offers(const cl::Device& device, std::string_view extension) {
  const std::string all = fmt::format(" {} ", device.getInfo<CL_DEVICE_EXTENSIONS>());
  return all.find(fmt::format(" {} ", extension)) != std::string::npos;
}

// The devices of all platforms that have double precision and 64-bit atomics.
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
      return offers(device, "cl_khr_fp64") && offers(device, "cl_khr_int64_base_atomics");
    });
  }
  return usable;
}

// The answer to the first of the extensions' queries that the driver knows, or else the index.
auto identity_of(const cl::Device& device, int index) {
  constexpr cl_device_info uuid = 0x106A, bus = 0x410F, nvidia_bus = 0x4008, amd_topology = 0x4037;
  decltype(DeviceInfo::identity) identity{static_cast<unsigned char>(index)};
  for (const cl_device_info query : {uuid, bus, nvidia_bus, amd_topology}) {
    std::array<unsigned char, 32> answer{};
    std::size_t size = 0;
    if (clGetDeviceInfo(device(), query, answer.size(), answer.data(), &size) != CL_SUCCESS)
      continue;
    const std::size_t kept = std::min(size, identity.size());  // AMD's address comes last
    std::copy_n(answer.begin() + (size - kept), kept, identity.begin());
    break;
  }
  return identity;
}

// OpenCL tells the width of a warp only of a kernel. A CPU in the GPU's shape stands in for 32.
int warp_of(const cl::Device& device, const DeviceInfo& info) {
  if (!info.is_gpu) return 32;
  const cl::Program program(cl::Context(device), "__kernel void idle(void) {}", true);
  return static_cast<int>(
      cl::Kernel(program, "idle")
          .getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device));
}

// The width of the device's sub-groups, if they can shuffle and are sure to be 32 lanes or more.
int shuffle_width_of(const cl::Device& device) {
  constexpr int least = 32;
  if (!offers(device, "cl_intel_subgroups") && !offers(device, "cl_khr_subgroup_shuffle")) return 0;
  if (offers(device, "cl_intel_required_subgroup_size")) {
    std::vector<std::size_t> widths;
    device.getInfo(CL_DEVICE_SUB_GROUP_SIZES_INTEL, &widths);
    return std::ranges::count(widths, std::size_t{least}) > 0 ? least : 0;
  }
  cl_uint width = 0;
  if (offers(device, "cl_amd_device_attribute_query")) {
    device.getInfo(CL_DEVICE_WAVEFRONT_WIDTH_AMD, &width);
  } else if (offers(device, "cl_nv_device_attribute_query")) {
    device.getInfo(CL_DEVICE_WARP_SIZE_NV, &width);
  }
  return width >= least ? static_cast<int>(width) : 0;
}

// Kernels are OpenCL C 1.2, but the Khronos shuffles exist only in later versions.
std::string build_options(const cl::Device& device, const DeviceShape& shape,
                          const KernelModule& module) {
  const std::string always = fmt::format("-w -DTERCET_PACK_WIDTH={}", shape.pack_width);
  const bool shuffles = module.opencl_source.find("TERCET_WARP_WIDTH") != std::string_view::npos;
  if (!shuffles || shape.shuffle_width == 0) return "-cl-std=CL1.2 " + always;
  const char* later = device.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 2") ? "2.0" : "3.0";
  return fmt::format("-cl-std=CL{} {} -DTERCET_WARP_WIDTH={}",
                     offers(device, "cl_intel_subgroups") ? "1.2" : later, always,
                     shape.shuffle_width);
}

DeviceShape shape_of(const cl::Device& device, const DeviceInfo& info, const TeamSizes& sizes) {
  const bool asked_for_lanes =
      std::ranges::any_of(sizes, [](auto& size) { return size.second > 1; });
  const auto scratch = static_cast<Index>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() / 8);
  const bool many_lanes = info.is_gpu || asked_for_lanes;
  const auto native = static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE>());
  // OpenCL reports what one work-group may have, which is all that an AMD unit has. NVIDIA reports
  // 48 KiB, of the 164 or more in a unit of its A100 and later.
  constexpr cl_uint nvidia = 0x10DE;
  const Index groups = device.getInfo<CL_DEVICE_VENDOR_ID>() == nvidia ? 3 : 1;
  return {.many_lanes = many_lanes,
          .pack_width = many_lanes ? 1 : std::clamp(native, 2, 8),
          .warp = many_lanes ? warp_of(device, info) : 1,
          .shuffle_width = many_lanes ? shuffle_width_of(device) : 0,
          .units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
          .max_team_scratch = scratch,
          .scratch_per_unit = groups * scratch};
}

class Queues {
 public:
  Queues(const cl::Context& context, const cl::Device& device, bool may_time_launches)
      : queues_{
            cl::CommandQueue(context, device, may_time_launches ? CL_QUEUE_PROFILING_ENABLE : 0),
            cl::CommandQueue(context, device)} {}

  const cl::CommandQueue& operator[](Queue queue) const {
    return queues_[static_cast<std::size_t>(queue)];
  }

  // For destructors, which have no use for an error.
  void drain() const {
    for (const cl::CommandQueue& queue : queues_) clFinish(queue());
  }

 private:
  std::array<cl::CommandQueue, 2> queues_;
};

class OpenclAllocation final : public Allocation {
 public:
  // On the host, the memory is ours, for its huge pages and its colour.
  OpenclAllocation(const cl::Context& context, Queues queues, std::size_t bytes, bool is_on_host,
                   int colour)
      : queues_(std::move(queues)) {
    if (is_on_host) {
      memory_.emplace(bytes, 1, colour);
      buffer_ =
          cl::Buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, memory_->data());
    } else {
      buffer_ = cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
      queues_[Queue::compute].enqueueFillBuffer(buffer_, cl_uchar{0}, 0, bytes);
    }
  }

  ~OpenclAllocation() override {
    if (memory_) queues_.drain();  // queued work may still use the memory
  }

  [[nodiscard]] void* handle() const override { return buffer_(); }

  void start_write(Queue queue, std::size_t offset, std::span<const std::byte> pinned) override {
    checked("copying to the device", [&] {
      queues_[queue].enqueueWriteBuffer(buffer_, CL_FALSE, offset, pinned.size(), pinned.data());
    });
  }

  void start_read(Queue queue, std::size_t offset, std::span<std::byte> pinned) const override {
    checked("copying from the device", [&] {
      queues_[queue].enqueueReadBuffer(buffer_, CL_FALSE, offset, pinned.size(), pinned.data());
    });
  }

 private:
  Queues queues_;
  std::optional<HostMemory> memory_;
  cl::Buffer buffer_;
};

// Drivers pin the memory of a buffer that they allocate on the host, which stays mapped.
class OpenclPinnedMemory final : public PinnedMemory {
 public:
  OpenclPinnedMemory(const cl::Context& context, Queues queues, std::size_t bytes)
      : queues_(std::move(queues)),
        buffer_(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes),
        data_(queues_[Queue::transfer].enqueueMapBuffer(buffer_, CL_TRUE,
                                                        CL_MAP_READ | CL_MAP_WRITE, 0, bytes)) {}

  ~OpenclPinnedMemory() override {
    queues_.drain();
    clEnqueueUnmapMemObject(queues_[Queue::transfer](), buffer_(), data_, 0, nullptr, nullptr);
    queues_.drain();
  }

  [[nodiscard]] std::byte* data() const override { return static_cast<std::byte*>(data_); }

 private:
  Queues queues_;
  cl::Buffer buffer_;
  void* data_;
};

class OpenclEvent final : public Event {
 public:
  explicit OpenclEvent(Queues queues) : queues_(std::move(queues)) {}

  void record(Queue queue) override {
    checked("recording an event", [&] {
      marker_.assign(1, {});
      queues_[queue].enqueueMarkerWithWaitList(nullptr, marker_.data());
      queues_[queue].flush();  // another queue may wait only for work that has been issued
    });
  }

  void hold(Queue queue) override {
    if (marker_.empty()) return;
    checked("ordering the queues", [&] { queues_[queue].enqueueBarrierWithWaitList(&marker_); });
  }

  void wait() override {
    if (!marker_.empty()) checked("waiting for kernels", [&] { marker_.front().wait(); });
  }

 private:
  Queues queues_;
  std::vector<cl::Event> marker_;  // none until it is recorded
};

class OpenclDevice final : public Device {
 public:
  OpenclDevice(const cl::Device& device, const DeviceInfo& info, const DeviceOptions& options)
      : Device(info, shape_of(device, info, options.team_sizes), options.team_sizes),
        device_(device),
        context_(device),
        queues_(context_, device, options.may_time_launches) {}

  ~OpenclDevice() override { queues_.drain(); }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return checked(fmt::format("pinning {} bytes", bytes),
                   [&] { return std::make_unique<OpenclPinnedMemory>(context_, queues_, bytes); });
  }

  std::unique_ptr<Event> make_event() override { return std::make_unique<OpenclEvent>(queues_); }

  void synchronize() override {
    checked("waiting for kernels", [&] {
      for (const Queue queue : {Queue::compute, Queue::transfer}) queues_[queue].finish();
    });
  }

 private:
  std::unique_ptr<Allocation> make_allocation(std::size_t bytes) override {
    return checked(fmt::format("allocating {} bytes", bytes), [&] {
      return std::make_unique<OpenclAllocation>(context_, queues_, bytes, !info().is_gpu,
                                                allocations_++);
    });
  }

  std::vector<int> build(const KernelModule& module) override {
    return checked(module.name, [&] {
      const cl::Program program(context_, std::string(module.opencl_source));
      program.build(build_options(device_, shape(), module).c_str());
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

  void enqueue(const Launch& launch) override { start(launch, nullptr); }

  Duration enqueue_timed(const Launch& launch) override {
    cl::Event event;
    start(launch, &event);
    return [event] {
      return checked("timing a kernel", [&] {
        event.wait();
        return 1e-9 * static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                          event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
      });
    };
  }

  void start(const Launch& launch, cl::Event* event) {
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
      const cl::CommandQueue& queue = queues_[Queue::compute];
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, teams * lanes, lanes, nullptr, event);
      queue.flush();  // start now, so that the kernel overlaps the host's messages
    });
  }

  cl::Device device_;
  cl::Context context_;
  Queues queues_;
  std::map<const KernelModule*, std::vector<cl::Kernel>> modules_;
  int allocations_ = 0;
};

DeviceList list_opencl_devices(const DeviceOptions& options) {
  return checked("listing devices", [&] {
    DeviceList list{{},
                    "no OpenCL driver offers a device with double precision and 64-bit atomics"};
    for (const cl::Device& device : usable_devices(options)) {
      const bool is_gpu = (device.getInfo<CL_DEVICE_TYPE>() &
                           (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)) != 0;
      const auto index = static_cast<int>(list.devices.size());
      list.devices.push_back({.backend = Backend::opencl,
                              .index = index,
                              .name = device.getInfo<CL_DEVICE_NAME>(),
                              .is_gpu = is_gpu,
                              .memory_bytes = is_gpu ? device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()
                                                     : host_memory_bytes(),
                              .largest_array = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                              .driver = device.getInfo<CL_DRIVER_VERSION>(),
                              .identity = identity_of(device, index)});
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

}  // namespace

const Driver opencl_driver{
    .list = list_opencl_devices, .open = open_opencl_device, .has_plain_addresses = false};

}  // namespace tercet
