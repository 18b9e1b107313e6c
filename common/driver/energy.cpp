#include "common/driver/energy.h"

#include <dlfcn.h>

#include <array>
#include <cmath>
#include <fstream>
#include <numeric>

#include "common/base/files.h"

namespace tercet {
namespace {

double joules_in(const std::filesystem::path& path) {
  double microjoules = 0;
  return std::ifstream(path) >> microjoules ? 1e-6 * microjoules : NAN;
}

// NVML comes with the driver, so it is loaded by name. Its calls return 0 on success.
std::function<double()> gpu_counter(const std::string& uuid) {
  void* const nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (nvml == nullptr) return [] { return NAN; };
  const auto start = reinterpret_cast<int (*)()>(dlsym(nvml, "nvmlInit_v2"));
  const auto find =
      reinterpret_cast<int (*)(const char*, void**)>(dlsym(nvml, "nvmlDeviceGetHandleByUUID"));
  const auto read = reinterpret_cast<int (*)(void*, unsigned long long*)>(
      dlsym(nvml, "nvmlDeviceGetTotalEnergyConsumption"));
  void* gpu = nullptr;
  const bool is_found = read != nullptr && start() == 0 && find(("GPU-" + uuid).c_str(), &gpu) == 0;
  return [=] {
    unsigned long long millijoules = 0;
    return is_found && read(gpu, &millijoules) == 0 ? 1e-3 * static_cast<double>(millijoules) : NAN;
  };
}

}  // namespace

EnergyMeter::EnergyMeter(const Communicator& world, const DeviceInfo& device,
                         const std::filesystem::path& powercap)
    : world_(world), is_on_gpu_(device.is_gpu) {
  const std::vector<std::size_t> gpus = world.gather(
      std::vector{std::hash<std::string>()(device.identity.text)}, Communicator::To::node);
  const auto own = gpus.begin() + world.node_rank();
  if (is_on_gpu_ && std::ranges::find(gpus, *own) == own)
    gpus_.push_back({gpu_counter(device.identity.text)});
  if (world.node_rank() > 0) return;
  for (const std::filesystem::path& zone : files_matching(powercap, "intel-rapl:*")) {
    std::string name;
    std::ifstream(zone / "name") >> name;
    if (!name.starts_with("package")) continue;
    packages_.push_back({[zone] { return joules_in(zone / "energy_uj"); },
                         joules_in(zone / "max_energy_range_uj")});
  }
}

void EnergyMeter::read_all(bool counts) {
  for (std::vector<Counter>* counters : {&packages_, &gpus_}) {
    for (Counter& counter : *counters) {
      const double last = std::exchange(counter.last, counter.read());
      if (counts) counter.total += counter.last - last + (counter.last < last ? counter.range : 0);
    }
  }
}

void EnergyMeter::start() {
  if (running_) return;
  read_all(false);
  running_.emplace();
  last_read_ = 0;
}

void EnergyMeter::keep_up(double patience) {
  if (!running_ || running_->seconds() < last_read_ + patience) return;
  last_read_ = running_->seconds();
  read_all(true);
}

void EnergyMeter::stop() {
  if (!running_) return;
  seconds_ += running_->seconds();
  running_.reset();
  read_all(true);
}

std::optional<double> EnergyMeter::total_of(const std::vector<Counter>& counters,
                                            bool is_missing) const {
  double own = is_missing ? NAN : 0;
  for (const Counter& counter : counters) own += counter.total;
  const std::vector<double> all = world_.gather(std::vector{own}, Communicator::To::root);
  const double total = std::accumulate(all.begin(), all.end(), 0.0);
  return total > 0 ? std::optional(total) : std::nullopt;
}

void EnergyMeter::add_to(Report& report) const {
  const bool is_diluted = running_ || seconds_ > 1.1 * report.step_seconds + 0.01;
  report.cpu_joules =
      total_of(packages_, is_diluted || (world_.node_rank() == 0 && packages_.empty()));
  report.gpu_joules = total_of(gpus_, is_diluted || !is_on_gpu_);
}

}  // namespace tercet
