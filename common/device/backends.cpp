#include "common/device/backends.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "common/base/error.h"
#include "common/base/text.h"

namespace tercet {
namespace {

bool is_selected(const DeviceInfo& device, const std::string& selector) {
  if (selector == std::to_string(device.index)) return true;
  // A longer number may be part of a name, as in "4090".
  const bool is_index = selector.size() <= 2 && !selector.empty() &&
                        selector.find_first_not_of("0123456789") == std::string::npos;
  return !is_index && lower_case(device.name).find(lower_case(selector)) != std::string::npos;
}

// Of the selected devices, preferring GPUs, the one that falls to this rank.
std::optional<DeviceInfo> pick(std::vector<DeviceInfo> devices, const std::string& selector,
                               int node_rank) {
  std::erase_if(devices, [&](const DeviceInfo& device) { return !is_selected(device, selector); });
  if (std::ranges::any_of(devices, &DeviceInfo::is_gpu)) {
    std::erase_if(devices, [](const DeviceInfo& device) { return !device.is_gpu; });
  }
  if (devices.empty()) return std::nullopt;
  return devices[static_cast<std::size_t>(node_rank) % devices.size()];
}

}  // namespace

DeviceList list_devices(Backend backend, const DeviceOptions& options) {
  const Driver* driver = row_of(backend).driver;
  return driver != nullptr ? driver->list(options)
                           : DeviceList{{}, "this build does not include the backend"};
}

DeviceInfo choose_device(std::optional<Backend> backend, const std::string& selector,
                         const DeviceOptions& options) {
  if (backend) {
    const DeviceList list = list_devices(*backend, options);
    if (list.devices.empty()) {
      throw InputError(fmt::format("no {} device: {}", backend_name(*backend), list.why_empty));
    }
    if (const auto device = pick(list.devices, selector, options.node_rank)) return *device;
    throw InputError(fmt::format("no {} device matches --device {}: see --list-devices",
                                 backend_name(*backend), quote(selector)));
  }
  for (const BackendRow& row : std::views::reverse(backend_table)) {
    const auto device =
        pick(list_devices(row.backend, options).devices, selector, options.node_rank);
    if (device && device->is_gpu) return *device;
  }
  if (const auto device = pick(list_devices(Backend::cpu, options).devices, selector, 0))
    return *device;
  throw InputError(
      fmt::format("neither a GPU nor the cpu backend matches --device {}: see "
                  "--list-devices, and name the --backend",
                  quote(selector)));
}

std::size_t free_memory(const DeviceInfo& info) {
  const Driver& driver = *row_of(info.backend).driver;
  return driver.free_memory != nullptr ? driver.free_memory(info) : info.memory_bytes;
}

std::unique_ptr<Device> open_device(const DeviceInfo& info, const DeviceOptions& options) {
  return row_of(info.backend).driver->open(info, options);
}

}  // namespace tercet
