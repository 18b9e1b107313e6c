// The raja backend. On the host, RAJA's OpenMP or sequential policy starts the threads. A GPU is a
// device of the cuda or hip backend, whose kernels go through the launches of intrinsics.h.
#include <fmt/format.h>

#include <RAJA/RAJA.hpp>

#include "common/device/cpu/host_device.h"

namespace tercet {
namespace {

#ifdef RAJA_ENABLE_OPENMP
// The parallel region ends in a barrier, so the loop needs none of its own.
using AllThreads = RAJA::omp_parallel_exec<RAJA::omp_for_nowait_static_exec<1>>;
#else
using AllThreads = RAJA::seq_exec;
#endif

// RAJA::launch would allocate scratch in every launch, without Tercet's alignment and huge pages.
class RajaHostDevice final : public HostDevice {
 public:
  using HostDevice::HostDevice;

 private:
  void run(const Shares& shares) override {
    const RAJA::TypedRangeSegment<int> all(0, shares.count);
    const auto run_share = [&](int share) { shares.run(share); };
    if (shares.count == 1) {
      RAJA::forall<RAJA::seq_exec>(all, run_share);
    } else {
      RAJA::forall<AllThreads>(all, run_share);
    }
  }
};

// That of the GPUs for which RAJA was built. Without any, it has no device.
#ifdef TERCET_RAJA_GPU
const Driver& vendor = *row_of(Backend::TERCET_RAJA_GPU).driver;
#else
constexpr Driver vendor{.list = [](const DeviceOptions&) { return DeviceList(); }};
#endif

// The GPUs keep their numbers, and the host comes after them.
DeviceList list_raja_devices(const DeviceOptions& options) {
  const std::string raja = fmt::format("RAJA {}.{:02}.{}", RAJA_VERSION_MAJOR, RAJA_VERSION_MINOR,
                                       RAJA_VERSION_PATCHLEVEL);
  constexpr bool is_sequential = std::is_same_v<AllThreads, RAJA::seq_exec>;
  DeviceInfo host = host_device_info(Backend::raja);
  host.driver = raja + (is_sequential ? " sequential" : " OpenMP");
  if (is_sequential) host.most_threads = 1;
  DeviceList list = vendor.list(options);
  for (DeviceInfo& gpu : list.devices) {
    gpu.backend = Backend::raja;
    gpu.driver = raja + " on " + gpu.driver;
    host.index = gpu.index + 1;
  }
  list.devices.push_back(host);
  return list;
}

std::unique_ptr<Device> open_raja_device(const DeviceInfo& info, const DeviceOptions& options) {
  return (info.is_gpu ? vendor.open : open_host_device<RajaHostDevice>)(info, options);
}

std::size_t free_raja_memory(const DeviceInfo& info) {
  return info.is_gpu ? vendor.free_memory(info) : info.memory_bytes;
}

}  // namespace

const Driver raja_driver{
    .list = list_raja_devices, .open = open_raja_device, .free_memory = free_raja_memory};

}  // namespace tercet
