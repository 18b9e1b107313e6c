// The opencl backend. Each module is built from its embedded source at run time.
#include <fmt/format.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <cstdlib>
#include <optional>

#include "common/base/arithmetic.h"
#include "common/base/error.h"
#include "common/device/backends.h"
#include "common/device/host.h"
#include "common/device/opencl/vendors.h"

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

bool has_many_lanes(const DeviceInfo& info, const TeamSizes& sizes) {
  return info.is_gpu || std::ranges::any_of(sizes, [](auto& size) { return size.second > 1; });
}

DeviceShape shape_of(const cl::Device& device, bool many_lanes, const Warps& warps) {
  const auto scratch = static_cast<Index>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() / 8);
  const auto native = static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE>());
  // OpenCL reports what one work-group may have, which is all that an AMD unit has. NVIDIA reports
  // 48 KiB, of the 164 or more in a unit of its A100 and later.
  constexpr cl_uint nvidia = 0x10DE;
  const Index groups = device.getInfo<CL_DEVICE_VENDOR_ID>() == nvidia ? 3 : 1;
  return {.many_lanes = many_lanes,
          .pack_width = many_lanes ? 1 : std::clamp(native, 2, 8),
          .warp = warps.width,
          .shuffle_width = warps.shuffle_width,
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

// Sets a GPU's buffers to zero. NVIDIA's clEnqueueFillBuffer is reported to hang from 2 GiB on.
class Clearer {
 public:
  explicit Clearer(const cl::Context& context) {
    const cl::Program program(context, R"(
      __kernel void clear(__global uint* words, ulong count) {
        for (ulong k = get_global_id(0); k < count; k += get_global_size(0)) words[k] = 0;
      })");
    program.build("-cl-std=CL1.2");
    kernel_ = cl::Kernel(program, "clear");
  }

  cl::Buffer zeros(const cl::Context& context, const cl::CommandQueue& queue, std::size_t bytes) {
    constexpr Index team = 64, most_lanes = Index{1} << 20;
    const Index words = divide_up(static_cast<Index>(bytes), sizeof(cl_uint));
    cl::Buffer buffer(context, CL_MEM_READ_WRITE,
                      static_cast<std::size_t>(words) * sizeof(cl_uint));
    kernel_.setArg(0, buffer);
    kernel_.setArg(1, static_cast<cl_ulong>(words));
    const auto lanes = static_cast<std::size_t>(std::min(round_up(words, team), most_lanes));
    queue.enqueueNDRangeKernel(kernel_, cl::NullRange, lanes, team);
    return buffer;
  }

 private:
  cl::Kernel kernel_;
};

class OpenclAllocation final : public Allocation {
 public:
  OpenclAllocation(Queues queues, cl::Buffer buffer)
      : queues_(std::move(queues)), buffer_(std::move(buffer)) {}

  // On the host, the memory is ours, for its huge pages and its colour.
  OpenclAllocation(Queues queues, const cl::Context& context, std::size_t bytes, int colour)
      : queues_(std::move(queues)),
        memory_(std::in_place, bytes, 1, colour),
        buffer_(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, memory_->data()) {}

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
  OpenclDevice(const cl::Device& device, const DeviceInfo& info, const DeviceOptions& options,
               const DeviceShape& shape, Warps warps)
      : Device(info, shape, options.team_sizes),
        device_(device),
        warps_(std::move(warps)),
        context_(device),
        queues_(context_, device, options.may_time_launches) {
    if (info.is_gpu) clearer_.emplace(context_);
  }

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
      if (!clearer_)
        return std::make_unique<OpenclAllocation>(queues_, context_, bytes, allocations_++);
      return std::make_unique<OpenclAllocation>(
          queues_, clearer_->zeros(context_, queues_[Queue::compute], bytes));
    });
  }

  std::vector<int> build(const KernelModule& module) override {
    return checked(module.name, [&] {
      const cl::Program program(context_, std::string(module.opencl_source));
      program.build(build_options(device_, shape(), warps_, module).c_str());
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
  Warps warps_;
  cl::Context context_;
  Queues queues_;
  std::optional<Clearer> clearer_;  // on a GPU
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
      constexpr auto exact = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
      const auto index = static_cast<int>(list.devices.size());
      list.devices.push_back(
          {.backend = Backend::opencl,
           .index = index,
           .name = device.getInfo<CL_DEVICE_NAME>(),
           .is_gpu = is_gpu,
           .memory_bytes =
               is_gpu ? device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() : host_memory_bytes(),
           .largest_array = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
           .has_exact_floats = (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & exact) == exact,
           .driver = device.getInfo<CL_DRIVER_VERSION>()});
      if (is_gpu) list.devices.back().identity = identity_of(device, list.devices.back());
    }
    return list;
  });
}

std::unique_ptr<Device> open_opencl_device(const DeviceInfo& info, const DeviceOptions& options) {
  return checked("opening the device", [&] {
    const cl::Device device = usable_devices(options).at(static_cast<std::size_t>(info.index));
    const bool many_lanes = has_many_lanes(info, options.team_sizes);
    const Warps warps = many_lanes ? warps_of(device, info.is_gpu) : Warps();
    return std::make_unique<OpenclDevice>(device, info, options,
                                          shape_of(device, many_lanes, warps), warps);
  });
}

}  // namespace

const Driver opencl_driver{
    .list = list_opencl_devices, .open = open_opencl_device, .has_plain_addresses = false};

}  // namespace tercet
