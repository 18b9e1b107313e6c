// The part of the stand-in CUDA runtime that queues work and waits for it. Misuse that only a fault
// in the program can cause stops it, where CUDA would return an error.
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <memory>

#include "tests/cuda_executor/environment.h"
#include "tests/cuda_executor/launch.h"
#include "tests/cuda_executor/registry.h"
#include "tests/cuda_executor/runtime_device.h"
#include "tests/cuda_executor/streams.h"

using namespace tercet::executor;
using Clock = std::chrono::steady_clock;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

struct CUgraph_st {
  std::vector<Launch> launches;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  std::size_t number = 0;
  std::unique_ptr<CUgraph_st> capture;
};

struct CUevent_st {
  bool is_timed;
  Mark mark;
  std::shared_ptr<Clock::time_point> time;  // its queued record may outlive it
};

namespace {

int capture_count = 0;

void refuse_in_capture(std::string_view call) {
  if (capture_count > 0) stop("{} is called while a stream is captured", call);
}

std::size_t number_of(cudaStream_t stream, std::string_view call) {
  if (stream == nullptr) return 0;
  if (stream->capture) stop("{} is called on a stream that is captured: only kernels may be", call);
  return stream->number;
}

// A kernel is taken to write all of each allocation that its arguments point into.
void enqueue_launches(std::size_t stream, std::string name, std::vector<Launch> launches) {
  std::vector<Touch> touches;
  for (const Launch& launch : launches) {
    for (std::size_t at = 0; at + 8 <= launch.parameters.size(); at += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, &launch.parameters[at], sizeof word);
      const Region* region = region_at(word);
      if (region != nullptr && region->holds(word, 0)) {
        touches.push_back({region->address, region->bytes.size(), true});
      }
    }
  }
  enqueue(stream,
          {std::move(name), [all = std::move(launches)] { std::ranges::for_each(all, execute); },
           std::move(touches)});
}

void check_size(const Kernel& kernel, dim3 grid, dim3 block, std::size_t dynamic_bytes) {
  if (grid.y != 1 || grid.z != 1 || block.y != 1 || block.z != 1) {
    stop("kernel {} is launched in more than one dimension, which is not simulated", kernel.name);
  }
  if (grid.x == 0 || block.x == 0 || block.x > kernel.function.max_threads) {
    stop("kernel {} is launched as {} blocks of {} threads, but may have 1 to {} threads",
         kernel.name, grid.x, block.x, kernel.function.max_threads);
  }
  const std::size_t limit = std::min(kernel.max_dynamic_shared_bytes,
                                     shared_bytes_per_block() - kernel.static_shared_bytes);
  if (dynamic_bytes > limit) {
    stop("kernel {} is launched with {} bytes of dynamic shared memory, but has opted in to {}",
         kernel.name, dynamic_bytes, limit);
  }
}

cudaError_t wait_and_release(const void* pointer, bool is_device_call, std::string_view call) {
  if (pointer == nullptr) return cudaSuccess;
  if (is_on_device(address_of(pointer)) != is_device_call) stop("{} is given other memory", call);
  refuse_in_capture(call);
  wait_for_device(call);
  release(address_of(pointer));
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  refuse_in_capture("cudaMalloc");
  if (bytes > free_bytes()) return fail(cudaErrorMemoryAllocation);
  *pointer = std::bit_cast<void*>(bytes == 0 ? 0 : allocate_on_device(bytes));
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  refuse_in_capture("cudaMallocHost");
  *pointer = bytes == 0 ? nullptr : allocate_pinned(bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) { return wait_and_release(pointer, true, "cudaFree"); }
cudaError_t cudaFreeHost(void* pointer) { return wait_and_release(pointer, false, "cudaFreeHost"); }

cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t bytes, cudaStream_t stream) {
  const std::size_t number = number_of(stream, "cudaMemsetAsync");
  if (bytes == 0) return cudaSuccess;
  std::byte* place = locate(address_of(pointer), bytes);
  trace(fmt::format("memset stream={} bytes={}", number, bytes));
  enqueue(number, {"a memset",
                   [=] { std::memset(place, value, bytes); },
                   {{address_of(pointer), bytes, true}}});
  return cudaSuccess;
}

cudaError_t cudaMemset(void* pointer, int value, std::size_t bytes) {
  return cudaMemsetAsync(pointer, value, bytes, nullptr);
}

// As in CUDA, a pageable source is read at once, and a pageable target is waited for.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const std::size_t number = number_of(stream, "cudaMemcpyAsync");
  if (bytes == 0) return cudaSuccess;
  const std::uint64_t target = address_of(to);
  const std::uint64_t source = address_of(from);
  const cudaMemcpyKind actual = !is_on_device(source)  ? cudaMemcpyHostToDevice
                                : is_on_device(target) ? cudaMemcpyDeviceToDevice
                                                       : cudaMemcpyDeviceToHost;
  if (!(is_on_device(source) || is_on_device(target)) ||
      (kind != actual && kind != cudaMemcpyDefault)) {
    stop("a copy from {} to {} memory names another direction", kind_of_memory(source),
         kind_of_memory(target));
  }
  trace(fmt::format("copy stream={} bytes={} from={} to={}", number, bytes, kind_of_memory(source),
                    kind_of_memory(target)));
  const auto is_pageable = [](std::uint64_t at) {
    return !is_on_device(at) && region_at(at) == nullptr;
  };
  void* place = is_pageable(target) ? to : locate(target, bytes);
  Work work{.name = "a copy", .touches = {{target, bytes, true}}};
  if (is_pageable(source)) {
    work.run = [=, kept = std::string(static_cast<const char*>(from), bytes)] {
      kept.copy(static_cast<char*>(place), bytes);
    };
  } else {
    work.run = [=, data = locate(source, bytes)] { std::memmove(place, data, bytes); };
    work.touches.push_back({source, bytes, false});
  }
  const Mark mark = enqueue(number, std::move(work));
  if (is_pageable(target)) wait_for(mark, "cudaMemcpyAsync");
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  cudaMemcpyAsync(to, from, bytes, kind, nullptr);
  if (!is_done(end_of(0))) wait_for(end_of(0), "cudaMemcpy");
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* entry, dim3 grid, dim3 block, void** arguments,
                             std::size_t dynamic_bytes, cudaStream_t stream) {
  Kernel& kernel = kernel_at(entry);
  check_size(kernel, grid, block, dynamic_bytes);
  Launch launch{&kernel, grid.x, block.x, dynamic_bytes,
                std::vector<std::byte>(kernel.parameter_bytes)};
  for (std::size_t k = 0; k < kernel.parameter_offsets.size(); ++k) {
    std::memcpy(&launch.parameters[kernel.parameter_offsets[k]], arguments[k],
                kernel.function.parameters[k].bytes);
  }
  if (stream != nullptr && stream->capture) {
    stream->capture->launches.push_back(std::move(launch));
    return cudaSuccess;
  }
  const std::size_t number = number_of(stream, "cudaLaunchKernel");
  trace(fmt::format("launch stream={} kernel={}", number, kernel.name));
  if (setting("TERCET_EXECUTOR_TRACE_LOADS") != 0) {
    const auto plain = std::ranges::count_if(kernel.function.body, [](Token word) {
      return word.starts_with("ld.global") && word.find(".nc") == Token::npos;
    });
    trace(fmt::format("loads of={} not_read_only={}", kernel.name, plain));
  }
  enqueue_launches(number, "kernel " + kernel.name, {std::move(launch)});
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  refuse_in_capture("cudaDeviceSynchronize");
  wait_for_device("cudaDeviceSynchronize");
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags != cudaStreamNonBlocking) stop("only non-blocking streams are simulated");
  *stream = new CUstream_st{create_stream()};
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  wait_for(end_of(number_of(stream, "cudaStreamSynchronize")), "cudaStreamSynchronize");
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const std::size_t number = number_of(stream, "cudaStreamWaitEvent");
  trace(fmt::format("order stream={} after={}", number, event->mark.stream));
  enqueue(number, {.after = event->mark});
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st{(flags & cudaEventDisableTiming) == 0};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->time = std::make_shared<Clock::time_point>();
  event->mark = enqueue(number_of(stream, "cudaEventRecord"),
                        {.run = [time = event->time] { *time = Clock::now(); }});
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  wait_for(event->mark, "cudaEventSynchronize");
  return cudaSuccess;
}

// The time is the executor's own, and says nothing of a GPU's.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start->is_timed || !end->is_timed || !start->time || !end->time) {
    return fail(cudaErrorInvalidResourceHandle);
  }
  if (!is_done(start->mark) || !is_done(end->mark)) return cudaErrorNotReady;
  const std::chrono::duration<float, std::milli> elapsed = *end->time - *start->time;
  *milliseconds = std::max(elapsed.count(), 1e-6F);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  if (number_of(stream, "cudaStreamBeginCapture") == 0) stop("the default stream is captured");
  stream->capture = std::make_unique<CUgraph_st>();
  ++capture_count;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (stream == nullptr || !stream->capture) stop("a capture is ended that has not begun");
  *graph = stream->capture.release();
  --capture_count;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* instance, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  *instance = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  // cuda_runtime_api.h reserves the right to refuse more changes than it lists.
  const bool matches = instance->launches.size() == graph->launches.size() &&
                       setting("TERCET_EXECUTOR_NO_GRAPH_UPDATES") == 0;
  *info = {matches ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
  if (!matches) return fail(cudaErrorGraphExecUpdateFailure);
  instance->launches = graph->launches;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  const std::size_t number = number_of(stream, "cudaGraphLaunch");
  std::vector<std::string_view> names;
  names.reserve(instance->launches.size());
  for (const Launch& launch : instance->launches) names.emplace_back(launch.kernel->name);
  trace(fmt::format("graph stream={} kernels={}", number, fmt::join(names, ",")));
  enqueue_launches(number, fmt::format("a graph of {}", fmt::join(names, ", ")),
                   instance->launches);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  delete instance;
  return cudaSuccess;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
