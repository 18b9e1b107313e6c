#include "common/device/cores.h"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <tuple>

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

// The first number in a file of the CPU's topology, or 0 if the system has none.
int topology_of(std::size_t core, const char* name) {
  int number = 0;
  std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/{}", core, name)) >> number;
  return number;
}

Cores in_order(const CoreSet& set) {
  std::vector<std::tuple<int, int, int>> places;
  for (std::size_t core = 0; core < most_cores; ++core) {
    if (!CPU_ISSET_S(core, sizeof set, set.data())) continue;
    places.emplace_back(topology_of(core, "physical_package_id"),
                        topology_of(core, "thread_siblings_list"), core);
  }
  std::ranges::sort(places);
  Cores cores;
  for (const auto& [socket, sibling, core] : places) cores.push_back(core);
  return cores;
}

}  // namespace

Cores part_of(std::span<const int> cores, int part, int parts) {
  const auto size = std::ssize(cores);
  if (size < parts) return {cores.begin(), cores.end()};
  return {cores.begin() + size * part / parts, cores.begin() + size * (part + 1) / parts};
}

CoreShare share_cores(const Communicator& world) {
  const CoreSet mine = usable_cores();
  const std::vector<CoreSet> all = world.gather(std::span(&mine, 1), Communicator::To::node);
  int sharing_ranks = 0, earlier_ranks = 0;
  bool are_alike = true;
  for (int rank = 0; rank < world.node_size(); ++rank) {
    const CoreSet& theirs = all[static_cast<std::size_t>(rank)];
    CoreSet common;
    CPU_AND_S(sizeof common, common.data(), theirs.data(), mine.data());
    if (CPU_COUNT_S(sizeof common, common.data()) == 0) continue;
    ++sharing_ranks;
    if (rank < world.node_rank()) ++earlier_ranks;
    are_alike = are_alike && CPU_EQUAL_S(sizeof mine, mine.data(), theirs.data());
  }
  sharing_ranks = std::max(sharing_ranks, 1);
  const Cores usable = in_order(mine);
  const int even_count = static_cast<int>(usable.size()) / sharing_ranks;
  return {usable, are_alike ? part_of(usable, earlier_ranks, sharing_ranks) : usable,
          static_cast<int>(std::min<double>(even_count, group_limits().cores / world.node_size()))};
}

// A system that refuses leaves the threads where they were, which costs only speed.
void confine_threads(const Cores& cores, int threads, bool apart) {
#pragma omp parallel num_threads(threads)
  {
    CoreSet set{};
    for (const int core : apart ? part_of(cores, omp_get_thread_num(), threads) : cores)
      CPU_SET_S(static_cast<std::size_t>(core), sizeof set, set.data());
    sched_setaffinity(0, sizeof set, set.data());
  }
}

}  // namespace tercet
