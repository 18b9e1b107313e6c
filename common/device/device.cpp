#include "common/device/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/device/backends.h"

namespace tercet {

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

int Device::lane_limit(KernelId kernel) {
  prepare(kernel.module());
  return lane_limits_.at(&kernel.module())[static_cast<std::size_t>(kernel.index)];
}

int Device::team_size(KernelId kernel, int preferred) {
  constexpr int default_size = 128;
  const int limit = lane_limit(kernel);
  return chosen_team_size(kernel.name())
      .value_or(std::min(preferred > 0 ? preferred : default_size, limit));
}

int Device::resident_teams(KernelId kernel, int lanes, Index scratch) {
  if (!shape_.many_lanes) return 1;
  prepare(kernel.module());
  const Index granted = std::min(std::max<Index>(scratch, lanes), shape_.max_team_scratch);
  return std::max(occupancy(kernel, lanes, granted), 1);
}

int Device::occupancy(KernelId /*kernel*/, int lanes, Index scratch) {
  constexpr Index resident_lanes = 512;  // 128 registers each, of the 64K that most units have
  return static_cast<int>(std::min(shape_.scratch_per_unit / scratch, resident_lanes / lanes));
}

void require_array_fits(const DeviceInfo& info, double bytes) {
  if (bytes <= static_cast<double>(info.largest_array)) return;
  throw InputError(fmt::format(
      "an array of {} is needed, and {} allows {} in one: use more ranks or a smaller mesh",
      format_bytes(bytes), info.name, format_bytes(static_cast<double>(info.largest_array))));
}

void require_built(const KernelModule& module, Backend backend) {
  const auto entries = module.compiled_entries.find(backend);
  const bool lacks_entries = entries != module.compiled_entries.end() && entries->second == nullptr;
  if (module.host_kernels != nullptr && !lacks_entries) return;
  throw InputError(
      fmt::format(fmt::runtime(module.if_left_out), fmt::arg("backend", backend_name(backend))));
}

std::unique_ptr<Allocation> Device::allocate(std::size_t bytes) {
  require_array_fits(info_, static_cast<double>(bytes));
  std::unique_ptr<Allocation> made = make_allocation(bytes);
  if (watcher_) watched_[made->handle()] = made.get();
  return made;
}

const Allocation* Device::watched_allocation(const void* handle) const {
  const auto found = watched_.find(handle);
  return found == watched_.end() ? nullptr : found->second;
}

Staging& Device::staging() { return staging_ ? *staging_ : staging_.emplace(*this); }

void Device::write(Allocation& to, std::size_t offset, std::span<const std::byte> bytes) {
  if (is_synchronous()) return to.start_write(Queue::compute, offset, bytes);
  staging().write(to, offset, bytes);
}

void Device::read(const Allocation& from, std::size_t offset, std::span<std::byte> bytes) {
  if (is_synchronous()) return from.start_read(Queue::compute, offset, bytes);
  staging().read(from, offset, bytes);
}

void Device::prepare(const KernelModule& module) {
  if (lane_limits_.contains(&module)) return;
  require_built(module, info_.backend);
  if (!can_launch(module))
    throw RunError(fmt::format("the kernels of {} do not suit {}", module.name, info_.name));
  const std::vector<int> limits = build(module);
  for (std::size_t k = 0; k < limits.size(); ++k) {
    const int size = chosen_team_size(module.kernel_names[k]).value_or(1);
    if (size <= limits[k]) continue;
    throw InputError(
        fmt::format("kernel {} can have at most {} lanes on {}, not {}: lower --team-size",
                    module.kernel_names[k], limits[k], info_.name, size));
  }
  lane_limits_[&module] = limits;
}

void Device::submit(Launch launch) {
  Teams& teams = launch.teams;
  if (teams.count == 0) return;
  if (!teams.is_size_fixed || !shape_.many_lanes) {
    teams.size = team_size(launch.kernel, teams.size);
  } else if (const int limit = lane_limit(launch.kernel); teams.size > limit) {
    throw InputError(fmt::format("kernel {} needs {} lanes, and {} allows it {}: use --backend cpu",
                                 launch.kernel.name(), teams.size, info_.name, limit));
  }
  teams.scratch = std::max<Index>(teams.scratch, teams.size);
  if (teams.scratch > shape_.max_team_scratch) {
    const auto bytes = [](Index doubles) { return format_bytes(8 * static_cast<double>(doubles)); };
    throw InputError(
        fmt::format("kernel {} needs {} of local memory for {} lanes, and {} has {}: "
                    "lower --team-size",
                    launch.kernel.name(), bytes(teams.scratch), teams.size, info_.name,
                    bytes(shape_.max_team_scratch)));
  }
  timers_paused_ ? enqueue(launch) : enqueue_counted(launch);
  if (watcher_) watcher_(launch);
}

void Device::enqueue_counted(const Launch& launch) {
  const auto points = static_cast<double>(launch.teams.points);
  KernelTimer& timer = timers_[launch.kernel.name()];
  ++timer.calls;
  timer.bytes += launch.bytes;
  timer.points += points;
  if (const FlopCount flops = launch.kernel.on_host().flops)
    timer.flops += flops(shape_.many_lanes) * points;
  if (!measure_seconds_) return enqueue(launch);
  durations_.emplace_back(&timer, enqueue_timed(launch));
  constexpr std::size_t launches_behind = 256;  // older ones are done, so the host need not wait
  collect_durations(launches_behind);
}

void Device::collect_durations(std::size_t leave) {
  for (; durations_.size() > leave; durations_.pop_front()) {
    durations_.front().first->seconds += durations_.front().second();
  }
}

const KernelTimers& Device::timers() {
  collect_durations(0);
  return timers_;
}

void Device::restart_timers(bool measure_seconds) {
  synchronize();
  durations_.clear();
  timers_.clear();
  measure_seconds_ = measure_seconds;
}

}  // namespace tercet
