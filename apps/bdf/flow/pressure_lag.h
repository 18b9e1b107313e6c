// Once viscosity crosses an element within a step, the splitting lets the pressure lag by many
// steps, and the velocity is no longer free of divergence. This measures how far. Every call is
// collective.
#pragma once

#include "apps/bdf/flow/pressure_solver.h"
#include "apps/bdf/flow/state.h"

namespace tercet::bdf {

class PressureLag {
 public:
  // The arguments must outlive it. `inflow` is through the faces with a given velocity.
  PressureLag(const Flow& flow, const RankMesh& mesh, Operators& operators, const State& state,
              PressureSolver& solver, const NormalFlux& inflow);

  // Whether viscosity crosses both many of the least spacings and a mean element in such a step.
  [[nodiscard]] bool crosses_elements(double dt) const;

  // The error after a step, as a share of the flow, or 0 if the step is too short to be the cause.
  // Speeds below `noise` do not count. `source` and `spare` are overwritten.
  double share(double noise, Field& source, Field& spare);

 private:
  [[nodiscard]] bool crosses_spacings(double dt) const;

  // The net flow out of the mesh beyond `negligible`, as a share of the flow through it: now, or in
  // the mean over the run if that is more.
  double imbalance(double negligible);

  // The root mean square of the velocity's smooth part grad phi, where lap phi = div u. It is found
  // to well within `negligible`.
  double potential_speed(double negligible, Field& source, Field& phi);

  const Flow& flow_;
  Operators& operators_;
  const State& state_;
  PressureSolver& solver_;
  const NormalFlux& inflow_;
  NormalFlux through_;  // every face that fluid may pass
};

}  // namespace tercet::bdf
