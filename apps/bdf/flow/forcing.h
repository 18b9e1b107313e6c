// The force per unit mass: the deck's formulas, and buoyancy. Every call is collective.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/geometry.h"

namespace tercet::bdf {

class Forcing {
 public:
  // The fractions of a coming step at which the force is evaluated. They are uneven, so that a
  // periodic force is unlikely to have the same phase at all of them.
  static constexpr std::array step_fractions{1.0, 0.62, 0.24};

  // The arguments must outlive it.
  Forcing(const Flow& flow, Space& space, const Geometry& geometry);

  // terms += B f
  void add_to(double time, const Field& scalar, Field& terms);

  // The largest component of the force between `time` and `time + dt`. After the first step only
  // its growth counts, since the present velocity already reflects the rest. `spare` has three
  // components.
  double coming_acceleration(double time, double dt, bool is_first, Field& spare);

 private:
  const Flow& flow_;
  Space& space_;
  const Geometry& geometry_;
  bool varies_in_time_;
  Field force_;
  std::optional<double> time_;  // when force_ was evaluated
};

}  // namespace tercet::bdf
