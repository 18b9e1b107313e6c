#include "apps/bdf/solvers/multigrid/smoothed_level.h"

#include "apps/bdf/sem/algebra.h"
#include "apps/bdf/solvers/arnoldi.h"
#include "apps/bdf/solvers/multigrid/chebyshev.h"
#include "common/device/launch.h"
#include "modules/bdf_plain_smoother.h"
#include "modules/bdf_smoother.h"
#include "modules/bdf_transfers.h"

namespace tercet::bdf {

SmoothedLevel::SmoothedLevel(ElementMatrices& matrices, const Setup& setup)
    : LevelFields(matrices.space(), setup.mask),
      matrices_(matrices),
      degree_(setup.smoothing.degree),
      cycle_(setup.smoothing.cycle),
      is_plain_(matrices.kernels() == Kernels::plain),
      tuned_(bdf_smoother_variant(space.nodes().degree())),
      solution_(space.zeros()) {
  if (setup.smoothing.smoother != Smoother::jacobi) {
    schwarz_.emplace(*this, setup.subdomains, matrices.kernels());
  } else {
    std::vector<double> values = space.download(matrices.geometry().diagonal);
    for (double& value : values) value = 1 / value;
    inverse_diagonal_ = space.zeros();
    space.upload(values, inverse_diagonal_);
  }
  bound_ = find_bound(setup.mask);
}

double SmoothedLevel::find_bound(const FaceMask& mask) {
  constexpr int steps = 10;
  constexpr double margin = 1.1;
  const Nodes& nodes = space.nodes();
  std::vector<double> start;
  nodes.for_each_point([&](ElementPoint at) {
    start.push_back(mask.covers(at, nodes.degree()) ? 0 : nodes.random_value(at, 0));
  });
  // field = -K S field, whose eigenvalues have the magnitudes of those of S K. With the residual
  // set to 0, take_step() leaves -A direction in it, and summing the copies makes that -K
  // direction.
  const double largest =
      largest_ritz_value(space, matrices_.geometry().share, start, steps, [&](Field& field) {
        copy_scaled(space, 1, field, residual);
        find_direction(0, 1, {});
        if (schwarz_) space.sum_copies(direction);
        clear_field(space, residual);
        take_step(Step::first);
        space.sum_copies(residual);
        copy_scaled(space, 1, residual, field);
      });
  return largest > 0 ? margin * largest : 1;
}

void SmoothedLevel::find_direction(double keep, double gain, const Field& added) {
  if (schwarz_) return schwarz_->find_direction(keep, gain, added);
  launch<jacobi_direction>(space.device(), space.groups(), space.layout(), keep, gain,
                           inverse_diagonal_, residual, added, direction);
}

void SmoothedLevel::find_summed_direction(int j) {
  const ChebyshevStep step(j, bound_);
  find_direction(step.keep, step.gain, {});
  if (schwarz_) space.sum_copies(direction);
}

void SmoothedLevel::take_step(Step step) {
  const bool is_smoothing = step != Step::correction;
  const SmoothingStepOf<AnyReal> op{
      .is_first = step == Step::first || (!is_smoothing && cycle_ == Cycle::up) ? 1 : 0,
      .is_direction_summed = is_smoothing && schwarz_ ? 1 : 0,
      .is_residual_summed = is_smoothing ? 1 : 0,
      .has_mask = has_mask ? 1 : 0,
      .weights = weights,
      .direction = direction,
      .solution = solution_,
      .residual = residual};
  Device& device = space.device();
  if (!is_plain_) {
    const Plan& plan = matrices_.one_gradient();
    launch<smoothing_step>(device, tuned_, plan.teams, plan.layout, matrices_.derivatives(),
                           matrices_.terms_of({.h1 = -1}, 1), op);
    return;
  }
  launch<plain_advance_solution>(device, space.groups(), space.layout(), op);
  matrices_.subtract_helmholtz({.h1 = 1}, 1, direction, residual);
  if (has_mask) launch<plain_mask_residual>(device, space.groups(), space.layout(), op);
}

void SmoothedLevel::share_residual() {
  multiply(space, weights, residual, solution_);
  copy_scaled(space, 1, solution_, residual);
}

void SmoothedLevel::smooth_before() {
  if (cycle_ == Cycle::up) return share_residual();
  for (int j = 0; j < degree_; ++j) {
    if (j > 0) space.sum_copies(residual);
    find_summed_direction(j);
    take_step(j == 0 ? Step::first : Step::smoothing);
  }
}

// The last direction has the solution added before its copies are summed, so that all copies of a
// node end with the same bits.
void SmoothedLevel::smooth_after() {
  take_step(Step::correction);
  space.sum_copies(residual);
  for (int j = 0; j + 1 < degree_; ++j) {
    find_summed_direction(j);
    take_step(Step::smoothing);
    space.sum_copies(residual);
  }
  const ChebyshevStep last(degree_ - 1, bound_);
  find_direction(last.keep, last.gain, solution_);
  space.sum_copies(direction);
}

}  // namespace tercet::bdf
