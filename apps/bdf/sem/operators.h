// The element operators, for the mesh's degree. Results are unassembled unless it says otherwise.
#pragma once

#include "apps/bdf/sem/element_matrices.h"

namespace tercet::bdf {

class Operators : public ElementMatrices {
 public:
  // Throws SharedError if the device has too little local memory for the degree. Collective.
  Operators(Device& device, const Communicator& world, const Nodes& nodes, Method method);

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

 private:
  // These two also make room for the fine grids.
  [[nodiscard]] Plan plan_dealiasing();
  [[nodiscard]] Plan plan_plain_dealiasing();

  Plan three_gradients_;  // of the tuned kernels
  std::optional<Plan> dealiasing_;
  Reals inverse_spacing_;
  RealTable interpolations_;                // folded, for the tuned kernels
  Reals raise_, raise_derivative_, lower_;  // whole, for the plain ones
  Reals fine_grids_;                        // each team's, unless its lanes hold them
};

}  // namespace tercet::bdf
