// Copies between a device and ordinary host memory, by way of pinned memory. A driver would do the
// same, but would make the host wait for the device each time.
#pragma once

#include <array>
#include <memory>

#include "common/device/queues.h"

namespace tercet {

class Device;

class Staging {
 public:
  explicit Staging(Device& device);

  // Both follow earlier launches. A write returns once it is queued, and a read once it is done.
  void write(Allocation& to, std::size_t offset, std::span<const std::byte> bytes);
  void read(const Allocation& from, std::size_t offset, std::span<std::byte> bytes);

 private:
  // The host fills one half while the device empties the other.
  struct Half {
    std::unique_ptr<PinnedMemory> memory;
    std::unique_ptr<Event> last_copy;
  };

  // Room for as many of `bytes` as a half holds, which no queued copy uses.
  std::span<std::byte> take(std::size_t bytes);

  std::size_t half_bytes_;
  std::array<Half, 2> halves_;  // the first is being filled
  std::size_t used_ = 0;
};

}  // namespace tercet
