#include "common/device/staging.h"

#include <algorithm>

#include "common/device/device.h"

namespace tercet {
namespace {

// A MiB is enough to fill a GPU's link. A tiny device, such as a simulator that watches every byte
// after every kernel, gets less.
std::size_t half_bytes_for(const DeviceInfo& info) {
  constexpr std::size_t gibibyte = std::size_t{1} << 30;
  return info.memory_bytes < gibibyte ? 4096 : std::size_t{1} << 20;
}

}  // namespace

Staging::Staging(Device& device) : half_bytes_(half_bytes_for(device.info())) {
  for (Half& half : halves_) half = {device.allocate_pinned(half_bytes_), device.make_event()};
}

std::span<std::byte> Staging::take(std::size_t bytes) {
  bytes = std::min(bytes, half_bytes_);
  if (used_ + bytes > half_bytes_) {
    halves_[0].last_copy->record(Queue::compute);
    std::swap(halves_[0], halves_[1]);
    halves_[0].last_copy->wait();
    used_ = 0;
  }
  used_ += bytes;
  return {halves_[0].memory->data() + used_ - bytes, bytes};
}

void Staging::write(Allocation& to, std::size_t offset, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const std::span<std::byte> piece = take(bytes.size() - done);
    std::ranges::copy(bytes.subspan(done, piece.size()), piece.begin());
    to.start_write(Queue::compute, offset + done, piece);
    done += piece.size();
  }
}

void Staging::read(const Allocation& from, std::size_t offset, std::span<std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const std::span<std::byte> piece = take(bytes.size() - done);
    from.start_read(Queue::compute, offset + done, piece);
    halves_[0].last_copy->record(Queue::compute);
    halves_[0].last_copy->wait();
    std::ranges::copy(piece, bytes.subspan(done).begin());
    done += piece.size();
  }
}

}  // namespace tercet
