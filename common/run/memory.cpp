#include "common/run/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/base/text.h"
#include "common/device/backends.h"
#include "common/device/host.h"

namespace tercet {
namespace {

// One rank's.
struct MemoryClaim {
  double host = 0;
  double gpu = 0;
  double gpu_free = 0;
  decltype(DeviceInfo::identity) which_gpu{};
};

// What output adds to the host's memory while the arrays exist.
double output_bytes(const RunContext& run, const MemoryExtras& extras, bool is_ensemble) {
  const Options& options = run.options;
  const bool has_moments = is_ensemble && hdf5_is_built_in();
  double buffer = 0;
  if (has_moments) {
    buffer = extras.field_buffer;
  } else if (options.fields_every) {
    buffer = std::max(extras.field_mesh, extras.field_buffer);
  }
  if (!is_ensemble && (options.checkpoint_every || options.restart)) {
    buffer = std::max(buffer, extras.checkpoint_buffer);
  }
  constexpr double library_and_slabs = 16 << 20;
  if (buffer > 0) buffer += library_and_slabs;
  const double moments = has_moments ? extras.field_mesh + 2 * extras.fields : 0;
  return (is_ensemble ? extras.whole_mesh : 0) + moments + std::max(buffer, extras.own_output);
}

}  // namespace

double require_memory(const RunContext& run, const DeviceInfo& device, const Case& problem,
                      int batch_width) {
  const Communicator& world = run.world;
  const MemoryExtras extras = problem.memory_extras(world.rank(), world.size());
  const double arrays = problem.memory_bytes(world.rank(), world.size()) *
                        (batch_width > 1 ? problem.batch_memory_factor() : 1);
  MemoryClaim mine{.gpu = device.is_gpu ? arrays : 0, .which_gpu = device.identity};
  mine.host =
      std::max(extras.reading, arrays - mine.gpu + output_bytes(run, extras, batch_width > 0));
  world.together([&] {  // what is free during a check says nothing of the run
    mine.gpu_free =
        static_cast<double>(run.options.check ? device.memory_bytes : free_memory(device));
  });

  const std::vector<std::byte> gathered = world.gather_on_node(std::as_bytes(std::span(&mine, 1)));
  std::vector<MemoryClaim> claims(static_cast<std::size_t>(world.node_size()));
  std::memcpy(claims.data(), gathered.data(), gathered.size());
  MemoryClaim shared{.gpu_free = mine.gpu_free};
  for (const MemoryClaim& claim : claims) {
    shared.host += claim.host;
    if (!device.is_gpu || claim.gpu == 0 || claim.which_gpu != mine.which_gpu) continue;
    shared.gpu += claim.gpu;
    shared.gpu_free = std::min(shared.gpu_free, claim.gpu_free);
  }

  const auto require = [&](double needed, const std::string& place, double available,
                           const char* kind) {
    if (needed <= available) return;
    const Case::Facts facts = problem.facts();
    throw InputError(fmt::format("{}: {} need {} of memory {}, which has {}{}{}", facts.size_origin,
                                 facts.description, format_bytes(needed), place,
                                 format_bytes(available), kind,
                                 batch_width > 1 ? "; --in-turn needs less" : ""));
  };
  world.together([&] {
    require(shared.gpu, "on " + device.name, shared.gpu_free,
            shared.gpu_free < static_cast<double>(device.memory_bytes) ? " free" : "");
    require(shared.host, "on this node", static_cast<double>(host_memory_bytes()), "");
    require(mine.host, "in one process", static_cast<double>(address_space_bytes()),
            " by its ulimit -v");
    require_array_fits(device, extras.largest_array * std::max(batch_width, 1));
  });
  auto total = static_cast<std::int64_t>(mine.host + mine.gpu);
  world.sum({&total, 1});
  return static_cast<double>(total);
}

}  // namespace tercet
