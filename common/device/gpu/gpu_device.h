// The host's side of the cuda and hip backends: kernels compiled ahead of time, with a stream for
// each queue. A driver includes this after its runtime.h, which defines GPU(Name) as the runtime's
// name for a thing, and in namespace `runtime` all that differs by more than a name.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <utility>

#include "common/base/error.h"
#include "common/device/backends.h"
#include "common/device/gpu_entry.h"
#include "common/device/language/gpu_team.h"

namespace tercet {
namespace {

void check(GPU(Error_t) status, std::string_view doing) {
  if (status != GPU(Success)) {
    throw RunError(
        fmt::format("{} error: {} ({})", runtime::name, GPU(GetErrorString)(status), doing));
  }
}

runtime::Properties properties_of(int index) {
  runtime::Properties properties{};
  check(GPU(GetDeviceProperties)(&properties, index), "reading the device's properties");
  return properties;
}

DeviceShape shape_of(int index) {
  const runtime::Properties properties = properties_of(index);
  return {.many_lanes = true,
          .warp = properties.warpSize,
          .shuffle_width = properties.warpSize,
          .units = properties.multiProcessorCount,
          .max_team_scratch = static_cast<Index>(runtime::shared_bytes_per_block(properties) / 8),
          .scratch_per_unit = static_cast<Index>(runtime::shared_bytes_per_unit(properties) / 8)};
}

// Owns one of the runtime's objects, which `Destroy` ends.
template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const { (void)Destroy(handle); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

using OwnedEvent = Owned<GPU(Event_t), GPU(EventDestroy)>;

OwnedEvent create_event(unsigned flags) {
  GPU(Event_t) event = nullptr;
  check(GPU(EventCreateWithFlags)(&event, flags), "making an event");
  return OwnedEvent(event);
}

class Streams {
 public:
  Streams() {
    for (auto& owned : streams_) {
      GPU(Stream_t) stream = nullptr;
      check(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)), "making a stream");
      owned.reset(stream);
    }
  }

  GPU(Stream_t) operator[](Queue queue) const {
    return streams_[static_cast<std::size_t>(queue)].get();
  }

 private:
  std::array<Owned<GPU(Stream_t), GPU(StreamDestroy)>, 2> streams_;
};

class GpuAllocation final : public Allocation {
 public:
  GpuAllocation(const Streams& streams, std::size_t bytes) : streams_(streams) {
    void* data = nullptr;
    check(GPU(Malloc)(&data, bytes), fmt::format("allocating {} bytes", bytes));
    data_.reset(static_cast<std::byte*>(data));
    check(GPU(MemsetAsync)(data, 0, bytes, streams[Queue::compute]), "clearing memory");
  }

  [[nodiscard]] void* handle() const override { return data_.get(); }

  void start_write(Queue queue, std::size_t offset, std::span<const std::byte> pinned) override {
    check(GPU(MemcpyAsync)(data_.get() + offset, pinned.data(), pinned.size(),
                           GPU(MemcpyHostToDevice), streams_[queue]),
          "copying to the device");
  }

  void start_read(Queue queue, std::size_t offset, std::span<std::byte> pinned) const override {
    check(GPU(MemcpyAsync)(pinned.data(), data_.get() + offset, pinned.size(),
                           GPU(MemcpyDeviceToHost), streams_[queue]),
          "copying from the device");
  }

 private:
  const Streams& streams_;
  Owned<std::byte*, GPU(Free)> data_;
};

class GpuPinnedMemory final : public PinnedMemory {
 public:
  explicit GpuPinnedMemory(std::size_t bytes) {
    void* data = nullptr;
    check(runtime::allocate_pinned(&data, bytes), fmt::format("pinning {} bytes", bytes));
    data_.reset(static_cast<std::byte*>(data));
  }

  [[nodiscard]] std::byte* data() const override { return data_.get(); }

 private:
  Owned<std::byte*, runtime::free_pinned> data_;
};

class GpuEvent final : public Event {
 public:
  explicit GpuEvent(const Streams& streams) : streams_(streams) {}

  void record(Queue queue) override {
    check(GPU(EventRecord)(event_.get(), streams_[queue]), "recording an event");
  }

  void hold(Queue queue) override {
    check(GPU(StreamWaitEvent)(streams_[queue], event_.get(), 0), "ordering the queues");
  }

  void wait() override { check(GPU(EventSynchronize)(event_.get()), "waiting for kernels"); }

 private:
  const Streams& streams_;
  OwnedEvent event_ = create_event(GPU(EventDisableTiming));
};

// A launch with its own copy of the arguments.
class Call {
 public:
  Call(const Launch& launch, const GpuEntry& entry)
      : name_(launch.kernel.name()),
        entry_(&entry),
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

  void launch(GPU(Stream_t) stream) {
    std::vector<void*> values{&team_};
    for (const std::size_t offset : offsets_) values.push_back(&words_[offset]);
    runtime::begin_range(std::string(name_));
    const std::size_t bytes = static_cast<std::size_t>(team_.scratch_size) * 8;
    if (entry_->launch != nullptr) {
      entry_->launch({blocks_, threads_, values.data(), bytes, stream});
    } else {
      check(GPU(LaunchKernel)(entry_->function, dim3(blocks_), dim3(threads_), values.data(), bytes,
                              stream),
            name_);
    }
    runtime::end_range();
  }

  bool operator==(const Call&) const = default;

 private:
  std::string_view name_;
  const GpuEntry* entry_;
  unsigned blocks_, threads_;
  GpuTeam team_;
  std::vector<std::uint64_t> words_;
  std::vector<std::size_t> offsets_;  // of each argument in words_
};

#ifdef GPU_HAS_GRAPHS
class GpuGraph final : public Graph {
 public:
  // While `recording` has a value, the device adds its launches to that in place of the stream.
  GpuGraph(const Device& device, GPU(Stream_t) stream, std::optional<std::vector<Call>>& recording)
      : device_(device), stream_(stream), recording_(recording) {}

  void run(const std::function<void()>& launches) override {
    if (device_.watches_launches()) return launches();
    std::vector<Call> calls = record(launches);
    if (calls.empty()) return;
    if (calls != calls_) renew(std::move(calls));
    check(GPU(GraphLaunch)(executable_.get(), stream_), "launching a graph");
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

  // Updating a chain of as many kernels costs far less than instantiating it, but a runtime may
  // decline to.
  void renew(std::vector<Call> calls) {
    check(GPU(StreamBeginCapture)(stream_, GPU(StreamCaptureModeThreadLocal)), "starting a graph");
    for (Call& call : calls) call.launch(stream_);
    GPU(Graph_t) graph = nullptr;
    check(GPU(StreamEndCapture)(stream_, &graph), "ending a graph");
    const Owned<GPU(Graph_t), GPU(GraphDestroy)> owned(graph);
    if (calls.size() != calls_.size() || !runtime::update(executable_.get(), graph)) {
      GPU(GraphExec_t) executable = nullptr;
      check(runtime::instantiate(&executable, graph), "instantiating a graph");
      executable_.reset(executable);
    }
    calls_ = std::move(calls);
  }

  const Device& device_;
  GPU(Stream_t) stream_;
  std::optional<std::vector<Call>>& recording_;
  std::vector<Call> calls_;
  Owned<GPU(GraphExec_t), GPU(GraphExecDestroy)> executable_;
};
#endif

// The device must be the current one.
class GpuDevice final : public Device {
 public:
  GpuDevice(const DeviceInfo& info, const DeviceOptions& options)
      : Device(info, shape_of(info.index), options.team_sizes) {}

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<GpuPinnedMemory>(bytes);
  }

  std::unique_ptr<Event> make_event() override { return std::make_unique<GpuEvent>(streams_); }

#ifdef GPU_HAS_GRAPHS
  std::unique_ptr<Graph> make_graph() override {
    return std::make_unique<GpuGraph>(*this, streams_[Queue::compute], recording_);
  }
#endif

  void synchronize() override { check(GPU(DeviceSynchronize)(), "waiting for kernels"); }

 private:
  // The backend is raja if that has opened the device.
  [[nodiscard]] const GpuEntry* entries_of(const KernelModule& module) const {
    return module.compiled_entries.at(info().backend);
  }

  [[nodiscard]] const GpuEntry& entry_of(KernelId kernel) const {
    return entries_of(kernel.module())[kernel.index];
  }

  std::unique_ptr<Allocation> make_allocation(std::size_t bytes) override {
    return std::make_unique<GpuAllocation>(streams_, bytes);
  }

  // CUDA gives more than 48 KiB of shared memory only if asked for it, less what the kernel has of
  // its own.
  std::vector<int> build(const KernelModule& module) override {
    std::vector<int> limits;
    for (const std::string_view name : module.kernel_names) {
      const void* entry = entries_of(module)[limits.size()].function;
      GPU(FuncAttributes) attributes{};
      check(GPU(FuncGetAttributes)(&attributes, entry), name);
      const Index bytes =
          shape().max_team_scratch * 8 - static_cast<Index>(attributes.sharedSizeBytes);
      check(GPU(FuncSetAttribute)(entry, GPU(FuncAttributeMaxDynamicSharedMemorySize),
                                  static_cast<int>(bytes)),
            name);
      limits.push_back(std::min(attributes.maxThreadsPerBlock, gpu_max_team_size));
    }
    return limits;
  }

  int occupancy(KernelId kernel, int lanes, Index scratch) override {
    int blocks = 0;
    check(GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(&blocks, entry_of(kernel).function, lanes,
                                                         static_cast<std::size_t>(scratch) * 8),
          kernel.name());
    return blocks;
  }

  void enqueue(const Launch& launch) override {
    Call call(launch, entry_of(launch.kernel));
    if (recording_) return recording_->push_back(std::move(call));
    call.launch(streams_[Queue::compute]);
  }

  Duration enqueue_timed(const Launch& launch) override {
    const std::shared_ptr<OwnedEvent::element_type> start = create_event(GPU(EventDefault));
    const std::shared_ptr<OwnedEvent::element_type> end = create_event(GPU(EventDefault));
    Call call(launch, entry_of(launch.kernel));
    check(GPU(EventRecord)(start.get(), streams_[Queue::compute]), "timing a kernel");
    call.launch(streams_[Queue::compute]);
    check(GPU(EventRecord)(end.get(), streams_[Queue::compute]), "timing a kernel");
    return [start, end] {
      float milliseconds = 0;
      check(GPU(EventSynchronize)(end.get()), "waiting for kernels");
      check(GPU(EventElapsedTime)(&milliseconds, start.get(), end.get()), "timing a kernel");
      return 1e-3 * milliseconds;
    };
  }

  Streams streams_;
  std::optional<std::vector<Call>> recording_;
};

DeviceList list_gpus(const DeviceOptions& /*options*/) {
  int count = 0;
  const GPU(Error_t) status = GPU(GetDeviceCount)(&count);
  if (status != GPU(Success)) return {{}, runtime::why_no_device(status)};
  int driver = 0;
  check(GPU(DriverGetVersion)(&driver), "reading the driver's version");
  DeviceList list{{}, "the driver found no GPU"};
  for (int index = 0; index < count; ++index) {
    const runtime::Properties properties = properties_of(index);
    if (const std::string why = runtime::why_unusable(properties); !why.empty()) {
      list.why_empty = why;
      continue;
    }
    list.devices.push_back({.backend = runtime::backend,
                            .index = index,
                            .name = runtime::name_of(properties),
                            .is_gpu = true,
                            .memory_bytes = properties.totalGlobalMem,
                            .driver = runtime::version_text(driver),
                            .identity = runtime::identity_of(index, properties)});
  }
  return list;
}

std::size_t free_gpu_memory(const DeviceInfo& info) {
  std::size_t free = 0, total = 0;
  check(GPU(SetDevice)(info.index), "opening the device");
  check(GPU(MemGetInfo)(&free, &total), "reading the free memory");
  return free;
}

std::unique_ptr<Device> open_gpu(const DeviceInfo& info, const DeviceOptions& options) {
  check(GPU(SetDevice)(info.index), "opening the device");
  return std::make_unique<GpuDevice>(info, options);
}

constexpr Driver gpu_driver{.list = list_gpus, .open = open_gpu, .free_memory = free_gpu_memory};

}  // namespace
}  // namespace tercet
