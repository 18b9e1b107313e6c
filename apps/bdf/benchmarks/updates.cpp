#include "apps/bdf/benchmarks/updates.h"

#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/bdf_updates.h"

namespace tercet::bdf {
namespace {

template <class Real>
ExtUpdateOf<Real> ext_arrays(History<Real>& history, Buffer<Real>& load) {
  return {.components = history.components, .f1 = history.terms1, .f2 = history.terms2, .bf = load};
}

template <class Real>
BdfUpdateOf<Real> bdf_arrays(int order, const Buffer<Real>& mass, const History<Real>& history,
                             Buffer<Real>& load) {
  BdfUpdateOf<Real> op{.order = order, .mass = mass, .q = history.q, .q1 = history.q1, .bf = load};
  if (order == 3) op.q2 = history.q2;  // otherwise it is not read, and must not count as traffic
  return op;
}

}  // namespace

template <class Real>
Updates<Real>::Updates(Device& device, Index points, Index stride)
    : device_(device),
      packs_(divide_up(points, device.shape().pack_width_in(precision_of<Real>))),
      stride_(stride),
      teams_(teams_sharing(device, packs_)) {
  teams_.points = points;
  teams_.array_share = static_cast<double>(points) / static_cast<double>(stride);
}

template <class Real>
void Updates<Real>::ext(const Coefficients& step, double density, History<Real>& history,
                        Buffer<Real>& load) {
  launch<ext_update, Real>(device_, with_work(teams_, history.components), packs_, stride_,
                           levels_of(step.ab), static_cast<Real>(density),
                           ext_arrays(history, load));
}

template <class Real>
void Updates<Real>::bdf(const Coefficients& step, double density, const Buffer<Real>& mass,
                        const History<Real>& history, Buffer<Real>& load) {
  BdfUpdateOf<Real> op = bdf_arrays(step.order, mass, history, load);
  op.lags = levels_of(step.lags);
  op.scale = static_cast<Real>(density / step.dt);
  const Index flops = step.order == 3 ? 10 : 7;
  if (history.components == 3) {
    launch<bdf_velocity, Real>(device_, with_work(teams_, 3 * flops), packs_, stride_, op);
  } else {
    launch<bdf_scalar, Real>(device_, with_work(teams_, flops), packs_, op);
  }
}

template <class Real>
void Updates<Real>::ext_traffic(History<Real>& history, Buffer<Real>& load) {
  launch<ext_stream, Real>(device_, teams_, packs_, stride_, ext_arrays(history, load));
}

template <class Real>
void Updates<Real>::bdf_traffic(int order, const Buffer<Real>& mass, const History<Real>& history,
                                Buffer<Real>& load) {
  launch<bdf_stream, Real>(device_, teams_, packs_, stride_, history.components,
                           bdf_arrays(order, mass, history, load));
}

template class Updates<double>;
template class Updates<float>;

}  // namespace tercet::bdf
