// The kokkos backend: Kokkos's host execution space starts the threads. See docs/porting.md.
#include <fmt/format.h>

#include <Kokkos_Core.hpp>

#include "common/device/cpu/host_device.h"

namespace tercet {
namespace {

using AllThreads = Kokkos::DefaultHostExecutionSpace;
#ifdef KOKKOS_ENABLE_SERIAL
using OneThread = Kokkos::Serial;
#else
using OneThread = AllThreads;
#endif

// Kokkos can start only once in a process, so it stays until the end. Its warnings are off because
// they ask for threads to be bound, which Tercet sees to itself.
void start_kokkos(int threads) {
  if (Kokkos::is_initialized()) return;
#if KOKKOS_VERSION >= 30700
  const auto settings =
      Kokkos::InitializationSettings().set_num_threads(threads).set_disable_warnings(true);
#else
  Kokkos::InitArguments settings(threads);
  settings.disable_warnings = true;
#endif
  static const Kokkos::ScopeGuard kokkos(settings);
}

// The label names the kernel to Kokkos's profiling tools.
template <class Space>
void run_in(const Shares& shares) {
  using Policy =
      Kokkos::RangePolicy<Space, Kokkos::Schedule<Kokkos::Static>, Kokkos::IndexType<int>>;
  Kokkos::parallel_for(std::string(shares.launch.kernel.name()),
                       Policy(0, shares.count, Kokkos::ChunkSize(1)),
                       [&](int share) { shares.run(share); });
  Space().fence();
}

class KokkosDevice final : public HostDevice {
 public:
  KokkosDevice(const DeviceInfo& info, const DeviceOptions& options) : HostDevice(info, options) {
    start_kokkos(shape().units);
  }

 private:
  void run(const Shares& shares) override {
    if (shares.count == 1) return run_in<OneThread>(shares);
    run_in<AllThreads>(shares);
  }
};

// This does not start Kokkos, so that runs on other backends never do.
DeviceList list_kokkos_devices(const DeviceOptions& /*options*/) {
  const std::string_view space = AllThreads::name();
  DeviceInfo host = host_device_info(Backend::kokkos);
  host.driver = fmt::format("Kokkos {}.{}.{} {}", KOKKOS_VERSION / 10000,
                            KOKKOS_VERSION / 100 % 100, KOKKOS_VERSION % 100, space);
  if (space == "Serial") host.most_threads = 1;
  return {{host}, ""};
}

}  // namespace

const Driver kokkos_driver{.list = list_kokkos_devices, .open = open_host_device<KokkosDevice>};

}  // namespace tercet
