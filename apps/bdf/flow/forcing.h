// The force per unit mass: the deck's formulas, and buoyancy. Every call is collective.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/geometry.h"

namespace tercet::bdf {

class Forcing {
 public:
  // The arguments must outlive it.
  Forcing(const Flow& flow, Space& space, const Geometry& geometry);

  // A force that is uniform in space needs none.
  static int fields(const Flow& flow) {
    return std::ranges::any_of(flow.force, &Formula::varies_in_space) ? 3 : 0;
  }

  // terms += B f
  void add_to(double time, const Field& scalar, Field& terms);

 private:
  const Flow& flow_;
  Space& space_;
  const Geometry& geometry_;
  bool varies_in_time_;
  Field force_;
  std::optional<double> time_;  // when force_ was evaluated
};

}  // namespace tercet::bdf
