#include "tests/cuda_executor/memory.h"

#include <functional>
#include <map>
#include <memory>

#include "tests/cuda_executor/environment.h"

namespace tercet::executor {
namespace {

// Each device allocation starts in the middle of a slot that is never used again, so that neither
// an overrun nor a stale pointer reaches another.
constexpr std::uint64_t slot_bytes = 1ULL << 36;

struct Allocations {
  std::vector<std::unique_ptr<Region>> slots;
  std::map<std::uint64_t, Region, std::greater<>> pinned;
  std::size_t device_bytes = 0;
};

// Never destroyed, since a static object's destructor may still free memory.
Allocations& allocations = *new Allocations;

}  // namespace

std::uint64_t allocate_on_device(std::size_t bytes) {
  const std::uint64_t address =
      device_window + allocations.slots.size() * slot_bytes + slot_bytes / 2;
  allocations.slots.push_back(
      std::make_unique<Region>(Region{address, std::vector(bytes, unset_byte)}));
  allocations.device_bytes += bytes;
  return address;
}

void* allocate_pinned(std::size_t bytes) {
  std::vector storage(bytes, unset_byte);
  void* data = storage.data();
  allocations.pinned[address_of(data)] = {address_of(data), std::move(storage)};
  return data;
}

void release(std::uint64_t address) {
  const Region* region = region_at(address);
  if (region == nullptr || region->address != address) {
    stop("{:#x} is freed, but is not the start of an allocation", address);
  }
  if (is_on_device(address)) {
    allocations.device_bytes -= region->bytes.size();
    allocations.slots[(address - device_window) / slot_bytes].reset();
  } else {
    allocations.pinned.erase(address);
  }
}

std::size_t device_bytes_in_use() { return allocations.device_bytes; }

Region* region_at(std::uint64_t address) {
  if (is_on_device(address)) {
    const std::uint64_t slot = (address - device_window) / slot_bytes;
    return slot < allocations.slots.size() ? allocations.slots[slot].get() : nullptr;
  }
  const auto below = allocations.pinned.lower_bound(address);
  return below != allocations.pinned.end() && below->second.holds(address, 1) ? &below->second
                                                                              : nullptr;
}

std::byte* locate(std::uint64_t address, std::size_t bytes) {
  Region* region = region_at(address);
  if (region == nullptr || !region->holds(address, bytes)) {
    stop("a transfer of {} bytes at {:#x} is out of bounds of every allocation", bytes, address);
  }
  return region->bytes.data() + (address - region->address);
}

const char* kind_of_memory(std::uint64_t address) {
  if (is_on_device(address)) return "device";
  return region_at(address) != nullptr ? "pinned" : "pageable";
}

}  // namespace tercet::executor
