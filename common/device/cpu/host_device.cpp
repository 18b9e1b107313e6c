#include "common/device/cpu/host_device.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/base/arithmetic.h"
#include "common/base/error.h"
#include "common/base/stopwatch.h"
#include "common/device/language/prelude_cpu.h"
#include "common/device/processor.h"

namespace tercet {
namespace {

constexpr Index share_scratch = Index{1} << 18;  // 2 MiB: one huge page per thread

class HostAllocation final : public Allocation {
 public:
  HostAllocation(std::size_t bytes, int threads, int colour) : memory_(bytes, threads, colour) {}

  [[nodiscard]] void* handle() const override { return memory_.data(); }

  void start_write(Queue /*queue*/, std::size_t offset, std::span<const std::byte> bytes) override {
    std::memcpy(memory_.data() + offset, bytes.data(), bytes.size());
  }

  void start_read(Queue /*queue*/, std::size_t offset, std::span<std::byte> bytes) const override {
    std::memcpy(bytes.data(), memory_.data() + offset, bytes.size());
  }

 private:
  HostMemory memory_;
};

class OrdinaryMemory final : public PinnedMemory {
 public:
  explicit OrdinaryMemory(std::size_t bytes) : memory_(bytes, 1, 0) {}
  [[nodiscard]] std::byte* data() const override { return memory_.data(); }

 private:
  HostMemory memory_;
};

// All work is done by the time that an event is recorded.
class PastEvent final : public Event {
 public:
  void record(Queue /*queue*/) override {}
  void hold(Queue /*queue*/) override {}
  void wait() override {}
};

}  // namespace

DeviceInfo host_device_info(Backend backend) {
  return {.backend = backend,
          .name = host_processor_name(),
          .is_host = true,
          .memory_bytes = host_memory_bytes()};
}

void Shares::run(int thread) const {
  if (thread < crew.first || thread >= crew.first + crew.count) return;
  const CpuEntry run_team = launch.kernel.on_host().run_team;
  const Index share = (thread - crew.first + crew.turn) % crew.count;
  const Index teams = launch.teams.count, first = divide_up(teams * share, crew.count),
              end = divide_up(teams * (share + 1), crew.count);
  const auto run_teams = [&] {
    for (Index team = first; team < end; ++team)
      run_team(launch, team, scratch + thread * share_scratch);
  };
  if (share > 0 || crew.count == 1) return run_teams();
  const Stopwatch own;
  run_teams();
  work = own.seconds() * static_cast<double>(teams) / static_cast<double>(end);
}

HostDevice::HostDevice(const DeviceInfo& info, const DeviceOptions& options)
    : Device(info,
             {.pack_width = TERCET_PACK_WIDTH,
              .units = std::min(options.threads, info.most_threads),
              .max_team_scratch = share_scratch,
              .scratch_per_unit = share_scratch},
             {}),
      scratch_(static_cast<std::size_t>(shape().units * share_scratch) * sizeof(double),
               shape().units, 0) {}

std::unique_ptr<PinnedMemory> HostDevice::allocate_pinned(std::size_t bytes) {
  return std::make_unique<OrdinaryMemory>(bytes);
}

std::unique_ptr<Event> HostDevice::make_event() { return std::make_unique<PastEvent>(); }

// What is left in scratch can reach an array's padding, and so a trace.
void HostDevice::assign(Crew crew) {
  crew_ = crew;
  if (is_watched())
    std::fill_n(reinterpret_cast<double*>(scratch_.data()), shape().units * share_scratch, 0);
}

std::unique_ptr<Allocation> HostDevice::make_allocation(std::size_t bytes) {
  return std::make_unique<HostAllocation>(bytes, shape().units, allocations_++);
}

std::vector<int> HostDevice::build(const KernelModule& module) {
  // They differ if a library that was built with -march=native is used on another processor.
  if (const int bytes = module.host_kernels->pack_bytes; bytes != TERCET_PACK_BYTES) {
    throw InputError(
        fmt::format("{} was compiled for vectors of {} bytes, and Tercet's library for {}: "
                    "compile both for one processor",
                    module.name, bytes, TERCET_PACK_BYTES));
  }
  return std::vector(module.kernel_names.size(), 1);
}

void HostDevice::enqueue(const Launch& launch) {
  constexpr Index points_worth_waking_threads = 4096;
  const Teams& teams = launch.teams;
  double work = 0;
  auto* const scratch = reinterpret_cast<double*>(scratch_.data());
  if (crew_) return run({launch, shape().units, *crew_, scratch, work});
  const auto run_on = [&](int threads) {
    run({launch, threads, {.count = threads}, scratch, work});
  };
  if (teams.count <= 1 || shape().units == 1 ||
      (teams.points <= points_worth_waking_threads && teams.scratch <= 1))
    return run_on(1);
  const Stopwatch all;
  if (!governor_.allows_threads()) {
    run_on(1);
    return governor_.count_alone(all.seconds());
  }
  run_on(shape().units);
  governor_.count_together(all.seconds(), work);
}

Device::Duration HostDevice::enqueue_timed(const Launch& launch) {
  const Stopwatch stopwatch;
  enqueue(launch);
  return [seconds = stopwatch.seconds()] { return seconds; };
}

}  // namespace tercet
