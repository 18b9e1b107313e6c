// Measures stepping, and nothing between the steps.
#pragma once

#include "common/base/stopwatch.h"
#include "common/run/app.h"

namespace tercet {

class Meter {
 public:
  Meter(const Communicator& world, Device& device, bool profile)
      : world_(world), device_(device), profile_(profile) {
    device.restart_timers(profile);
    device.pause_timers(true);
  }

  template <class Step>
  void measure(const Step& step) {
    device_.synchronize();
    device_.pause_timers(false);
    world_.count_traffic(&traffic_);
    const Stopwatch stopwatch;
    try {
      step();
      device_.synchronize();
    } catch (...) {
      world_.count_traffic(nullptr);
      throw;
    }
    seconds_ += stopwatch.seconds();
    world_.count_traffic(nullptr);
    device_.pause_timers(true);
  }

  // Each figure is the largest on any rank. Collective.
  void add_to(Report& report) const {
    report.step_seconds = world_.max(seconds_);
    report.traffic = {world_.max(traffic_.bytes), world_.max(traffic_.messages),
                      world_.max(traffic_.wait_seconds), world_.max(traffic_.reductions)};
    if (profile_) report.kernels = device_.timers();
  }

 private:
  const Communicator& world_;
  Device& device_;
  bool profile_;
  double seconds_ = 0;
  Traffic traffic_;
};

}  // namespace tercet
