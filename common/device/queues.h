// What a backend gives for work that runs while the host goes on: memory, events and graphs.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace tercet {

// Work runs in order within a queue, and only events order the two. Kernels use `compute`.
enum class Queue { compute, transfer };

// Owns something of a backend's. The device must outlive it.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

// Host memory that a device can copy to and from by itself. Freeing it waits for such copies.
class PinnedMemory : public Resource {
 public:
  [[nodiscard]] virtual std::byte* data() const = 0;
};

// Memory on a device, zeroed on the compute queue at first.
class Allocation : public Resource {
 public:
  // What the backend's kernels take: an address or a cl_mem.
  [[nodiscard]] virtual void* handle() const = 0;

  // These queue a copy. The host's side is pinned memory, and is in use until the copy has run.
  virtual void start_write(Queue queue, std::size_t offset, std::span<const std::byte> pinned) = 0;
  virtual void start_read(Queue queue, std::size_t offset, std::span<std::byte> pinned) const = 0;
};

// A point in a queue. One that was never recorded has already been reached.
class Event : public Resource {
 public:
  // Moves it to the end of all that the queue holds now.
  virtual void record(Queue queue) = 0;
  // Holds back whatever is added to the queue from now on, until the point is reached.
  virtual void hold(Queue queue) = 0;
  // Holds back the host.
  virtual void wait() = 0;
};

// A run of launches that is repeated. CUDA submits it as one graph, which it renews whenever a
// kernel or an argument differs from last time. Other backends launch the kernels one by one.
class Graph : public Resource {
 public:
  // `launches` may allocate, but not copy, wait or use an event.
  virtual void run(const std::function<void()>& launches) { launches(); }
};

}  // namespace tercet
