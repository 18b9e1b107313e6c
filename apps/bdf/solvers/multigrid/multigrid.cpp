#include "apps/bdf/solvers/multigrid/multigrid.h"

namespace tercet::bdf {

std::vector<int> Multigrid::smoothed_degrees(int degree) {
  // By degree. apps/bdf/degrees.cmake reads this line.
  constexpr std::array<int, highest_degree + 1> middle{0, 0, 0, 0, 2, 3, 3, 3, 5, 5, 6, 6, 7, 7};
  const int next = middle[static_cast<std::size_t>(degree)];
  if (next == 0) return {degree};
  return {degree, next};
}

double Multigrid::bytes_per_point(int degree) {
  constexpr int fields = 4;  // the weights and 3 vectors
  const int matrices = Geometry::components(Geometry::Use::matrices, false) + 1;  // with the lists
  double singles = 0;
  for (const int level : smoothed_degrees(degree)) {
    const int n = level + 1;
    const int modes = 3 * BDF_MODE_PACKS(n);
    singles += (fields + (level < degree ? matrices : 0)) * n * n * n + modes;
  }
  constexpr double left_in_heap = 100;  // by the set-up, as measured
  return sizeof(float) * singles / std::pow(degree + 1, 3) + left_in_heap;
}

Multigrid::Multigrid(Space& space, ElementMatrices& singles, const FaceMask& mask,
                     Smoothing smoothing, CoarseLimits limits)
    : space_(space) {
  Device& device = space_.device();
  const Nodes& finest = space_.nodes();
  const double unit = singles.geometry().unit;
  if (finest.degree() == 1)
    smoothing.smoother = Smoother::jacobi;  // there is no inner layer to overlap
  Subdomains subdomains;
  if (smoothing.smoother != Smoother::jacobi) subdomains.boxes = boxes_of(finest, mask, unit);
  if (smoothing.smoother == Smoother::schwarz)
    subdomains.stacks = find_stacks(finest, subdomains.boxes, space.world());
  const SmoothedLevel::Setup setup{mask, smoothing, subdomains};
  levels_.emplace_back(singles, setup);
  if (const int middle = smoothed_degrees(finest.degree()).back(); middle != finest.degree()) {
    levels_.emplace_back(middle_.emplace(singles, nodes_.emplace_back(finest, middle)), setup);
    transfers_.emplace_back(levels_.front(), levels_.back());
  }
  corners_.emplace(device, space_.world(), nodes_.emplace_back(finest, 1), Precision::in_single);
  coarse_ = std::make_unique<CoarseLevel>(space_, *corners_, mask, unit, limits);
  transfers_.emplace_back(levels_.back(), *coarse_);
  const bool stays_on_device = space_.world().size() == 1 && !coarse_->uses_host();
  graph_ = stays_on_device ? device.make_graph() : std::make_unique<Graph>();
}

void Multigrid::apply(Field& residual, Field& result, const Halt& /*halt*/) {
  graph_->run([&] {
    narrow_into(space_, residual, levels_.front());
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      levels_[level].smooth_before();
      transfers_[level].restrict_residual();
    }
    coarse_->solve();
    for (std::size_t level = levels_.size(); level-- > 0;) {
      transfers_[level].prolong();
      levels_[level].smooth_after();
    }
    widen_from(space_, levels_.front(), result);
  });
}

}  // namespace tercet::bdf
