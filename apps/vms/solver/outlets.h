// The outlets of the members whose pressure level floats. Their solve stays on the device.
#pragma once

#include "apps/vms/solver/forcing.h"
#include "kernels/vms/face_types.h"

namespace tercet::vms {

// Throws SharedError if a lumped outlet has no free node or shares one, and warns of a plain one
// that has none. Collective.
void check_outlets(const Problem& problem, const Domain& domain, const Communicator& world,
                   Console& console);

class Outlets {
 public:
  // One member's.
  struct State {
    LevelState all{};
    std::vector<OutletState> outlets;  // in the order of their faces

    [[nodiscard]] std::vector<double> values() const;
    void set_values(std::span<const double> values);
    void clear_sums();
  };

  // The arguments must outlive it. Collective.
  Outlets(std::span<const Sample> samples, Stepper& stepper, Device& device,
          const Communicator& world);

  // Sets each Pc for a start at this time. Collective.
  void start(double time);

  // Between the passes of the step that ends at `time`: gives each outlet its load. Collective.
  void load(double dt, double time);

  // Empty, and with a level of 0, for a member whose level does not float.
  [[nodiscard]] State state(int member) const;
  void set_state(int member, const State& state);

 private:
  // The terms of as many flows as one reduction can add. Each flow has an equal share of `terms`.
  struct FlowGroup {
    int parts = 0;
    Buffer<int> items;
    Buffer<double> normals, terms;
  };

  void list_flow_terms(const Problem& problem, const Domain& domain);
  [[nodiscard]] Index place_of(int member) const {
    return std::ranges::find(members_, member) - members_.begin();
  }

  std::span<const Sample> samples_;
  Stepper& stepper_;
  Device& device_;
  const Communicator& world_;
  Reducer reducer_;
  std::vector<int> members_;
  std::vector<std::size_t> faces_;
  std::vector<FlowGroup> groups_;
  Buffer<double> flows_;
  Buffer<OutletSettings> outlet_settings_;
  Buffer<LevelSettings> level_settings_;
  Buffer<OutletState> outlet_states_;
  Buffer<LevelState> level_states_;
};

}  // namespace tercet::vms
