// All members' outlets, and the level that their pressures float on. The solve stays on the device.
#pragma once

#include "apps/vms/solver/forcing.h"
#include "common/reduce/reducer.h"
#include "kernels/vms/face_types.h"

namespace tercet::vms {

// Throws SharedError if an outlet has no free node, or a lumped one shares one. Collective.
void check_outlets(const Problem& problem, const Domain& domain, const Communicator& world);

class Outlets {
 public:
  static constexpr double allowed_imbalance = 0.03;

  // One member's.
  struct State {
    LevelState all{};
    std::vector<OutletState> outlets;  // in the order of their faces

    [[nodiscard]] std::vector<double> values() const;
    void set_values(std::span<const double> values);
    void clear_sums();

    // The largest difference of inflow and outflow, over the peak flow.
    [[nodiscard]] double imbalance() const {
      return all.peak_flow > 0 ? all.imbalance / all.peak_flow : 0;
    }
  };

  // The arguments must outlive it. Collective.
  Outlets(std::span<const Sample> samples, Stepper& stepper, Device& device,
          const Communicator& world);

  // Takes up the samples' sound speeds.
  void tune();

  // Sets each Pc for a start at this time. Collective.
  void start(double time);

  // Between the passes of the step that ends at `time`: gives each outlet its load. Collective.
  void load(double dt, double time);

  // Empty, and with a level of 0, if there is no outlet.
  [[nodiscard]] State state(int member) const;
  void set_state(int member, const State& state);

 private:
  // The terms of as many flows as one reduction can add. Each flow has an equal share of `terms`.
  struct FlowGroup {
    int parts = 0;
    FlowList list;
  };

  void list_flow_terms(const Problem& problem, const Domain& domain);

  std::span<const Sample> samples_;
  Stepper& stepper_;
  Device& device_;
  const Communicator& world_;
  Reducer reducer_;
  std::vector<std::size_t> faces_;
  std::vector<FlowGroup> groups_;
  Buffer<double> flows_;
  Buffer<OutletSettings> outlet_settings_;
  Buffer<LevelSettings> level_settings_;
  Buffer<OutletState> outlet_states_;
  Buffer<LevelState> level_states_;
};

}  // namespace tercet::vms
