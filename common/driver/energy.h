// The joules that a run's steps take, from the nodes' CPU packages (RAPL) and NVIDIA GPUs (NVML).
#pragma once

#include <filesystem>

#include "common/base/stopwatch.h"
#include "common/run/report.h"

namespace tercet {

class EnergyMeter {
 public:
  // Each package and GPU is read by one rank. Collective.
  EnergyMeter(const Communicator& world, const DeviceInfo& device,
              const std::filesystem::path& powercap = "/sys/class/powercap");

  // start() does nothing while it runs. A package's counter can wrap within three minutes, so
  // keep_up() reads it again after `patience` seconds.
  void start();
  void keep_up(double patience = 10);
  void stop();

  // A sum is left out if any node or GPU lacks a counter, or if output took a tenth of the time
  // between the readings. Collective.
  void add_to(Report& report) const;

 private:
  struct Counter {
    std::function<double()> read;  // joules, or NaN
    double range = 0;              // at which it wraps
    double last = 0, total = 0;
  };

  void read_all(bool counts);
  [[nodiscard]] std::optional<double> total_of(const std::vector<Counter>& counters,
                                               bool is_missing) const;

  const Communicator& world_;
  std::vector<Counter> packages_, gpus_;
  bool is_on_gpu_;
  std::optional<Stopwatch> running_;
  double last_read_ = 0, seconds_ = 0;
};

}  // namespace tercet
