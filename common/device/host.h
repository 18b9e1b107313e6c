// The host's memory.
#pragma once

#include <cstddef>
#include <string>

namespace tercet {

std::string host_name();

// Physical memory, or the limit of this process's control group if that is less. The ranks
// of a node share it.
std::size_t host_memory_bytes();

// What `ulimit -v` allows this one process.
std::size_t address_space_bytes();

// Zeroed memory for arrays that kernels stream through.
class HostMemory {
 public:
  // Each of `threads` threads first touches the share that it will use. Arrays with different
  // `colour` start in different cache sets, so that equal indices do not evict each other.
  HostMemory(std::size_t bytes, int threads, int colour);
  ~HostMemory();
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  std::byte* block_;
  std::byte* data_;
};

}  // namespace tercet
