#include "common/driver/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "common/base/text.h"
#include "common/device/backends.h"
#include "common/device/host.h"

namespace tercet {
namespace {

// One rank's.
struct MemoryClaim {
  double host = 0;
  double gpu = 0;
  double largest_array = 0;
  double gpu_free = 0;
  std::size_t which_gpu = 0;  // a hash of its identity
};

// What output adds to the host's memory while the arrays exist.
double output_bytes(const Options& options, const MemoryExtras& extras, bool is_ensemble) {
  const bool has_moments = is_ensemble && hdf5_is_built_in();
  double buffer = 0;
  if (has_moments) {
    buffer = extras.field_buffer;
  } else if (options.fields_every) {
    buffer = std::max(extras.field_mesh, extras.field_buffer);
  }
  // A stop signal may ask for a checkpoint at any time.
  if (!is_ensemble && !options.burn_in && hdf5_is_built_in())
    buffer =
        std::max({buffer, extras.checkpoint_buffer, options.restart ? extras.restart_buffer : 0});
  constexpr double library_and_slabs = 16 << 20;
  if (buffer > 0) buffer += library_and_slabs;
  const double moments = has_moments ? extras.field_mesh + 2 * extras.fields : 0;
  return (is_ensemble ? extras.whole_mesh : 0) + moments + std::max(buffer, extras.own_output);
}

// In a burn-in, each rank has the whole problem.
MemoryClaim claim_of(const Options& options, const Case& problem, int rank, int ranks, bool is_gpu,
                     int batch_width) {
  if (options.burn_in) std::tie(rank, ranks) = std::pair(0, 1);
  problem.require_size(ranks);
  const MemoryExtras extras = problem.memory_extras(rank, ranks);
  const double arrays =
      problem.memory_bytes(rank, ranks) + std::max(batch_width - 1, 0) * extras.batch_sample;
  const double gpu = is_gpu ? arrays : 0;
  return {.host = std::max(extras.reading,
                           arrays - gpu + output_bytes(options, extras, batch_width > 0)),
          .gpu = gpu,
          .largest_array = extras.largest_array * std::max(batch_width, 1)};
}

[[noreturn]] void refuse_memory(const Case& problem, double needed, const std::string& place,
                                double available, const char* kind, int batch_width) {
  const Case::Facts facts = problem.facts();
  throw InputError(fmt::format("{}: {} need {} of memory {}, which has {}{}{}", facts.size_origin,
                               facts.description, format_bytes(needed), place,
                               format_bytes(available), kind,
                               batch_width > 1 ? "; --in-turn needs less" : ""));
}

}  // namespace

std::string size_for_ranks(const Options& options, const Case& problem, int ranks,
                           int batch_width) {
  constexpr double gibibyte = 1 << 30;
  const bool is_gpu =
      options.device_memory || (options.backend && row_of(*options.backend).is_for_gpus);
  double gpu = 0, host = 0;
  for (const int rank : {0, ranks / 2, ranks - 1}) {
    const MemoryClaim claim = claim_of(options, problem, rank, ranks, is_gpu, batch_width);
    gpu = std::max(gpu, claim.gpu);
    host = std::max(host, claim.host);
  }
  for (const auto& [needed, place, given] :
       {std::tuple(gpu, "on each rank's GPU", options.device_memory),
        std::tuple(host, "on the host for each rank", options.host_memory)}) {
    if (given && needed > *given * gibibyte)
      refuse_memory(problem, needed, place, *given * gibibyte, "", batch_width);
  }
  const auto shown = [](double bytes) { return bytes > 0 ? std::max(bytes / gibibyte, 0.001) : 0; };
  return fmt::format("each of {} needs {:.3f} GiB on its device and {:.3f} GiB on its host",
                     count_of(ranks, "rank"), shown(gpu), shown(host));
}

double require_memory(const RunContext& run, const DeviceInfo& device, const Case& problem,
                      int batch_width) {
  const Communicator& world = run.world;
  MemoryClaim mine;
  world.together([&] {
    mine = claim_of(run.options, problem, world.rank(), world.size(), device.is_gpu, batch_width);
    // A guess must refuse nothing, so it counts as a GPU of this rank's own.
    mine.which_gpu = device.identity.is_guess ? static_cast<std::size_t>(world.rank())
                                              : std::hash<std::string>()(device.identity.text);
    // What is free during a check says nothing of the run.
    mine.gpu_free =
        static_cast<double>(run.options.check ? device.memory_bytes : free_memory(device));
  });

  MemoryClaim shared{.gpu_free = mine.gpu_free};
  int sharers = 0;
  for (const MemoryClaim& claim : world.gather(std::vector{mine}, Communicator::To::node)) {
    shared.host += claim.host;
    if (!device.is_gpu || claim.gpu == 0 || claim.which_gpu != mine.which_gpu) continue;
    ++sharers;
    shared.gpu += claim.gpu;
    shared.gpu_free = std::min(shared.gpu_free, claim.gpu_free);
  }

  const auto require = [&](double needed, const std::string& place, double available,
                           const char* kind) {
    if (needed > available) refuse_memory(problem, needed, place, available, kind, batch_width);
  };
  world.together([&] {
    const std::string sharing =
        sharers > 1 ? fmt::format("for {} ranks that share one ", sharers) : "on ";
    require(shared.gpu, sharing + device.name, shared.gpu_free,
            shared.gpu_free < static_cast<double>(device.memory_bytes) ? " free" : "");
    require(shared.host, "on this node", static_cast<double>(host_memory_bytes()), "");
    require(mine.host, "in one process", static_cast<double>(address_space_bytes()),
            " by its ulimit -v");
    require_array_fits(device, mine.largest_array);
  });
  auto total = static_cast<std::int64_t>(mine.host + mine.gpu);
  world.sum({&total, 1});
  return static_cast<double>(total);
}

}  // namespace tercet
