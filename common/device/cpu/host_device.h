// What all backends on the host's threads share: memory, scratch, queues and timers, and the
// division of a launch's teams among the threads. Each backend only starts the threads.
#pragma once

#include "common/device/backends.h"
#include "common/device/cpu/thread_governor.h"
#include "common/device/host.h"

namespace tercet {

// The host's processor, as a device of this backend.
DeviceInfo host_device_info(Backend backend);

// A launch, cut into a run of consecutive teams for each thread of a crew.
struct Shares {
  const Launch& launch;
  int count;  // of the threads to start
  Crew crew;
  double* scratch;  // of the first thread
  double& work;     // gets the seconds that one thread would need for all shares

  void run(int thread) const;
};

class HostDevice : public Device {
 public:
  HostDevice(const DeviceInfo& info, const DeviceOptions& options);

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override;
  std::unique_ptr<Event> make_event() override;
  void synchronize() override {}
  void assign(Crew crew) override;

 protected:
  [[nodiscard]] bool has_crew() const { return crew_.has_value(); }

 private:
  // Calls run(k) on thread k, which was the first to touch share k's memory, and returns when all
  // are done. A lone share should wake no thread.
  virtual void run(const Shares& shares) = 0;

  std::unique_ptr<Allocation> make_allocation(std::size_t bytes) override;
  std::vector<int> build(const KernelModule& module) override;
  void enqueue(const Launch& launch) override;
  Duration enqueue_timed(const Launch& launch) override;

  HostMemory scratch_;
  ThreadGovernor governor_;
  std::optional<Crew> crew_;
  int allocations_ = 0;
};

template <class Kind>
std::unique_ptr<Device> open_host_device(const DeviceInfo& info, const DeviceOptions& options) {
  return std::make_unique<Kind>(info, options);
}

}  // namespace tercet
