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

std::optional<int> Device::chosen_team_size(std::string_view kernel) const {
  if (!shape_.many_lanes) return 1;
  for (const std::string_view name : {kernel, std::string_view()}) {
    if (const auto chosen = team_sizes_.find(name); chosen != team_sizes_.end()) {
      return chosen->second;
    }
  }
  return std::nullopt;
}

int Device::team_size(KernelId kernel, int preferred) const {
  constexpr int default_size = 128;
  return chosen_team_size(kernel.name()).value_or(preferred > 0 ? preferred : default_size);
}

void Device::prepare(const KernelModule& module) {
  if (prepared_.contains(&module)) return;
  const std::vector<int> limits = build(module);
  for (std::size_t k = 0; k < limits.size(); ++k) {
    const int size = chosen_team_size(module.kernel_names[k]).value_or(1);
    if (size <= limits[k]) continue;
    throw InputError(
        fmt::format("kernel {} can have at most {} lanes on {}, not {}: lower --team-size",
                    module.kernel_names[k], limits[k], info_.name, size));
  }
  prepared_.insert(&module);
}

void Device::submit(Launch launch) {
  Teams& teams = launch.teams;
  if (teams.count == 0) return;
  prepare(launch.kernel.module());
  teams.size = team_size(launch.kernel, teams.size);
  if (teams.size_limit > 0) teams.size = std::min(teams.size, teams.size_limit);
  teams.scratch = std::max<Index>(teams.scratch, teams.size);
  if (teams.scratch > shape_.max_team_scratch) {
    const auto bytes = [](Index doubles) { return format_bytes(8 * static_cast<double>(doubles)); };
    throw InputError(
        fmt::format("kernel {} needs {} of local memory for {} lanes, and {} has {}: "
                    "lower --team-size",
                    launch.kernel.name(), bytes(teams.scratch), teams.size, info_.name,
                    bytes(shape_.max_team_scratch)));
  }
  if (timers_paused_) return enqueue(launch);
  KernelTimer& timer = timers_[launch.kernel.name()];
  ++timer.calls;
  timer.bytes += launch.bytes;
  timer.points += static_cast<double>(teams.points);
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

}  // namespace tercet
