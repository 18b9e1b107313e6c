#include "common/device/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/stopwatch.h"
#include "common/base/text.h"

namespace tercet {

std::string_view backend_name(Backend backend) {
  if (backend == Backend::cpu) return "cpu";
  return backend == Backend::opencl ? "opencl" : "cuda";
}

Device::Device(DeviceInfo info, DeviceShape shape, TeamSizes team_sizes)
    : info_(std::move(info)), shape_(shape), team_sizes_(std::move(team_sizes)) {}

int Device::team_size(KernelId kernel, int preferred) const {
  constexpr int default_size = 128;
  if (!shape_.many_lanes) return 1;
  for (const std::string_view name : {kernel.name(), std::string_view()}) {
    if (const auto chosen = team_sizes_.find(name); chosen != team_sizes_.end()) {
      return chosen->second;
    }
  }
  return preferred > 0 ? preferred : default_size;
}

void Device::submit(Launch launch) {
  if (launch.teams.count == 0) return;
  launch.teams.size = team_size(launch.kernel, launch.teams.size);
  launch.teams.scratch = std::max<Index>(launch.teams.scratch, launch.teams.size);
  KernelTimer& timer = timers_[launch.kernel.name()];
  ++timer.calls;
  timer.bytes += launch.bytes;
  const Stopwatch stopwatch;
  enqueue(launch);
  if (measure_seconds_) {
    synchronize();
    timer.seconds += stopwatch.seconds();
  }
}

void Device::restart_timers(bool measure_seconds) {
  synchronize();
  timers_.clear();
  measure_seconds_ = measure_seconds;
}

void Device::require_fit(const Launch& launch, int max_size) const {
  const Teams& teams = launch.teams;
  if (teams.size > max_size) {
    throw InputError(
        fmt::format("kernel {} can have at most {} lanes on {}, not {}: lower "
                    "--team-size",
                    launch.kernel.name(), max_size, info_.name, teams.size));
  }
  if (teams.scratch > shape_.max_team_scratch) {
    const auto bytes = [](Index doubles) {
      return format_bytes(8.0 * static_cast<double>(doubles));
    };
    throw InputError(
        fmt::format("kernel {} needs {} of local memory for {} lanes, and {} has {}: "
                    "lower --team-size",
                    launch.kernel.name(), bytes(teams.scratch), teams.size, info_.name,
                    bytes(shape_.max_team_scratch)));
  }
}

}  // namespace tercet
