#include "apps/bdf/flow/projection.h"

#include "apps/bdf/sem/algebra.h"
#include "common/device/launch.h"
#include "modules/bdf_scalars.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {

Projection::Projection(Operator& system, LinearSolver& solver, int slots)
    : system_(system),
      solver_(solver),
      space_(system.constraints().space),
      slots_(slots),
      correction_(space_.zeros()),
      products_(space_.device(), Index{2} * slots),
      gram_(space_.device(), Index{slots} * slots),
      rows_(space_.device(), Index{slots} * (slots + 2)),
      coefficients_(space_.device(), slots) {}

void Projection::find_coefficients(const ProjectionSet& set, int newest, const Field& residual) {
  Buffer<double>& terms = space_.element_sums(2 * set.count);
  const double share_moved = (set.count + 3.0) / (2 * slots_ + 2);
  launch<ring_products>(space_.device(), with_work(space_.groups(share_moved), set.count),
                        space_.layout(), set.count, newest, system_.constraints().weights, residual,
                        set.solutions, set.images, terms);
  space_.reducer().sums_into(terms, 2 * set.count, products_);
  const bool is_single = space_.precision() == Precision::in_single;
  const RingOf<double> ring{.count = set.count,
                            .newest = newest,
                            .slots = slots_,
                            .negligible = is_single ? 1e-6 : 1e-14,
                            .products = products_,
                            .gram = gram_,
                            .rows = rows_,
                            .coefficients = coefficients_};
  launch<ring_coefficients>(space_.device(), Teams{.count = 1, .size = 32}, ring);
}

Convergence Projection::solve(double tolerance, int most_iterations, Field& solution,
                              Field& residual, ProjectionSet& set) {
  if (set.count > 0) {
    find_coefficients(set, set.newest, residual);
    combine(space_, 1, -1, set.images, residual, set.count, coefficients_);
  }
  combine(space_, 0, 1, set.solutions, correction_, set.count, coefficients_);
  Convergence convergence = solver_.solve(tolerance, most_iterations, correction_, residual);
  convergence.was_guessed = set.count > 0;
  combine(space_, 1, 1, correction_, solution);
  if (convergence.iterations == 0) return convergence;
  set.newest = set.count < slots_ ? set.count++ : (set.newest + 1) % slots_;
  system_.apply(correction_, residual, {});
  copy_scaled(space_, 1, correction_, set.solutions, 1, set.newest);
  copy_scaled(space_, 1, residual, set.images, 1, set.newest);
  return convergence;
}

// The set is kept only if this run's K still maps its first solution to the stored image. Its
// products are entered again in their first order, which gives them the same bits.
void Projection::adopt(ProjectionSet& set) {
  if (set.count == 0) return;
  constexpr double most_error = 1e-6;
  const Field& weights = system_.constraints().weights;
  Field& image = solver_.spare();
  combine(space_, 0, 1, set.solutions, correction_);
  system_.constraints().clear(correction_);
  system_.apply(correction_, image, {});
  const double error = moments_of(space_, weights, image, 0, set.images).squares;
  if (!(error < most_error * most_error * moments_of(space_, weights, image).squares))
    set.count = 0;
  for (int k = 1; k <= set.count; ++k) find_coefficients(set, (set.newest + k) % set.count, image);
}

}  // namespace tercet::bdf
