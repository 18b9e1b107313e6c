#include "apps/bdf/solvers/multigrid/smoothed_level.h"

#include "apps/bdf/solvers/arnoldi.h"
#include "apps/bdf/solvers/multigrid/chebyshev.h"
#include "common/device/launch.h"
#include "modules/bdf_smoother.h"
#include "modules/bdf_transfers.h"

namespace tercet::bdf {

SmoothedLevel::SmoothedLevel(Space& doubles, const Geometry& geometry, const Setup& setup)
    : LevelFields(doubles.device(), doubles.world(), doubles.nodes(), setup.mask),
      degree_(setup.smoothing.degree),
      kernels_(bdf_smoother_variant(doubles.nodes().degree())),
      plan_(space.plan_gradients(1)),
      derivatives_(space.device(), space.basis().derivative_table()),
      stiffness_(space.zeros(6)),
      solution_(space.zeros()) {
  for (int c = 0; c < 6; ++c) {
    std::vector<double> values = doubles.download(geometry.stiffness, c);
    for (double& value : values) value /= setup.unit;
    space.upload(values, stiffness_, c);
  }
  if (setup.smoothing.smoother == Smoother::schwarz) {
    schwarz_.emplace(*this, setup.mask, setup.lengths);
  } else {
    std::vector<double> values = doubles.download(geometry.diagonal);
    for (double& value : values) value = setup.unit / value;
    inverse_diagonal_ = space.zeros();
    space.upload(values, inverse_diagonal_);
  }
  bound_ = find_bound(doubles, geometry, setup.mask);
}

double SmoothedLevel::find_bound(Space& doubles, const Geometry& geometry, const FaceMask& mask) {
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
      largest_ritz_value(doubles, geometry.share, start, steps, [&](Field& field) {
        narrow_into(doubles, field, *this);
        find_direction(0, 1, {});
        if (schwarz_) space.sum_copies(direction);
        residual = {space.device(), residual.size()};
        take_step(Step::first);
        space.sum_copies(residual);
        space.sum_copies(residual);  // again, since widen_from() divides by the copies
        std::swap(residual, direction);
        widen_from(doubles, *this, field);
        std::swap(residual, direction);
      });
  return largest > 0 ? margin * largest : 1;
}

void SmoothedLevel::find_direction(double keep, double gain, const Singles& added) {
  const auto single_keep = static_cast<float>(keep), single_gain = static_cast<float>(gain);
  if (!schwarz_) {
    launch<jacobi_direction>(space.device(), space.groups(), space.layout(), single_keep,
                             single_gain, inverse_diagonal_, residual, added, direction);
    return;
  }
  schwarz_->exchange(residual);
  launch<schwarz_direction>(space.device(), kernels_, schwarz_->teams, space.layout(), single_keep,
                            single_gain, schwarz_->modes, schwarz_->layers, residual, added,
                            direction);
}

void SmoothedLevel::find_summed_direction(int j) {
  const ChebyshevStep step(j, bound_);
  find_direction(step.keep, step.gain, {});
  if (schwarz_) space.sum_copies(direction);
}

void SmoothedLevel::take_step(Step step) {
  const bool is_smoothing = step != Step::correction;
  launch<smoothing_step>(space.device(), kernels_, plan_.teams, plan_.layout,
                         step == Step::first ? 1 : 0, is_smoothing && schwarz_ ? 1 : 0,
                         is_smoothing ? 1 : 0, has_mask ? 1 : 0, derivatives_, stiffness_, weights,
                         direction, solution_, residual);
}

void SmoothedLevel::smooth_before() {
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
