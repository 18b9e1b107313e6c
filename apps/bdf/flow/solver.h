// The time step of the flow: BDF/EXT with the Pn-Pn splitting. Every call is collective.
#pragma once

#include <optional>
#include <set>

#include "apps/bdf/boundary/wall_watch.h"
#include "apps/bdf/flow/coefficients.h"
#include "apps/bdf/flow/filter.h"
#include "apps/bdf/flow/forcing.h"
#include "apps/bdf/flow/mean_velocity.h"
#include "common/run/console.h"

namespace tercet::bdf {

class Solver {
 public:
  // Sets the initial state. The arguments must outlive the solver.
  Solver(const Flow& flow, Discretisation& shared);

  // The peak for each point of a rank, with the host's lists.
  static double bytes_per_point(const Flow& flow);

  // Throws SharedError if the flow runs away or a solver fails. Tells each finding once.
  void step(Console* console = nullptr);

  // A restart may overwrite the state between steps, and must then call adopt_loaded_state().
  [[nodiscard]] State& state() { return state_; }
  void adopt_loaded_state() { pressure_solver_.adopt(state_.projection); }
  [[nodiscard]] const Clock& clock() const { return state_.clock; }

  // The level that the pressure is reported from: 0 with an outflow, and otherwise its mean.
  [[nodiscard]] double pressure_datum();

  [[nodiscard]] Operators& operators() { return operators_; }

  // Three components that are free between steps.
  [[nodiscard]] Field& spare_vector() { return velocity_.iteration.direction; }

 private:
  [[nodiscard]] std::vector<Transport*> transports();
  void perturb(const Perturbation& perturbation);
  void start_from_exact_history();

  // Sets each load to F = B f - conv(q), and returns the CFL number of a unit step.
  double find_explicit_terms(double time);

  [[nodiscard]] double choose_step(double rate);

  // The CFL number of a unit step at the speed that new forces alone would give within `dt`.
  double rate_from_forces(double dt);

  // A bound on the frequency of buoyancy's waves, sqrt(|b| |grad s|).
  double buoyancy_frequency();

  // The order for the velocity in the curl-curl term.
  [[nodiscard]] int curl_order(int order, double dt) const;

  // Completes the load, and makes the extrapolated field the newest level.
  void apply_history(const Coefficients& step, const Coefficients& guess, Transport& transport);

  int solve_pressure(const Coefficients& step, const Field& acceleration);
  int solve_helmholtz(const Coefficients& step, Transport& transport, const char* name);

  // The size of the velocity in this step, with what walls and forces add. It needs the step's
  // acceleration, which lasts until the velocity's first iteration.
  double speed();

  // The same for the scalar.
  double scalar_size(Transport& scalar);

  // What the faces' fluxes add to a field in this step.
  [[nodiscard]] double gain_from_fluxes(Transport& transport) const;

  // How fast the differences among the outflows' pressures accelerate the whole flow.
  [[nodiscard]] double outflow_acceleration(double time);

  [[nodiscard]] double mesh_length() const { return std::cbrt(operators_.geometry().volume); }

  // The residual that a default tolerance is a fraction of: that of changing a field of this size
  // by all of itself in 100 steps.
  [[nodiscard]] double unit_of(double size) const { return size / (100 * state_.last_step.dt); }

  // Calls solve(absolute tolerance), and returns its iterations. Throws unless it converged.
  int solve_to(Tolerance wanted, const std::function<double()>& unit, const char* name,
               const std::function<Convergence(double)>& solve);

  const Flow& flow_;
  Operators& operators_;
  Space& space_;
  State state_;
  Transport velocity_;
  std::optional<Transport> scalar_;
  PressureSolver pressure_solver_;
  Field pressure_source_;
  WallWatch watch_;
  NormalFlux inflow_, symmetry_;
  Outflow outflow_;
  Forcing forcing_;
  Filter filter_;
  std::optional<MeanVelocity> mean_velocity_;
  std::optional<double> speed_;  // of this step, once speed() has found it
  std::set<std::string> warned_of_;
  Console* console_ = nullptr;  // of this step
};

}  // namespace tercet::bdf
