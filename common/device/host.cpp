#include "common/device/host.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/device/control_groups.h"

namespace tercet {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::size_t host_memory_bytes() {
  const auto physical = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<std::size_t>(std::min(physical, group_limits().memory_bytes));
}

std::size_t address_space_bytes() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur;
}

HostMemory::HostMemory(std::size_t bytes, int threads, int colour) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  constexpr std::size_t alignment = 128;  // what OpenCL asks of a host pointer
  constexpr std::size_t colour_stride = 69 * alignment;
  const bool large = bytes >= huge_page;
  const std::size_t offset = large ? static_cast<std::size_t>(colour % 32) * colour_stride : 0;
  void* block = nullptr;
  if (posix_memalign(&block, large ? huge_page : alignment, offset + bytes) != 0) {
    throw RunError(fmt::format("cannot allocate {}", format_bytes(static_cast<double>(bytes))));
  }
  if (large) madvise(block, offset + bytes, MADV_HUGEPAGE);  // only a hint
  block_ = static_cast<std::byte*>(block);
  data_ = block_ + offset;
  const auto shares = static_cast<std::size_t>(threads);
#pragma omp parallel for num_threads(threads) schedule(static) if (large)
  for (std::size_t share = 0; share < shares; ++share) {
    const std::size_t first = bytes * share / shares;
    std::memset(data_ + first, 0, bytes * (share + 1) / shares - first);
  }
}

HostMemory::~HostMemory() { std::free(block_); }

}  // namespace tercet
