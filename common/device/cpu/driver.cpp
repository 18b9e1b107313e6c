// The cpu backend: OpenMP threads, each running whole teams.
#include "common/device/cpu/host_device.h"

namespace tercet {
namespace {

class CpuDevice final : public HostDevice {
 public:
  using HostDevice::HostDevice;

 private:
  void run(const Shares& shares) override {
    if (shares.count == 1 && !has_crew()) return shares.run(0);
#pragma omp parallel for schedule(static) num_threads(shares.count)
    for (int share = 0; share < shares.count; ++share) shares.run(share);
  }
};

DeviceList list_cpu_devices(const DeviceOptions& /*options*/) {
  return {{host_device_info(Backend::cpu)}, ""};
}

}  // namespace

const Driver cpu_driver{.list = list_cpu_devices, .open = open_host_device<CpuDevice>};

}  // namespace tercet
