// Holding the mean velocity along a direction e, by adding a multiple of the velocity and pressure
// that a uniform force along e causes in one step. Every call is collective.
#pragma once

#include "apps/bdf/flow/pressure_solver.h"
#include "apps/bdf/flow/transport.h"

namespace tercet::bdf {

class MeanVelocity {
 public:
  static constexpr int fields = 5;

  // The arguments must outlive it. Throws SharedError if no flow can pass along e.
  MeanVelocity(const Flow& flow, Point wanted, Operators& operators, Transport& velocity,
               PressureSolver& pressure_solver);

  // Returns the force per unit mass that this step has needed. It follows the velocity's solve, and
  // uses that one's operator and spare fields.
  double restore(Field& pressure);

 private:
  void find_unit_velocity();
  [[nodiscard]] double mean_along(const Field& velocity);
  void require_converged(Convergence convergence, double tolerance) const;

  const Flow& flow_;
  Operators& operators_;
  Transport& velocity_;
  double speed_;
  Point direction_;
  Field ones_;
  Field unit_pressure_, unit_velocity_;  // what a unit force brings about in one step
  std::optional<Helmholtz> solved_;      // the operator of that step
  double unit_mean_ = 0;
};

}  // namespace tercet::bdf
