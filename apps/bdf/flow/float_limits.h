// Fails a run in single precision whose flow floats cannot hold. docs/bdf.md has the limits. Every
// call is collective.
#pragma once

#include "apps/bdf/flow/state.h"
#include "apps/bdf/flow/transport.h"

namespace tercet::bdf {

class FloatLimits {
 public:
  // `scalar` may be null. The arguments must outlive it.
  FloatLimits(const Flow& flow, const State& state, Transport& velocity, Transport* scalar,
              Console& console);

  // After a step.
  void check();

  // After the last check(), since a flow that starts from rest is at first too weak for any range.
  void check_ranges();

 private:
  // Of a field: its largest magnitude, that less its first mean, and its largest change in a step.
  struct Sizes {
    double level, spread, change;
  };

  [[nodiscard]] Sizes sizes_of(std::size_t field, const History& history) const;
  void check_range(const Transport& transport, double size);
  void check_diffusion();
  void check_buoyancy(double speed);
  void check_change(const char* name, Sizes sizes);
  void check_pressure(double speed);
  void tell(Finding finding);

  const Flow& flow_;
  const State& state_;
  Transport& velocity_;
  Transport* scalar_;
  Space& space_;
  const Geometry& geometry_;
  Console& console_;
  bool scalar_varies_ = false;               // in the deck, however little
  Sizes velocity_sizes_{}, scalar_sizes_{};  // at the last check()
  bool is_unjudged_ = false, has_told_ = false;
};

}  // namespace tercet::bdf
