// The cuda backend: kernels compiled ahead of time, with a stream for each queue.
#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <nvtx3/nvToolsExt.h>

#include <bit>
#include <cstring>
#include <utility>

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
          .shuffle_width = properties.warpSize,
          .units = properties.multiProcessorCount,
          .max_team_scratch = static_cast<Index>(properties.sharedMemPerBlockOptin / 8),
          .scratch_per_unit = static_cast<Index>(properties.sharedMemPerMultiprocessor / 8)};
}

// Owns one of the runtime's objects, which `Destroy` ends.
template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const { Destroy(handle); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

using OwnedEvent = Owned<cudaEvent_t, cudaEventDestroy>;

OwnedEvent create_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "making an event");
  return OwnedEvent(event);
}

class Streams {
 public:
  Streams() {
    for (auto& owned : streams_) {
      cudaStream_t stream = nullptr;
      check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
      owned.reset(stream);
    }
  }

  cudaStream_t operator[](Queue queue) const {
    return streams_[static_cast<std::size_t>(queue)].get();
  }

 private:
  std::array<Owned<cudaStream_t, cudaStreamDestroy>, 2> streams_;
};

class CudaAllocation final : public Allocation {
 public:
  CudaAllocation(const Streams& streams, std::size_t bytes) : streams_(streams) {
    void* data = nullptr;
    check(cudaMalloc(&data, bytes), fmt::format("allocating {} bytes", bytes));
    data_.reset(static_cast<std::byte*>(data));
    check(cudaMemsetAsync(data, 0, bytes, streams[Queue::compute]), "clearing memory");
  }

  [[nodiscard]] void* handle() const override { return data_.get(); }

  void start_write(Queue queue, std::size_t offset, std::span<const std::byte> pinned) override {
    check(cudaMemcpyAsync(data_.get() + offset, pinned.data(), pinned.size(),
                          cudaMemcpyHostToDevice, streams_[queue]),
          "copying to the device");
  }

  void start_read(Queue queue, std::size_t offset, std::span<std::byte> pinned) const override {
    check(cudaMemcpyAsync(pinned.data(), data_.get() + offset, pinned.size(),
                          cudaMemcpyDeviceToHost, streams_[queue]),
          "copying from the device");
  }

 private:
  const Streams& streams_;
  Owned<std::byte*, cudaFree> data_;
};

class CudaPinnedMemory final : public PinnedMemory {
 public:
  explicit CudaPinnedMemory(std::size_t bytes) {
    void* data = nullptr;
    check(cudaMallocHost(&data, bytes), fmt::format("pinning {} bytes", bytes));
    data_.reset(static_cast<std::byte*>(data));
  }

  [[nodiscard]] std::byte* data() const override { return data_.get(); }

 private:
  Owned<std::byte*, cudaFreeHost> data_;
};

class CudaEvent final : public Event {
 public:
  explicit CudaEvent(const Streams& streams) : streams_(streams) {}

  void record(Queue queue) override {
    check(cudaEventRecord(event_.get(), streams_[queue]), "recording an event");
  }

  void hold(Queue queue) override {
    check(cudaStreamWaitEvent(streams_[queue], event_.get(), 0), "ordering the queues");
  }

  void wait() override { check(cudaEventSynchronize(event_.get()), "waiting for kernels"); }

 private:
  const Streams& streams_;
  OwnedEvent event_ = create_event(cudaEventDisableTiming);
};

const void* entry_of(KernelId kernel) { return kernel.module().cuda_entries[kernel.index]; }

// A launch with its own copy of the arguments.
class Call {
 public:
  explicit Call(const Launch& launch)
      : name_(launch.kernel.name()),
        entry_(entry_of(launch.kernel)),
        blocks_(static_cast<unsigned>(launch.teams.count)),
        threads_(static_cast<unsigned>(launch.teams.size)),
        team_{launch.teams.scratch} {
    for (const Argument& argument : launch.arguments) {
      const bool is_table = !argument.table.empty();
      const std::size_t bytes = is_table ? argument.table.size_bytes() : argument.size;
      offsets_.push_back(words_.size());
      words_.resize(words_.size() + (bytes + 7) / 8);
      std::memcpy(&words_[offsets_.back()], is_table ? argument.table.data() : argument.value,
                  bytes);
    }
  }

  void launch(cudaStream_t stream) {
    std::vector<void*> values{&team_};
    for (const std::size_t offset : offsets_) values.push_back(&words_[offset]);
    nvtxRangePushA(std::string(name_).c_str());
    check(cudaLaunchKernel(entry_, dim3(blocks_), dim3(threads_), values.data(),
                           static_cast<std::size_t>(team_.scratch_size) * 8, stream),
          name_);
    nvtxRangePop();
  }

  bool operator==(const Call&) const = default;

 private:
  std::string_view name_;
  const void* entry_;
  unsigned blocks_, threads_;
  CudaTeam team_;
  std::vector<std::uint64_t> words_;
  std::vector<std::size_t> offsets_;  // of each argument in words_
};

class CudaGraph final : public Graph {
 public:
  // While `recording` has a value, the device adds its launches to that in place of the stream.
  CudaGraph(const Device& device, cudaStream_t stream, std::optional<std::vector<Call>>& recording)
      : device_(device), stream_(stream), recording_(recording) {}

  void run(const std::function<void()>& launches) override {
    if (device_.is_timing_launches()) return launches();
    std::vector<Call> calls = record(launches);
    if (calls.empty()) return;
    if (calls != calls_) renew(std::move(calls));
    check(cudaGraphLaunch(executable_.get(), stream_), "launching a graph");
  }

 private:
  std::vector<Call> record(const std::function<void()>& launches) {
    recording_.emplace();
    try {
      launches();
    } catch (...) {
      recording_.reset();
      throw;
    }
    return std::exchange(recording_, std::nullopt).value_or(std::vector<Call>());
  }

  // Updating a chain of as many kernels costs far less than instantiating it.
  void renew(std::vector<Call> calls) {
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "starting a graph");
    for (Call& call : calls) call.launch(stream_);
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream_, &graph), "ending a graph");
    const Owned<cudaGraph_t, cudaGraphDestroy> owned(graph);
    if (calls.size() == calls_.size()) {
      cudaGraphExecUpdateResultInfo outcome{};
      check(cudaGraphExecUpdate(executable_.get(), graph, &outcome), "updating a graph");
    } else {
      cudaGraphExec_t executable = nullptr;
      check(cudaGraphInstantiate(&executable, graph, 0), "instantiating a graph");
      executable_.reset(executable);
    }
    calls_ = std::move(calls);
  }

  const Device& device_;
  cudaStream_t stream_;
  std::optional<std::vector<Call>>& recording_;
  std::vector<Call> calls_;
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

// The device must be the current one.
class CudaDevice final : public Device {
 public:
  CudaDevice(const DeviceInfo& info, const DeviceOptions& options)
      : Device(info, shape_of(info.index), options.team_sizes) {}

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<CudaPinnedMemory>(bytes);
  }

  std::unique_ptr<Event> make_event() override { return std::make_unique<CudaEvent>(streams_); }

  std::unique_ptr<Graph> make_graph() override {
    return std::make_unique<CudaGraph>(*this, streams_[Queue::compute], recording_);
  }

  void synchronize() override { check(cudaDeviceSynchronize(), "waiting for kernels"); }

 private:
  std::unique_ptr<Allocation> make_allocation(std::size_t bytes) override {
    return std::make_unique<CudaAllocation>(streams_, bytes);
  }

  // More than 48 KiB of shared memory must be asked for, less what the kernel has of its own.
  std::vector<int> build(const KernelModule& module) override {
    std::vector<int> limits;
    for (const std::string_view name : module.kernel_names) {
      const void* entry = module.cuda_entries[limits.size()];
      cudaFuncAttributes attributes{};
      check(cudaFuncGetAttributes(&attributes, entry), name);
      const Index bytes =
          shape().max_team_scratch * 8 - static_cast<Index>(attributes.sharedSizeBytes);
      check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(bytes)),
            name);
      limits.push_back(std::min(attributes.maxThreadsPerBlock, cuda_max_team_size));
    }
    return limits;
  }

  int occupancy(KernelId kernel, int lanes, Index scratch) override {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, entry_of(kernel), lanes,
                                                        static_cast<std::size_t>(scratch) * 8),
          kernel.name());
    return blocks;
  }

  void enqueue(const Launch& launch) override {
    if (recording_) {
      recording_->emplace_back(launch);
    } else {
      Call(launch).launch(streams_[Queue::compute]);
    }
  }

  Duration enqueue_timed(const Launch& launch) override {
    const std::shared_ptr<CUevent_st> start = create_event(cudaEventDefault);
    const std::shared_ptr<CUevent_st> end = create_event(cudaEventDefault);
    Call call(launch);
    check(cudaEventRecord(start.get(), streams_[Queue::compute]), "timing a kernel");
    call.launch(streams_[Queue::compute]);
    check(cudaEventRecord(end.get(), streams_[Queue::compute]), "timing a kernel");
    return [start, end] {
      float milliseconds = 0;
      check(cudaEventSynchronize(end.get()), "waiting for kernels");
      check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "timing a kernel");
      return 1e-3 * milliseconds;
    };
  }

  Streams streams_;
  std::optional<std::vector<Call>> recording_;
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
         .driver = fmt::format("CUDA {}.{}", driver / 1000, driver % 1000 / 10),
         .identity = std::bit_cast<decltype(DeviceInfo::identity)>(properties.uuid)});
  }
  return list;
}

std::size_t free_cuda_memory(const DeviceInfo& info) {
  std::size_t free = 0, total = 0;
  check(cudaSetDevice(info.index), "opening the device");
  check(cudaMemGetInfo(&free, &total), "reading the free memory");
  return free;
}

std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info, const DeviceOptions& options) {
  check(cudaSetDevice(info.index), "opening the device");
  return std::make_unique<CudaDevice>(info, options);
}

}  // namespace tercet
