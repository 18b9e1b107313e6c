// The stiffness and the mass of every element, at one degree and in one precision.
#pragma once

#include "apps/bdf/deck/config.h"
#include "apps/bdf/sem/geometry.h"
#include "kernels/bdf/cg_state.h"

namespace tercet::bdf {

template <class Real>
struct HelmholtzTermsOf;
template <class Real>
struct PlainBasisOf;

// The operator h1 A + h2 B, of stiffness and mass.
struct Helmholtz {
  double h1 = 0;
  double h2 = 0;

  bool operator==(const Helmholtz&) const = default;
};

// What the start of a CG iteration works on: see turn_direction() in kernels/bdf/cg_turn.h.
struct Search {
  const Buffer<CgState>& state;
  const Field& scaling;  // the preconditioned residual is this times `residual`
  const Field& residual;
  Field& direction;
  Field& solution;
  Field& image;  // without a scaling, it holds the preconditioned residual on entry
};

class ElementMatrices {
 public:
  // In floats, for the mesh of `model` at the degree of the nodes, which must outlive it. The unit
  // of length is about an element's side, so floats hold a mesh of any size. Collective.
  ElementMatrices(const ElementMatrices& model, const Nodes& nodes);

  // The tuned kernels of a degree.
  static ModuleGetter tuned_module(int degree, Precision precision);

  [[nodiscard]] Kernels kernels() const { return is_plain_ ? Kernels::plain : Kernels::tuned; }
  [[nodiscard]] Space& space() { return space_; }
  [[nodiscard]] const Geometry& geometry() const { return geometry_; }

  // load -= H field, unassembled.
  void subtract_helmholtz(Helmholtz h, int components, const Field& field, Field& load);

  // image = gs(H field). Returns this rank's terms of field . image over distinct nodes, which last
  // until the next kernel that leaves sums. Collective.
  const Buffer<double>& apply(Helmholtz h, int components, const Field& field, Field& image,
                              const Halt& halt = {});

  // Updates CG's solution and direction as turn_direction() does, and then acts as apply() on the
  // new direction. Collective.
  const Buffer<double>& turn_and_apply(Helmholtz h, int components, const Search& search,
                                       const Halt& halt);

  // For the launches of tuned kernels that differentiate one field.
  [[nodiscard]] HelmholtzTermsOf<AnyReal> terms_of(Helmholtz h, int components) const;
  [[nodiscard]] const Plan& one_gradient() const { return one_gradient_; }
  [[nodiscard]] const RealTable& derivatives() const { return derivatives_; }
  [[nodiscard]] ModuleGetter tuned() const { return tuned_; }

 protected:
  // Throws SharedError if the device has too little local memory for the degree.
  ElementMatrices(Device& device, const Communicator& world, const Nodes& nodes, Method method,
                  Geometry::Use use, double unit);

  [[nodiscard]] PlainBasisOf<AnyReal> plain_basis() const;

  Space space_;
  bool is_plain_;
  ModuleGetter tuned_;
  Plan one_gradient_;
  Geometry geometry_;
  RealTable derivatives_;  // folded, for the tuned kernels
  Reals derivative_;       // whole, for the plain ones
  Field fluxes_;           // the plain kernels' work space
  Field none_;

 private:
  // How many teams share the components of a group.
  [[nodiscard]] int teams_per_group(int components) const {
    return space_.device().shape().many_lanes && !is_plain_ ? components : 1;
  }
  [[nodiscard]] Teams helmholtz_teams(int components) const;
};

}  // namespace tercet::bdf
