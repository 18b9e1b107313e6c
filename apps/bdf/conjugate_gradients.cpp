#include "apps/bdf/conjugate_gradients.h"

#include "apps/bdf/algebra.h"
#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {

ConjugateGradients::ConjugateGradients(Operators& operators, int components, const Field& weights,
                                       Diagonalisation* diagonalisation)
    : direction(operators.space().zeros(components)),
      image(operators.space().zeros(components)),
      operators_(operators),
      components_(components),
      weights_(weights),
      diagonalisation_(diagonalisation),
      inverse_diagonal_(operators.space().zeros(diagonalisation == nullptr ? 1 : 0)) {}

void ConjugateGradients::prepare_jacobi(Helmholtz h) {
  if (inverted_ == h) return;
  const Space& space = operators_.space();
  const Geometry& geometry = operators_.geometry();
  launch<invert_diagonal>(space.device(), space.batches(), space.layout(), h.h1, h.h2,
                          geometry.diagonal, geometry.inverse_mass, weights_, inverse_diagonal_);
  inverted_ = h;
}

Convergence ConjugateGradients::solve(Helmholtz h, double tolerance, int most_iterations,
                                      Field& solution, Field& residual) {
  Space& space = operators_.space();
  Device& device = space.device();
  const Geometry& geometry = operators_.geometry();
  const bool is_jacobi = diagonalisation_ == nullptr;
  const int scale = is_jacobi ? 1 : 0;
  const Field& share = is_jacobi ? geometry.share : none_;
  if (is_jacobi) prepare_jacobi(h);

  launch<cg_norms>(device, space.batches_of(components_), space.layout(), components_, scale,
                   weights_, share, inverse_diagonal_, residual, space.element_sums(2));
  double earlier_product = 0;
  for (int iteration = 0;; ++iteration) {
    const std::vector<double> sums = space.totals(2);
    const double norm = std::sqrt(sums[0] / geometry.volume);
    if (norm <= tolerance || !std::isfinite(norm) || iteration == most_iterations) {
      return {iteration, norm};
    }
    double product = sums[1];  // of the residual with the preconditioned residual
    if (!is_jacobi) {
      diagonalisation_->solve(residual, image);
      product = products(space, geometry.share, residual, image)[0];
    }
    const double beta = iteration > 0 ? product / earlier_product : 0;
    earlier_product = product;
    launch<cg_direction>(device, space.batches_of(components_), space.layout(), components_, beta,
                         scale, inverse_diagonal_, is_jacobi ? residual : image, direction);
    const double energy = operators_.apply(h, components_, direction, image);
    if (energy <= 0) return {iteration, norm};  // only round-off is left to work on
    launch<cg_update>(device, space.batches_of(components_), space.layout(), components_,
                      product / energy, scale, weights_, share, inverse_diagonal_, direction, image,
                      solution, residual, space.element_sums(2));
  }
}

}  // namespace tercet::bdf
