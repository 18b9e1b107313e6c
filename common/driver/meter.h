// Measures stepping, and none of the output between the steps.
#pragma once

#include <utility>

#include "common/base/stopwatch.h"
#include "common/driver/energy.h"
#include "common/run/app.h"

namespace tercet {

class Meter {
 public:
  Meter(const RunContext& run, Device& device)
      : world_(run.world), device_(device), profile_(run.options.profile == true) {
    if (run.options.report && !run.options.burn_in) energy_.emplace(run.world, device.info());
    device.restart_timers(profile_);
    count(false);
  }
  ~Meter() { world_.count_traffic(nullptr); }

  // If the step runs ahead, the device works on after it, so the clock runs on into the next.
  void measure_step(Stepping& stepping, bool runs_ahead) {
    if (!std::exchange(is_running_, true)) {
      device_.synchronize();
      if (energy_) energy_->start();
      stopwatch_ = {};
    }
    count(true);
    runs_ahead ? stepping.step_and_run_ahead() : stepping.step();
    count(false);
    if (energy_) energy_->keep_up();
    if (runs_ahead && !stepping.finished()) return;
    device_.synchronize();
    seconds_ += stopwatch_.seconds();
    if (energy_ && stepping.finished()) energy_->stop();
    is_running_ = false;
  }

  // Each figure is the largest on any rank, but for those of Report::per_rank. Collective.
  void add_to(Report& report) const {
    report.step_seconds = world_.max(seconds_);
    report.traffic = {world_.max(traffic_.bytes), world_.max(traffic_.messages),
                      world_.max(traffic_.wait_seconds), world_.max(traffic_.reductions)};
    const double waiting = traffic_.wait_seconds + traffic_.reduction_seconds;
    gather_seconds(world_, seconds_ - waiting, waiting, report.per_rank);
    if (energy_) energy_->add_to(report);
    if (profile_) report.kernels = device_.timers();
  }

 private:
  void count(bool is_counted) {
    device_.pause_timers(!is_counted);
    world_.count_traffic(is_counted ? &traffic_ : nullptr);
  }

  const Communicator& world_;
  Device& device_;
  bool profile_, is_running_ = false;
  Stopwatch stopwatch_;
  double seconds_ = 0;
  Traffic traffic_;
  std::optional<EnergyMeter> energy_;
};

}  // namespace tercet
