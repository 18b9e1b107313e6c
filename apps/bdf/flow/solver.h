// The time step of the flow: BDF/EXT with the Pn-Pn splitting, whose equations are in
// docs/bdf-method.md. Every call is collective.
#pragma once

#include <optional>

#include "apps/bdf/boundary/face_forces.h"
#include "apps/bdf/boundary/wall_watch.h"
#include "apps/bdf/flow/filter.h"
#include "apps/bdf/flow/float_limits.h"
#include "apps/bdf/flow/forcing.h"
#include "apps/bdf/flow/mean_velocity.h"
#include "apps/bdf/flow/pressure_lag.h"
#include "apps/bdf/flow/runaway.h"
#include "apps/bdf/flow/step_control.h"
#include "apps/bdf/flow/tolerances.h"

namespace tercet::bdf {

class Solver {
 public:
  // Sets the initial state. The arguments must outlive the solver.
  Solver(const Flow& flow, Discretisation& shared, Console& console);

  // The peak for each point of a rank, with the host's lists.
  static double bytes_per_point(const Flow& flow, Precision precision, bool is_affine);

  // Throws SharedError if the flow blows up or a solver fails.
  void step();

  // Call it after the last step, wherever the run stops.
  void conclude();

  // A restart may overwrite the state between steps, and must then call adopt_loaded_state().
  [[nodiscard]] State& state() { return state_; }
  void adopt_loaded_state(bool has_sizes);
  [[nodiscard]] const Clock& clock() const { return state_.clock; }
  [[nodiscard]] const StepRecord& last_step() const { return state_.last_step; }

  // The level that the pressure is reported from: 0 with an outflow, and otherwise its mean.
  [[nodiscard]] double pressure_datum();

  [[nodiscard]] Operators& operators() { return operators_; }

  // Three components that are free between steps.
  [[nodiscard]] Field& spare_vector() { return velocity_.iteration.direction; }

 private:
  [[nodiscard]] std::vector<Transport*> transports();
  void perturb(const Formula& amplitude);
  void start_from_exact_history();

  // Tells of a flow that has gone wrong, now and then.
  void check();

  // Sets each load to F = B f - conv(q), and returns the CFL number of a unit step.
  double find_explicit_terms(double time);

  // These need the explicit terms. advance() returns false if it has undone a step as too long.
  void advance_in_parts(double dt);
  bool advance(double dt);

  double pressure_lag();

  // The order for the velocity in the curl-curl term.
  [[nodiscard]] int curl_order(int order, double dt) const;

  // Completes the load, and makes the extrapolated field the newest level.
  void apply_history(const Coefficients& step, const Coefficients& terms, const Coefficients& guess,
                     Transport& transport);

  int solve_pressure(const Coefficients& step, std::span<const ForceLevel> levels,
                     const Field& acceleration);
  int solve_helmholtz(const Coefficients& step, Transport& transport);

  // Leaves a plane flow's fields with their means across the layer.
  void flatten();

  const Flow& flow_;
  Console& console_;
  Operators& operators_;
  Space& space_;
  State state_;
  Transport velocity_;
  std::unique_ptr<Transport> scalar_;
  PressureSolver pressure_solver_;
  Field pressure_source_;
  WallWatch wall_watch_;
  NormalFlux inflow_, symmetry_;
  SymmetryForce symmetry_force_;
  Outflows outflows_;
  PressureLag lag_;
  std::optional<Hydrostatics> hydrostatics_;
  Forcing forcing_;
  Filter filter_;
  std::optional<MeanVelocity> mean_velocity_;
  Reals layer_weights_;
  StepControl control_;
  Tolerances tolerances_;
  RunawayWatch runaway_;
  std::optional<FloatLimits> float_limits_;
  bool is_unchecked_ = false;
};

}  // namespace tercet::bdf
