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
  DeviceList list = row_of(backend).driver->list(options);
  // The APUs of an MI300A node, and the partitions of one GPU, may all give the same identity.
  std::map<std::string, int> uses;
  for (const DeviceInfo& device : list.devices) ++uses[device.identity.text];
  for (DeviceInfo& device : list.devices) {
    if (device.is_gpu && uses.at(device.identity.text) > 1)
      device.identity = {fmt::format("{}#{}", device.identity.text, device.index)};
  }
  return list;
}

std::string uuid_text(std::span<const std::byte, 16> uuid) {
  std::string text;
  for (const std::byte byte : uuid) text += fmt::format("{:02x}", std::to_integer<int>(byte));
  for (const std::size_t place : {20U, 16U, 12U, 8U}) text.insert(place, "-");
  return text;
}

std::string device_listing(const DeviceOptions& options) {
  std::string text;
  for (const BackendRow& row : backend_table) {
    const DeviceList list = list_devices(row.backend, options);
    for (const DeviceInfo& device : list.devices) {
      text += fmt::format("{:<7}{}: {} ({}, {})\n", row.name, device.index, device.name,
                          device.is_gpu ? "GPU" : "CPU",
                          format_bytes(static_cast<double>(device.memory_bytes)));
    }
    if (list.devices.empty()) {
      text += fmt::format("{:<7}none: {}\n", row.name, list.why_empty);
    }
  }
  return text;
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
    if (!row.is_for_gpus) continue;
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
