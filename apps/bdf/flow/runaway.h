// Tells a flow that has run away, whatever its CFL number. Every call is collective.
#pragma once

#include "apps/bdf/flow/state.h"
#include "apps/bdf/flow/transport.h"
#include "common/run/console.h"

namespace tercet::bdf {

class RunawayWatch {
 public:
  static constexpr Index interval = 32;  // of steps between checks

  // The arguments must outlive it. `scalar` may be null.
  RunawayWatch(const Flow& flow, const Geometry& geometry, State& state, Transport& velocity,
               Transport* scalar, Console& console)
      : flow_(flow),
        geometry_(geometry),
        state_(state),
        velocity_(velocity),
        scalar_(scalar),
        console_(console) {}

  // Takes the fields as they are for the given ones.
  void start();

  // After every step.
  void widen_bounds();

  // After every `interval` steps, and the last. Fields smaller than `noise` do not count.
  void check(FieldSizes noise);

 private:
  // Root mean squares.
  [[nodiscard]] double mean_speed();
  [[nodiscard]] double scalar_spread();
  void tell(const std::string& sign);

  const Flow& flow_;
  const Geometry& geometry_;
  State& state_;
  Transport& velocity_;
  Transport* scalar_;
  Console& console_;
  std::array<bool, 2> was_rough_{};
  bool has_told_ = false;
};

}  // namespace tercet::bdf
