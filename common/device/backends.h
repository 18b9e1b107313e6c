// Finding and opening devices.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/device/device.h"

namespace tercet {

struct DeviceOptions {
  int threads = 1;    // for a device that is the host's processor
  int node_rank = 0;  // spreads a node's ranks over its devices
  TeamSizes team_sizes;
  bool may_time_launches = true;  // which slows every OpenCL launch a little
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::string why_empty;
};

DeviceList list_devices(Backend backend, const DeviceOptions& options);

// A line for each device of each backend, or for why it has none.
std::string device_listing(const DeviceOptions& options);

// With no backend: a GPU if there is one, otherwise the cpu backend. A named backend never falls
// back. `selector` is empty, a device's number, or part of its name. Throws InputError.
DeviceInfo choose_device(std::optional<Backend> backend, const std::string& selector,
                         const DeviceOptions& options);

// What other programs have left of the device's memory. All of it, if the backend cannot tell.
std::size_t free_memory(const DeviceInfo& info);

// Throws InputError if the device takes no array of this size.
void require_array_fits(const DeviceInfo& info, double bytes);

// Throws InputError if the build left this variant of a kernel file out for the backend.
void require_built(const KernelModule& module, Backend backend);

std::unique_ptr<Device> open_device(const DeviceInfo& info, const DeviceOptions& options);

// As nvidia-smi prints it, but for its "GPU-".
std::string uuid_text(std::span<const std::byte, 16> uuid);

// What each backend's folder gives the table.
struct Driver {
  DeviceList (*list)(const DeviceOptions& options);
  std::unique_ptr<Device> (*open)(const DeviceInfo& info, const DeviceOptions& options);
  std::size_t (*free_memory)(const DeviceInfo& info) = nullptr;
  bool has_plain_addresses = true;  // an allocation's handle is one, which MPI might take
};

}  // namespace tercet
