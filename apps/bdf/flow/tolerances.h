// How far each solve of a step must go, and what to say if it does not. Every call is collective.
#pragma once

#include <set>

#include "apps/bdf/boundary/outflows.h"
#include "apps/bdf/flow/state.h"
#include "apps/bdf/flow/transport.h"

namespace tercet::bdf {

class Tolerances {
 public:
  // Takes an absolute tolerance.
  using Solve = std::function<Convergence(double)>;

  // The arguments must outlive it.
  Tolerances(const Flow& flow, const Geometry& geometry, const State& state, Transport& velocity,
             Outflows& outflows, Console& console)
      : flow_(flow),
        geometry_(geometry),
        state_(state),
        velocity_(velocity),
        outflows_(outflows),
        console_(console) {}

  // After the clock has moved.
  void begin_step() { speed_.reset(); }

  // The size of the velocity in this step, with what walls and forces add. Its first call needs the
  // step's acceleration, which lasts until the velocity's first iteration.
  double speed();

  // These return the iterations, and throw SharedError unless the solve converged.
  int solve_pressure(const Solve& solve);
  int solve(Transport& transport, const Solve& solve);

  // Sizes well above what rounding and the solves leave in the fields.
  [[nodiscard]] FieldSizes noise();

 private:
  [[nodiscard]] double dt() const { return state_.clock.earlier_steps[0]; }
  [[nodiscard]] double mesh_length() const { return std::cbrt(geometry_.volume); }

  [[nodiscard]] bool is_single() const {
    return velocity_.space.precision() == Precision::in_single;
  }

  // The deck's, or what floats take in its place.
  [[nodiscard]] Tolerance in_effect(Tolerance wanted, double default_in_single) const;

  // What the faces' fluxes add to a field in this step.
  [[nodiscard]] double gain_from_fluxes(Transport& transport) const;

  // A default tolerance is a fraction of the residual that changes a field of `size` by all of
  // itself in 100 steps.
  [[nodiscard]] double least_tolerance() const;
  int solve_to(Tolerance wanted, const std::function<double()>& size, const char* name,
               const Solve& solve);
  void require_reachable(double tolerance, double least, const char* name) const;
  [[noreturn]] void fail(Convergence convergence, double tolerance, const char* name) const;

  const Flow& flow_;
  const Geometry& geometry_;
  const State& state_;
  Transport& velocity_;
  Outflows& outflows_;
  Console& console_;
  std::optional<double> speed_;
  std::set<std::pair<std::string, bool>> told_;
};

}  // namespace tercet::bdf
