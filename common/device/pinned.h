// Arrays in pinned host memory, and reading a Buffer without stopping the device.
#pragma once

#include "common/device/buffer.h"

namespace tercet {

template <class T>
class Pinned {
 public:
  Pinned() = default;

  // Its values are unset. The device must outlive it.
  Pinned(Device& device, Index size)
      : size_(static_cast<std::size_t>(size)),
        memory_(size > 0 ? device.allocate_pinned(size_ * sizeof(T)) : nullptr) {}

  [[nodiscard]] std::span<T> values() const {
    return {memory_ ? reinterpret_cast<T*>(memory_->data()) : nullptr, size_};
  }

 private:
  std::size_t size_ = 0;
  std::unique_ptr<PinnedMemory> memory_;
};

// One value on its way from the device. Work launched between the two calls keeps the device busy
// while the host waits, and may overwrite the source.
template <class T>
class Readback {
 public:
  explicit Readback(Device& device) : copy_(device, 1), arrival_(device.make_event()) {}

  // Queues a copy of the buffer's first value, as earlier launches will leave it.
  void request(const Buffer<T>& source) {
    source.start_read(Queue::compute, copy_.values());
    arrival_->record(Queue::compute);
  }

  [[nodiscard]] T value() const {
    arrival_->wait();
    return copy_.values().front();
  }

 private:
  Pinned<T> copy_;
  std::unique_ptr<Event> arrival_;
};

}  // namespace tercet
