#include "apps/bdf/benchmarks/updates.h"

#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/bdf_updates.h"

namespace tercet::bdf {
namespace {

ExtUpdateOf<AnyReal> ext_arrays(History& history, Reals& load) {
  return {.components = history.components, .f1 = history.terms1, .f2 = history.terms2, .bf = load};
}

BdfUpdateOf<AnyReal> bdf_arrays(int order, const Reals& mass, const History& history, Reals& load) {
  BdfUpdateOf<AnyReal> op{
      .order = order, .mass = mass, .q = history.q, .q1 = history.q1, .bf = load};
  if (order == 3) op.q2 = history.q2;  // otherwise it is not read, and must not count as traffic
  return op;
}

}  // namespace

Updates::Updates(Device& device, Precision precision, Index points, Index stride)
    : device_(device),
      width_(device.shape().pack_width_in(precision)),
      packs_(divide_up(points, width_)),
      stride_(stride),
      teams_(teams_sharing(device, packs_)) {
  teams_.points = points;
  teams_.array_share = static_cast<double>(points) / static_cast<double>(stride);
}

void Updates::ext(const Coefficients& step, double density, History& history, Reals& load) {
  launch<ext_update>(device_, with_work(teams_, history.components), packs_, stride_,
                     levels_of(step.ab), density, ext_arrays(history, load));
}

void Updates::bdf(const Coefficients& step, double density, const Reals& mass,
                  const History& history, Reals& load) {
  BdfUpdateOf<AnyReal> op = bdf_arrays(step.order, mass, history, load);
  op.lags = levels_of(step.lags);
  op.scale = density / step.dt;
  const Index flops = step.order == 3 ? 10 : 7;
  if (history.components == 3) {
    launch<bdf_velocity>(device_, with_work(teams_, 3 * flops), packs_, stride_, op);
  } else {
    launch<bdf_scalar>(device_, with_work(teams_, flops), packs_, op);
  }
}

void Updates::fused(const Coefficients& step, double density, const Reals& mass, History& history,
                    Reals& load) {
  const Teams teams{.count = divide_up(teams_.points, team_values),
                    .points = teams_.points * history.components,
                    .array_share = teams_.array_share};
  const Layout layout{.stride = stride_, .points = team_values / width_};
  advance_levels(device_, teams, layout, history_step(step, step, step, density), mass, history,
                 load);
}

void Updates::ext_traffic(History& history, Reals& load) {
  launch<ext_stream>(device_, teams_, packs_, stride_, ext_arrays(history, load));
}

void Updates::bdf_traffic(int order, const Reals& mass, const History& history, Reals& load) {
  launch<bdf_stream>(device_, teams_, packs_, stride_, history.components,
                     bdf_arrays(order, mass, history, load));
}

}  // namespace tercet::bdf
