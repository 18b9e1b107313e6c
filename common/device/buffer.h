// An array that lives on a device. The host sees it only through explicit copies.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "common/device/device.h"
#include "common/device/language/views.h"

namespace tercet {

template <class T>
class Buffer {
 public:
  Buffer() = default;

  // `size` zeros. The device must outlive the buffer.
  Buffer(Device& device, Index size)
      : device_(&device),
        allocation_(size > 0 ? device.allocate(bytes(size)) : nullptr),
        size_(size) {}

  Buffer(Device& device, std::span<const T> values) : Buffer(device, std::ssize(values)) {
    write(values);
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] void* handle() const { return allocation_ ? allocation_->handle() : nullptr; }

  // As a kernel's array.
  operator In<T>() const { return {{static_cast<const T*>(handle()), size_}}; }
  operator Out<T>() { return {{static_cast<T*>(handle()), size_}}; }
  operator InOut<T>() { return {{static_cast<T*>(handle()), size_}}; }
  operator Partials<T>() { return {{static_cast<T*>(handle()), size_}}; }

  // Copies follow earlier launches. A write does not wait for them, and `values` is free at once.
  void write(std::span<const T> values, Index first = 0) {
    if (values.empty()) return;
    check_bounds(first, 0, size_ - std::ssize(values) + 1);
    device_->write(*allocation_, bytes(first), std::as_bytes(values));
  }

  void read(std::span<T> values, Index first = 0) const {
    if (values.empty()) return;
    check_bounds(first, 0, size_ - std::ssize(values) + 1);
    device_->read(*allocation_, bytes(first), std::as_writable_bytes(values));
  }

  // These queue a copy of the first values, from or to those of a Pinned array.
  void start_write(Queue queue, std::span<const T> pinned) {
    if (!pinned.empty()) allocation_->start_write(queue, 0, std::as_bytes(pinned));
  }

  void start_read(Queue queue, std::span<T> pinned) const {
    if (!pinned.empty()) allocation_->start_read(queue, 0, std::as_writable_bytes(pinned));
  }

  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(static_cast<std::size_t>(size_));
    read(values);
    return values;
  }

 private:
  static std::size_t bytes(Index count) { return static_cast<std::size_t>(count) * sizeof(T); }

  Device* device_ = nullptr;
  std::unique_ptr<Allocation> allocation_;
  Index size_ = 0;
};

// A flag by which one kernel tells later ones that they have nothing to do. See is_halted().
using Halt = Buffer<int>;

// The argument for a TERCET_TABLE: a few numbers that never change, in a GPU's constant memory.
// CUDA and HIP pass them among the launch's parameters, which hold 4 KiB in all.
template <class T>
struct TableOf {
  TableOf(Device& device, const std::vector<double>& numbers)
      : values(numbers.begin(), numbers.end()), buffer(device, values) {}

  std::vector<T> values;
  Buffer<T> buffer;
};

using Table = TableOf<double>;

}  // namespace tercet
