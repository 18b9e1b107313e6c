#include "common/device/host.h"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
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
namespace {

// A bit for each CPU that Linux can have, where a single cpu_set_t has 1,024.
constexpr std::size_t most_cores = 8192;
using CoreSet = std::array<cpu_set_t, most_cores / CPU_SETSIZE>;

// The cores that this process's threads may use. With OMP_PROC_BIND the main thread is already
// pinned to one of OpenMP's places, so those count too.
CoreSet usable_cores() {
  CoreSet cores{};
  sched_getaffinity(0, sizeof cores, cores.data());
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET_S(static_cast<std::size_t>(id), sizeof cores, cores.data());
  }
  return cores;
}

}  // namespace

std::size_t host_memory_bytes() {
  const auto physical = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<std::size_t>(std::min(physical, group_limits().memory_bytes));
}

std::size_t address_space_bytes() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur;
}

int cores_per_rank(const Communicator& world) {
  const CoreSet mine = usable_cores();
  const std::vector<std::byte> all = world.gather_on_node(std::as_bytes(std::span(&mine, 1)));
  int sharing_ranks = 0;
  for (std::size_t offset = 0; offset < all.size(); offset += sizeof mine) {
    CoreSet common;
    std::memcpy(common.data(), &all[offset], sizeof common);
    CPU_AND_S(sizeof common, common.data(), common.data(), mine.data());
    if (CPU_COUNT_S(sizeof common, common.data()) > 0) ++sharing_ranks;
  }
  const int cores = CPU_COUNT_S(sizeof mine, mine.data()) / std::max(sharing_ranks, 1);
  return static_cast<int>(std::min<double>(cores, group_limits().cores / world.node_size()));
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
