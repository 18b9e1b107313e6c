// The flow through the given velocities of a closed boundary, which must balance if the fluid is
// incompressible. These sums only decide on a warning, so their order is free.
#pragma once

#include <span>
#include <string>

#include "common/base/communicator.h"
#include "common/base/point.h"

namespace tercet {

struct WallFlux {
  double in = 0;
  double out = 0;
  double scale = 0;  // the sum of |area| |velocity|, which rounding is measured against

  // `area` points outwards.
  void add(Point area, Point velocity);

  // A wall that slides along a faceted or curved surface seems to let this share of `scale`
  // through.
  static constexpr double seepage = 5e-3;
  [[nodiscard]] bool lets_in() const { return in > seepage * scale; }
};

// Collective.
void sum_over_ranks(std::span<WallFlux> fluxes, const Communicator& world);

// The worst imbalance over time, beside the largest flow.
class FluxBalance {
 public:
  void add(const WallFlux& flux, double time);

  // Whether it is beyond what a coarse mesh makes of velocities that balance exactly.
  [[nodiscard]] bool is_upset() const;

  // "let in 0.5 and let out 0 at t = 0"
  [[nodiscard]] std::string describe() const;

 private:
  WallFlux worst_;
  double worst_time_ = 0;
  double largest_flow_ = 0;
  double largest_scale_ = 0;
};

}  // namespace tercet
