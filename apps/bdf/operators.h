// The element operators, for the mesh's degree. Results are unassembled unless it says otherwise.
#pragma once

#include "apps/bdf/geometry.h"

namespace tercet::bdf {

// The operator h1 A + h2 B, of stiffness and mass.
struct Helmholtz {
  double h1 = 0;
  double h2 = 0;

  bool operator==(const Helmholtz&) const = default;
};

class Operators {
 public:
  // Throws SharedError if the device has too little local memory for the degree. Collective.
  Operators(Device& device, const Communicator& world, const HexBoxShape& shape);

  // The kernels that these and the solvers use.
  static std::vector<const KernelModule*> modules(int degree);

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

  // image = gs(H field). Returns field . image over distinct nodes. Collective.
  double apply(Helmholtz h, int components, const Field& field, Field& image);

 private:
  // How one kind of kernel is launched.
  struct Plan {
    Teams teams;
    Layout layout;
  };

  // For kernels that keep `fields` fields in scratch, on the fine grid or with their derivatives.
  [[nodiscard]] Plan plan(int fields, bool fine) const;

  Space space_;
  ModuleGetter kernels_;
  Plan one_gradient_, three_gradients_;
  std::optional<Plan> dealiasing_;
  Geometry geometry_;
  Buffer<double> basis_;
  Buffer<double> speeds_;  // each team's contravariant velocity on the fine grid
  Field none_;
};

}  // namespace tercet::bdf
