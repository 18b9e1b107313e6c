#include "apps/bdf/benchmarks/updates.h"

#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/bdf_updates.h"

namespace tercet::bdf {
namespace {

template <class Real>
std::array<Real, 3> rounded(std::array<double, 3> values) {
  return {static_cast<Real>(values[0]), static_cast<Real>(values[1]), static_cast<Real>(values[2])};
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
  const auto [ab1, ab2, ab3] = rounded<Real>(step.ab);
  launch<ext_update, Real>(device_, with_work(teams_, history.components), packs_, stride_,
                           history.components, ab1, ab2, ab3, static_cast<Real>(density),
                           history.terms1, history.terms2, load);
}

template <class Real>
void Updates<Real>::bdf(const Coefficients& step, double density, const Buffer<Real>& mass,
                        const History<Real>& history, Buffer<Real>& load) {
  const auto [bd2, bd3, bd4] = rounded<Real>(step.lags);
  const auto scale = static_cast<Real>(density / step.dt);
  const Buffer<Real>& q2 = oldest(history, step.order);
  const Index flops = step.order == 3 ? 10 : 7;
  if (history.components == 3) {
    launch<bdf_velocity, Real>(device_, with_work(teams_, 3 * flops), packs_, stride_, step.order,
                               bd2, bd3, bd4, scale, mass, history.q, history.q1, q2, load);
  } else {
    launch<bdf_scalar, Real>(device_, with_work(teams_, flops), packs_, step.order, bd2, bd3, bd4,
                             scale, mass, history.q, history.q1, q2, load);
  }
}

template <class Real>
void Updates<Real>::ext_traffic(History<Real>& history, Buffer<Real>& load) {
  launch<ext_stream, Real>(device_, teams_, packs_, stride_, history.components, history.terms1,
                           history.terms2, load);
}

template <class Real>
void Updates<Real>::bdf_traffic(int order, const Buffer<Real>& mass, const History<Real>& history,
                                Buffer<Real>& load) {
  launch<bdf_stream, Real>(device_, teams_, packs_, stride_, history.components, order, mass,
                           history.q, history.q1, oldest(history, order), load);
}

template class Updates<double>;
template class Updates<float>;

}  // namespace tercet::bdf
