#include "apps/bdf/solvers/multigrid/smoothed_level.h"

#include "apps/bdf/solvers/arnoldi.h"
#include "apps/bdf/solvers/multigrid/chebyshev.h"
#include "common/device/launch.h"
#include "modules/bdf_plain.h"
#include "modules/bdf_plain_smoother.h"
#include "modules/bdf_smoother.h"
#include "modules/bdf_transfers.h"

namespace tercet::bdf {

SmoothedLevel::SmoothedLevel(Space& doubles, const Geometry& geometry, const Setup& setup)
    : LevelFields(doubles.device(), doubles.world(), doubles.nodes(), setup.mask),
      degree_(setup.smoothing.degree),
      is_plain_(setup.kernels == Kernels::plain),
      tuned_(bdf_smoother_variant(doubles.nodes().degree())),
      plan_(is_plain_ ? Plan() : space.plan_gradients(1)),
      derivatives_(space.device(), space.basis().derivative_table()),
      stiffness_(space.zeros(6)),
      solution_(space.zeros()) {
  for (int c = 0; c < 6; ++c) {
    std::vector<double> values = doubles.download(geometry.stiffness, c);
    for (double& value : values) value /= setup.unit;
    space.upload(values, stiffness_, c);
  }
  if (is_plain_) {
    derivative_ = singles_of(space.device(), space.basis().derivative.values());
    fluxes_ = space.zeros(3);
  }
  if (setup.smoothing.smoother == Smoother::schwarz) {
    schwarz_.emplace(*this, setup.mask, setup.lengths);
    const int n = space.basis().size(), width = space.width(), lines = BDF_WIDE(n) * BDF_WIDE(n);
    schwarz_teams_ = is_plain_ ? space.groups_with(2 * lines * BDF_WIDE(n), lines)
                               : space.groups_with(BDF_SCHWARZ_PACKS(n, width),
                                                   divide_up(lines, BDF_SCHWARZ_LINES(width)));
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
  const SchwarzSolveOf<float> op{.keep = single_keep,
                                 .gain = single_gain,
                                 .modes = schwarz_->modes,
                                 .layers = schwarz_->layers,
                                 .residual = residual,
                                 .solution = added,
                                 .direction = direction};
  if (is_plain_) {
    launch<plain_schwarz_direction>(space.device(), schwarz_teams_, space.layout(),
                                    space.basis().size(), op);
  } else {
    launch<schwarz_direction>(space.device(), tuned_, schwarz_teams_, space.layout(), op);
  }
}

void SmoothedLevel::find_summed_direction(int j) {
  const ChebyshevStep step(j, bound_);
  find_direction(step.keep, step.gain, {});
  if (schwarz_) space.sum_copies(direction);
}

void SmoothedLevel::take_step(Step step) {
  const bool is_smoothing = step != Step::correction;
  const SmoothingStepOf<float> op{.is_first = step == Step::first ? 1 : 0,
                                  .is_direction_summed = is_smoothing && schwarz_ ? 1 : 0,
                                  .is_residual_summed = is_smoothing ? 1 : 0,
                                  .has_mask = has_mask ? 1 : 0,
                                  .weights = weights,
                                  .direction = direction,
                                  .solution = solution_,
                                  .residual = residual};
  Device& device = space.device();
  if (!is_plain_) {
    launch<smoothing_step>(device, tuned_, plan_.teams, plan_.layout, derivatives_, stiffness_, op);
    return;
  }
  const PlainBasisOf<float> basis{.n = space.basis().size(), .derivative = derivative_};
  const HelmholtzTermsOf<float> minus_a{.components = 1, .h1 = -1, .stiffness = stiffness_};
  launch<plain_advance_solution>(device, space.groups(), space.layout(), op);
  launch<plain_helmholtz, float>(device, space.groups(), space.layout(), basis, minus_a,
                                 /*keep=*/1.0F, Halt(), direction, fluxes_, residual);
  if (has_mask) launch<plain_mask_residual>(device, space.groups(), space.layout(), op);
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
