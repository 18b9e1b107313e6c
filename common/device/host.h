// The host's processors and memory.
#pragma once

#include <cstddef>

#include "common/base/communicator.h"

namespace tercet {

// Physical memory, or the limit of this process's control group if that is less. The ranks
// of a node share it.
std::size_t host_memory_bytes();

// What `ulimit -v` allows this one process.
std::size_t address_space_bytes();

// How many cores this rank has to itself: those it may run on, shared fairly with the node's other
// ranks, and held to its control group's quota. 0 if ranks outnumber cores. Collective.
int cores_per_rank(const Communicator& world);

// Zeroed memory for arrays that kernels stream through.
class HostMemory {
 public:
  // Each of `threads` threads first touches the share that it will use. Blocks with different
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
