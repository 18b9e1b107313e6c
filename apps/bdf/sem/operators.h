// The element operators, for the mesh's degree. Results are unassembled unless it says otherwise.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/geometry.h"
#include "kernels/bdf/cg_state.h"

namespace tercet::bdf {

// The operator h1 A + h2 B, of stiffness and mass.
struct Helmholtz {
  double h1 = 0;
  double h2 = 0;

  bool operator==(const Helmholtz&) const = default;
};

// What the start of a CG iteration works on: see turn_direction() in kernels/bdf/cg_turn.h.
struct Search {
  const Buffer<CgState>& state;
  Field& direction;
  Field& solution;
  Field& image;  // holds the preconditioned residual until the operator is applied
};

class Operators {
 public:
  // Throws SharedError if the device has too little local memory for the degree. Collective.
  Operators(Device& device, const Communicator& world, const Nodes& nodes, Kernels kernels);

  // The kernels that these and the solvers use.
  static std::vector<const KernelModule*> modules(int degree, Kernels kernels);

  [[nodiscard]] Kernels kernels() const { return is_plain_ ? Kernels::plain : Kernels::tuned; }
  [[nodiscard]] Space& space() { return space_; }
  [[nodiscard]] const Geometry& geometry() const { return geometry_; }

  // terms = -conv(q), for the velocity and for the scalar unless that is empty. Returns the CFL
  // number of a unit step. Collective.
  double convect(bool dealias, const Field& velocity, const Field& scalar, Field& velocity_terms,
                 Field& scalar_terms);

  // result = gs(factor B curl(field) + load_factor load)/Bbar, which is continuous. Collective.
  void averaged_curl(double factor, const Field& field, double load_factor, const Field& load,
                     Field& result);
  void averaged_curl(const Field& field, Field& result) {
    averaged_curl(1, field, 0, none_, result);
  }

  // result = wdiv(acceleration) - A pressure/density
  void pressure_source(double density, const Field& acceleration, const Field& pressure,
                       Field& result);

  // load -= B grad pressure
  void subtract_gradient(const Field& pressure, Field& load);

  // load -= H field
  void subtract_helmholtz(Helmholtz h, int components, const Field& field, Field& load);

  // image = gs(H field). Returns this rank's terms of field . image over distinct nodes, which last
  // until the next kernel that leaves sums. Collective.
  const Buffer<double>& apply(Helmholtz h, int components, const Field& field, Field& image,
                              const Halt& halt = {});

  // Updates CG's solution and direction as turn_direction() does, and then acts as apply() on the
  // new direction. Collective.
  const Buffer<double>& turn_and_apply(Helmholtz h, int components, const Search& search,
                                       const Halt& halt);

 private:
  // These two also make room for the fine grids.
  [[nodiscard]] Plan plan_dealiasing();
  [[nodiscard]] Plan plan_plain_dealiasing();

  // As the kernels take them.
  [[nodiscard]] auto terms_of(Helmholtz h, int components) const;
  [[nodiscard]] auto plain_basis() const;

  // How many teams share the components of a group in the Helmholtz kernels.
  [[nodiscard]] int teams_per_group(int components) const {
    return space_.device().shape().many_lanes && !is_plain_ ? components : 1;
  }
  [[nodiscard]] Teams helmholtz_teams(int components) const;

  Space space_;
  bool is_plain_;
  ModuleGetter tuned_;
  Plan one_gradient_, three_gradients_;  // of the tuned kernels
  std::optional<Plan> dealiasing_;
  Geometry geometry_;
  Buffer<double> weights_, inverse_spacing_;
  Table derivatives_, interpolations_;                            // folded, for the tuned kernels
  Buffer<double> derivative_, raise_, raise_derivative_, lower_;  // whole, for the plain ones
  Buffer<double> fine_grids_;  // each team's, unless its lanes hold them
  Field fluxes_;               // the plain kernels' work space
  Field none_;
};

}  // namespace tercet::bdf
