// The cpu backend: OpenMP threads, each running whole teams.
#include <omp.h>

#include <cstring>

#include "common/base/arithmetic.h"
#include "common/base/stopwatch.h"
#include "common/device/backends.h"
#include "common/device/cpu/thread_governor.h"
#include "common/device/host.h"
#include "common/device/language/prelude_cpu.h"
#include "common/device/processor.h"

namespace tercet {
namespace {

class CpuAllocation final : public Allocation {
 public:
  CpuAllocation(std::size_t bytes, int threads, int colour) : memory_(bytes, threads, colour) {}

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

class CpuDevice final : public Device {
 public:
  CpuDevice(const DeviceInfo& info, int threads)
      : Device(info,
               {.pack_width = TERCET_PACK_WIDTH,
                .units = threads,
                .max_team_scratch = scratch_size,
                .scratch_per_unit = scratch_size},
               {}),
        scratch_(static_cast<std::size_t>(threads * scratch_size) * sizeof(double), threads, 0) {}

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<OrdinaryMemory>(bytes);
  }

  std::unique_ptr<Event> make_event() override { return std::make_unique<PastEvent>(); }

  void synchronize() override {}

 private:
  static constexpr Index scratch_size = Index{1} << 18;  // 2 MiB: one huge page per thread

  std::unique_ptr<Allocation> make_allocation(std::size_t bytes) override {
    return std::make_unique<CpuAllocation>(bytes, shape().units, allocations_++);
  }

  std::vector<int> build(const KernelModule& module) override {
    return std::vector(module.kernel_names.size(), 1);
  }

  void enqueue(const Launch& launch) override {
    constexpr Index points_worth_waking_threads = 4096;
    const Index teams = launch.teams.count, threads = shape().units;
    const CpuEntry run_team = launch.kernel.on_host().run_team;
    const auto run_share = [&](Index thread, Index sharers) {
      double* const scratch = reinterpret_cast<double*>(scratch_.data()) + thread * scratch_size;
      const Index first = divide_up(teams * thread, sharers),
                  end = divide_up(teams * (thread + 1), sharers);
      for (Index team = first; team < end; ++team) run_team(launch, team, scratch);
      return end - first;
    };
    if (teams <= 1 || threads == 1 ||
        (launch.teams.points <= points_worth_waking_threads && launch.teams.scratch <= 1)) {
      run_share(0, 1);
      return;
    }
    const Stopwatch all;
    if (!governor_.allows_threads()) {
      run_share(0, 1);
      return governor_.count_alone(all.seconds());
    }
    double work = 0;
#pragma omp parallel num_threads(shape().units)
    {
      const Stopwatch own;
      const Index own_teams = run_share(omp_get_thread_num(), omp_get_num_threads());
      if (omp_get_thread_num() == 0)
        work = own.seconds() * static_cast<double>(teams) / static_cast<double>(own_teams);
    }
    governor_.count_together(all.seconds(), work);
  }

  Duration enqueue_timed(const Launch& launch) override {
    const Stopwatch stopwatch;
    enqueue(launch);
    return [seconds = stopwatch.seconds()] { return seconds; };
  }

  HostMemory scratch_;
  ThreadGovernor governor_;
  int allocations_ = 0;
};

DeviceList list_cpu_devices(const DeviceOptions& /*options*/) {
  return {{{.name = host_processor_name(), .memory_bytes = host_memory_bytes()}}, ""};
}

std::unique_ptr<Device> open_cpu_device(const DeviceInfo& info, const DeviceOptions& options) {
  return std::make_unique<CpuDevice>(info, options.threads);
}

}  // namespace

const Driver cpu_driver{.list = list_cpu_devices, .open = open_cpu_device};

}  // namespace tercet
