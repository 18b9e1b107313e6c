// Measures stepping, and none of the output between the steps.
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

  // The clock stops when the device has done all the work.
  template <class Step>
  void measure(const Step& step) {
    measure_unfinished(step);
    stop();
  }

  void stop() {
    if (!stopwatch_) return;
    device_.synchronize();
    seconds_ += stopwatch_->seconds();
    stopwatch_.reset();
  }

  // The device works on after the step, so the clock runs on into the next.
  template <class Step>
  void measure_unfinished(const Step& step) {
    if (!stopwatch_) {
      device_.synchronize();
      stopwatch_.emplace();
    }
    device_.pause_timers(false);
    world_.count_traffic(&traffic_);
    try {
      step();
    } catch (...) {
      world_.count_traffic(nullptr);
      throw;
    }
    world_.count_traffic(nullptr);
    device_.pause_timers(true);
  }

  // Each figure is the largest on any rank, but for those of Report::per_rank. Collective.
  void add_to(Report& report) const {
    report.step_seconds = world_.max(seconds_);
    report.traffic = {world_.max(traffic_.bytes), world_.max(traffic_.messages),
                      world_.max(traffic_.wait_seconds), world_.max(traffic_.reductions)};
    const double waiting = traffic_.wait_seconds + traffic_.reduction_seconds;
    gather_seconds(world_, seconds_ - waiting, waiting, report.per_rank);
    if (profile_) report.kernels = device_.timers();
  }

 private:
  const Communicator& world_;
  Device& device_;
  bool profile_;
  std::optional<Stopwatch> stopwatch_;  // while the clock runs
  double seconds_ = 0;
  Traffic traffic_;
};

}  // namespace tercet
