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
      : allocation_(size > 0 ? device.allocate(bytes(size)) : nullptr), size_(size) {}

  Buffer(Device& device, std::span<const T> values) : Buffer(device, std::ssize(values)) {
    write(values);
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] void* handle() const { return allocation_ ? allocation_->handle() : nullptr; }

  void write(std::span<const T> values, Index first = 0) {
    if (values.empty()) return;
    check_bounds(first, 0, size_ - std::ssize(values) + 1);
    allocation_->write(bytes(first), std::as_bytes(values));
  }

  void read(std::span<T> values, Index first = 0) const {
    if (values.empty()) return;
    check_bounds(first, 0, size_ - std::ssize(values) + 1);
    allocation_->read(bytes(first), std::as_writable_bytes(values));
  }

  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(static_cast<std::size_t>(size_));
    read(values);
    return values;
  }

 private:
  static std::size_t bytes(Index count) { return static_cast<std::size_t>(count) * sizeof(T); }

  std::unique_ptr<Allocation> allocation_;
  Index size_ = 0;
};

}  // namespace tercet
