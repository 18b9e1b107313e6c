#include "apps/bdf/solvers/helmholtz.h"

#include <utility>

#include "apps/bdf/sem/algebra.h"
#include "common/device/launch.h"
#include "modules/bdf_conjugate_gradients.h"

namespace tercet::bdf {

const Buffer<double>& HelmholtzOperator::apply(const Field& field, Field& image, const Halt& halt) {
  const Buffer<double>& energies = matrices_.apply(h, constraints_.components, field, image, halt);
  constraints_.clear(image);
  return energies;
}

const Buffer<double>& HelmholtzOperator::turn_and_apply(const Search& search, const Halt& halt) {
  const Buffer<double>& energies =
      matrices_.turn_and_apply(h, constraints_.components, search, halt);
  constraints_.clear(search.image);
  return energies;
}

const Scaling* Jacobi::scaling() {
  const Helmholtz h = system_.h;
  if (std::exchange(inverted_, h) == h) return &inverse_diagonal_;
  const Constraints& constraints = system_.constraints();
  const Space& space = constraints.space;
  if (inverse_diagonal_.factors.size() == 0) inverse_diagonal_ = {space.zeros(), space.zeros()};
  launch<invert_diagonal>(space.device(), space.groups(), space.layout(), h.h1, h.h2,
                          constraints.geometry.diagonal, constraints.geometry.inverse_mass,
                          constraints.weights, constraints.geometry.share,
                          inverse_diagonal_.factors, inverse_diagonal_.shared);
  return &inverse_diagonal_;
}

void Jacobi::apply(Field& residual, Field& result, const Halt& /*halt*/) {
  const Constraints& constraints = system_.constraints();
  multiply(constraints.space, scaling()->factors, residual, result, constraints.components);
}

}  // namespace tercet::bdf
