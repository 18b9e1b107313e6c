// A GPU's way into a kernel that was compiled ahead of time.
#pragma once

#include <cstddef>

namespace tercet {

struct GpuLaunch {
  unsigned blocks, threads;
  void** arguments;  // the address of each, from the team on
  std::size_t shared_bytes;
  void* stream;
};

struct GpuEntry {
  const void* function;              // by which the runtime knows the kernel
  void (*launch)(const GpuLaunch&);  // null if the runtime's own call launches it
};

}  // namespace tercet

// A backend that launches by other means defines its own, before it includes this file.
#ifndef TERCET_GPU_ENTRY
#define TERCET_GPU_ENTRY(entry, lanes) {reinterpret_cast<const void*>(entry), nullptr}
#endif
