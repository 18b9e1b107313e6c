// Device and pinned memory. A device address is no valid host address, so the host cannot follow
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/cuda_executor/races.h"

namespace tercet::executor {

// The top four bits of an address tell what it points into. They are 0 for the host's memory.
constexpr std::uint64_t window_mask = 0xfULL << 60;
constexpr std::uint64_t shared_window = 0xaULL << 60;
constexpr std::uint64_t local_window = 0xbULL << 60;
constexpr std::uint64_t parameter_window = 0xcULL << 60;
constexpr std::uint64_t device_window = 0xdULL << 60;

constexpr std::byte unset_byte{0xff};  // a NaN in either precision

struct Region {
  std::uint64_t address = 0;
  std::vector<std::byte> bytes;
  Histories histories;  // made when a kernel first touches it

  [[nodiscard]] bool holds(std::uint64_t first, std::size_t count) const {
    return first - address <= bytes.size() && count <= bytes.size() - (first - address);
  }
};

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

inline bool is_on_device(std::uint64_t address) { return (address & window_mask) == device_window; }

std::uint64_t allocate_on_device(std::size_t bytes);
void* allocate_pinned(std::size_t bytes);
void release(std::uint64_t address);
std::size_t device_bytes_in_use();

// The live allocation that a device address is in or near, or that a host address is in; or null.
Region* region_at(std::uint64_t address);

// Where these bytes of an allocation are kept. Stops unless it has them all.
std::byte* locate(std::uint64_t address, std::size_t bytes);

// "device", "pinned" or "pageable".
const char* kind_of_memory(std::uint64_t address);

}  // namespace tercet::executor
