#include "common/driver/resources.h"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cstdlib>

#include "common/base/launcher.h"
#include "common/base/text.h"
#include "modules/halo_module.h"
#include "modules/reduce_module.h"

namespace tercet {
namespace {

// A lone process cannot know what else runs on its node, but a burn-in must know its cores.
// OpenMP's own binding is right unless the launcher left several ranks the same cores.
bool wants_pinning(const RunContext& run, const CoreShare& cores) {
  const bool has_own_cores = cores.count > 0 && cores.own == cores.usable;
  return run.options.pin && (run.world.size() > 1 || run.options.burn_in) &&
         (!has_own_cores || omp_get_proc_bind() == omp_proc_bind_false);
}

}  // namespace

int choose_threads(const CoreShare& cores) {
  if (std::getenv("OMP_NUM_THREADS") == nullptr) omp_set_num_threads(std::max(cores.count, 1));
  return omp_get_max_threads();
}

Cores pin_rank(const RunContext& run, const CoreShare& cores) {
  if (!wants_pinning(run, cores)) return cores.usable;
  confine_threads(cores.own, run.threads, false);
  return cores.own;
}

void pin_threads(const RunContext& run, const CoreShare& cores) {
  if (wants_pinning(run, cores) && run.threads <= cores.count)
    confine_threads(cores.own, run.threads, true);
}

void check_launcher(const Communicator& world, Console& console) {
  if (world.size() > 1 || !has_fellow_tasks()) return;
  console.note(wrong(
      "lone-task",
      fmt::format("this is one of several tasks, but {}, so each runs the whole problem alone",
                  mpi_is_built_in() ? "their launcher does not suit this build's MPI "
                                      "library (with srun, try --mpi=pmix or --mpi=pmi2)"
                                    : "this build has no MPI")));
}

DeviceInfo choose_device(const Options& options, const DeviceOptions& device_options,
                         const Case::Facts& facts) {
  DeviceInfo device = choose_device(options.backend, options.device, device_options);
  if (options.device.empty() && facts.devices.contains(device.backend))
    device = choose_device(device.backend, facts.devices.at(device.backend), device_options);
  return device;
}

void require_route(const Options& options, Backend backend) {
  if (options.route != Route::direct || row_of(backend).driver->has_plain_addresses) return;
  throw InputError(
      "--staging-buffer false: MPI cannot send from an OpenCL buffer. Use auto or true");
}

Route choose_route(const RunContext& run, const DeviceInfo& device) {
  const bool has_addresses = row_of(device.backend).driver->has_plain_addresses;
  const Route safe = has_addresses && !device.is_gpu ? Route::direct : Route::staged;
  if (run.world.size() == 1) return safe;
  run.world.together([&] { require_route(run.options, device.backend); });
  return run.options.route.value_or(safe);
}

std::unique_ptr<Device> ready_device(const RunContext& run, const DeviceInfo& info,
                                     const DeviceOptions& options,
                                     std::vector<const KernelModule*> modules) {
  modules.insert(modules.end(), {&halo_module(), &reduce_module()});
  std::vector<std::string_view> known;
  for (const KernelModule* module : modules)
    std::ranges::copy(module->kernel_names, std::back_inserter(known));
  for (const auto& [name, size] : run.options.team_sizes) {
    if (name.empty() || std::ranges::find(known, name) != known.end()) continue;
    throw SharedError(ExitStatus::bad_input,
                      fmt::format("--team-size: this run has no kernel {}{} (--profile lists them)",
                                  quote(name), suggestion(name, known)));
  }
  std::unique_ptr<Device> device;
  run.world.together([&] {
    device = open_device(info, options);
    for (const KernelModule* module : modules) {
      if (device->can_launch(*module)) device->prepare(*module);
    }
  });
  return device;
}

}  // namespace tercet
