#include "apps/bdf/solvers/multigrid/multigrid.h"

#include "modules/bdf_coarse_module.h"
#include "modules/bdf_plain_module.h"
#include "modules/bdf_plain_smoother_module.h"
#include "modules/bdf_precision_module.h"
#include "modules/bdf_smoother_module.h"
#include "modules/bdf_transfers_module.h"
#include "modules/gather_module.h"
#include "modules/halo_module.h"

namespace tercet::bdf {

std::vector<int> Multigrid::smoothed_degrees(int degree) {
  // By degree. apps/bdf/degrees.cmake reads this line.
  constexpr std::array<int, highest_degree + 1> middle{0, 0, 0, 0, 2, 3, 3, 3, 5, 5, 6, 6, 7, 7};
  const int next = middle[static_cast<std::size_t>(degree)];
  if (next == 0) return {degree};
  return {degree, next};
}

std::vector<const KernelModule*> Multigrid::modules(int degree, Kernels kernels) {
  std::vector<const KernelModule*> all{&bdf_coarse_module(), &bdf_precision_module(),
                                       &bdf_transfers_module(), &gather_single_module(),
                                       &halo_single_module()};
  if (kernels == Kernels::plain) {
    all.insert(all.end(), {&bdf_plain_single_module(), &bdf_plain_smoother_module()});
  } else {
    for (const int level : smoothed_degrees(degree)) all.push_back(&bdf_smoother_variant(level)());
  }
  return all;
}

double Multigrid::bytes_per_point(int degree) {
  constexpr int fields = 10, lists = 1;  // fields: 6 of stiffness, the weights and 3 vectors
  double singles = 0;
  for (const int level : smoothed_degrees(degree)) {
    const int n = level + 1;
    const int modes = 3 * BDF_MODE_PACKS(n);
    singles += (fields + lists) * n * n * n + modes;
  }
  constexpr double left_in_heap = 100;  // by the set-up, as measured
  return sizeof(float) * singles / std::pow(degree + 1, 3) + left_in_heap;
}

Multigrid::Multigrid(Operators& operators, const FaceMask& mask, Smoothing smoothing,
                     CoarseLimits limits)
    : space_(operators.space()) {
  Device& device = space_.device();
  const Geometry& geometry = operators.geometry();
  const Nodes& finest = space_.nodes();
  const double unit = std::cbrt(geometry.volume / static_cast<double>(finest.all_elements()));
  if (finest.degree() == 1)
    smoothing.smoother = Smoother::jacobi;  // there is no inner layer to overlap
  const std::vector<Point> lengths =
      smoothing.smoother == Smoother::schwarz ? box_lengths(finest, unit) : std::vector<Point>();
  const SmoothedLevel::Setup setup{mask, smoothing, unit, lengths, operators.kernels()};
  levels_.emplace_back(space_, geometry, setup);
  if (const int middle = smoothed_degrees(finest.degree()).back(); middle != finest.degree()) {
    Space doubles(device, space_.world(), nodes_.emplace_back(finest, middle));
    levels_.emplace_back(doubles, Geometry(doubles), setup);
    transfers_.emplace_back(levels_.front(), levels_.back());
  }
  coarse_ =
      std::make_unique<CoarseLevel>(space_, nodes_.emplace_back(finest, 1), mask, unit, limits);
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
