#include "common/device/host.h"

#include <fmt/core.h>
#include <omp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {
namespace {

// The least memory limit of this process's control groups and their parents.
std::size_t control_group_limit() {
  std::size_t least = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool version_2 = line.starts_with("0::");
    if (!version_2 && line.find(":memory:") == std::string::npos) continue;
    std::filesystem::path group = line.substr(line.find(':', line.find(':') + 1) + 1);
    for (;; group = group.parent_path()) {
      std::ifstream file(
          version_2 ? fmt::format("/sys/fs/cgroup{}/memory.max", group.string())
                    : fmt::format("/sys/fs/cgroup/memory{}/memory.limit_in_bytes", group.string()));
      if (std::size_t limit = 0; file >> limit) least = std::min(least, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

// The cores that this process's threads may use. With OMP_PROC_BIND the main thread is already
// pinned to one of OpenMP's places, so those count too.
cpu_set_t usable_cores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(static_cast<std::size_t>(id), &cores);
  }
  return cores;
}

}  // namespace

std::string host_processor_name() {
  std::ifstream cpus("/proc/cpuinfo");
  for (std::string line; std::getline(cpus, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "host processor";
}

std::size_t host_memory_bytes() {
  const auto physical = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min(physical, control_group_limit());
}

std::size_t address_space_bytes() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur;
}

int cores_per_rank(const Communicator& world) {
  const cpu_set_t mine = usable_cores();
  const std::vector<std::byte> all = world.gather_on_node(std::as_bytes(std::span(&mine, 1)));
  int sharing_ranks = 0;
  for (std::size_t offset = 0; offset < all.size(); offset += sizeof mine) {
    cpu_set_t common;
    std::memcpy(&common, &all[offset], sizeof common);
    CPU_AND(&common, &common, &mine);
    if (CPU_COUNT(&common) > 0) ++sharing_ranks;
  }
  return CPU_COUNT(&mine) / std::max(sharing_ranks, 1);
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
