#include "common/run/resources.h"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "common/base/text.h"
#include "common/device/host.h"
#include "modules/halo_module.h"
#include "modules/reduce_module.h"

namespace tercet {

int choose_threads(const Communicator& world) {
  const int cores = cores_per_rank(world);
  return std::getenv("OMP_NUM_THREADS") != nullptr ? omp_get_max_threads() : std::max(cores, 1);
}

void check_cores(const RunContext& run) {
  const int cores = cores_per_rank(run.world);
  if (run.threads <= std::max(cores, 1)) return;
  run.console.warn(fmt::format(
      "{} threads per rank outnumber the cores that they may run on, which is slow: lower "
      "OMP_NUM_THREADS, or give each rank more cores (mpirun --bind-to none, or --map-by "
      "slot:PE={})",
      run.threads, run.threads));
}

double require_memory(const RunContext& run, const DeviceInfo& device, const Case& problem,
                      bool is_batched) {
  struct Claim {
    double bytes;
    Index memory;  // which GPU's, or -1 for the host's
  };
  const Communicator& world = run.world;
  const Claim mine{problem.memory_bytes(world.rank(), world.size()) *
                       (is_batched ? problem.batch_memory_factor() : 1),
                   device.is_gpu ? device.index : -1};
  const std::vector<std::byte> gathered = world.gather_on_node(std::as_bytes(std::span(&mine, 1)));
  std::vector<Claim> claims(static_cast<std::size_t>(world.node_size()));
  std::memcpy(claims.data(), gathered.data(), gathered.size());
  double needed = 0;
  for (const Claim& claim : claims) needed += claim.memory == mine.memory ? claim.bytes : 0;

  world.together([&] {
    const auto available = static_cast<double>(device.memory_bytes);
    if (needed <= available) return;
    const Case::Facts facts = problem.facts();
    throw InputError(fmt::format("{}: {} need {} of memory on {}, which has {}{}",
                                 facts.size_origin, facts.description, format_bytes(needed),
                                 device.is_gpu ? device.name : "this node", format_bytes(available),
                                 is_batched ? "; --in-turn needs less" : ""));
  });
  auto total = static_cast<std::int64_t>(mine.bytes);
  world.sum({&total, 1});
  return static_cast<double>(total);
}

std::unique_ptr<Device> ready_device(const RunContext& run, const DeviceInfo& info,
                                     const DeviceOptions& options,
                                     std::vector<const KernelModule*> modules) {
  modules.insert(modules.end(), {&halo_module(), &reduce_module()});
  std::vector<std::string_view> known;
  for (const KernelModule* module : modules) {
    known.insert(known.end(), module->kernel_names.begin(), module->kernel_names.end());
  }
  for (const auto& [name, size] : run.options.team_sizes) {
    if (name.empty() || std::ranges::find(known, name) != known.end()) continue;
    throw SharedError(ExitStatus::bad_input,
                      fmt::format("--team-size: this run has no kernel {}{} (--profile lists them)",
                                  quote(name), suggestion(name, known)));
  }
  std::unique_ptr<Device> device;
  run.world.together([&] {
    device = open_device(info, options);
    for (const KernelModule* module : modules) device->prepare(*module);
  });
  return device;
}

}  // namespace tercet
