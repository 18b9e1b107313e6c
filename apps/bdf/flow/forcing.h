// The force per unit mass: the deck's formulas, and buoyancy. Every call is collective.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/geometry.h"

namespace tercet::bdf {

class Forcing {
 public:
  // Where a coming step is sampled, out of time with any period.
  static constexpr std::array step_fractions{1.0, 0.62, 0.24};

  // The arguments must outlive it.
  Forcing(const Flow& flow, Space& space, const Geometry& geometry);

  // terms += B f
  void add_to(double time, const Field& scalar, Field& terms);

  // The most that the formulas give between `time` and `time + dt`. After the first step only their
  // growth counts, since the flow has answered the rest. `spare` has three components.
  double coming_acceleration(double time, double dt, bool is_first, Field& spare);

 private:
  const Flow& flow_;
  Space& space_;
  const Geometry& geometry_;
  bool varies_in_time_;
  Field force_;
  std::optional<double> time_;  // when force_ was sampled
};

}  // namespace tercet::bdf
