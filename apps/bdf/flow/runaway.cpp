#include "apps/bdf/flow/runaway.h"

#include <fmt/format.h>

#include "apps/bdf/flow/coefficients.h"
#include "apps/bdf/sem/algebra.h"

namespace tercet::bdf {

double RunawayWatch::mean_speed() {
  return velocity_.iteration.norm_of(geometry_.mass, state_.velocity.q);
}

double RunawayWatch::scalar_spread() {
  const Moments sums =
      moments_of(velocity_.space, geometry_.mass, state_.scalar.q, 0, {}, state_.scalar_centre);
  return std::sqrt(sums.squares / geometry_.volume);
}

void RunawayWatch::start() {
  state_.given_sizes[0] = mean_speed();
  if (scalar_ == nullptr) return;
  Space& space = velocity_.space;
  const Field& scalar = state_.scalar.q;
  state_.scalar_centre = moments_of(space, geometry_.mass, scalar).sum / geometry_.volume;
  state_.given_sizes[1] =
      moments_of(space, geometry_.mass, scalar, 0, {}, state_.scalar_centre).largest;
}

void RunawayWatch::widen_bounds() {
  if (scalar_ == nullptr) return;
  const auto [least, greatest] = scalar_->walls.values.range_at(state_.clock.time);
  state_.given_sizes[1] = std::max(
      {state_.given_sizes[1], greatest - state_.scalar_centre, state_.scalar_centre - least});
}

// Without a source, a scalar keeps within its given values, and a flow gains no energy. With one,
// there is still the sign of an unstable step: a swing from step to step beyond the field's size.
void RunawayWatch::check(FieldSizes noise) {
  const auto [last, older] = state_.clock.earlier_steps;
  const Coefficients line(older > 0 ? 2 : 1, {last, older, 0});
  const bool is_driven = !flow_.force.empty() || flow_.buoyancy || flow_.mean_velocity ||
                         flow_.has_face(FaceType::velocity) || flow_.has_face(FaceType::outflow);
  for (std::size_t k = 0; const History* history : state_.histories()) {
    const bool is_scalar = k == 1;
    const Departure found = departure_of(velocity_.space, history->components,
                                         {&history->q, &history->q1, &history->q2, &history->q2},
                                         line.ab, is_scalar ? state_.scalar_centre : 0);
    const double size = is_scalar ? scalar_spread() : mean_speed();
    double& given = state_.given_sizes[k];
    if (is_scalar ? scalar_->fluxes.values.largest_at(state_.clock.time) > 0 ||
                        scalar_->fluxes.values.varies_in_time()
                  : is_driven)
      given = std::max(given, is_scalar ? found.from_centre : size);
    // On a coarse mesh a scalar overshoots several times at single points, but not in the mean.
    if (size > 1.2 * given + noise[k] || (is_scalar && found.from_centre > 10 * given + noise[k])) {
      tell(is_scalar ? fmt::format("the scalar lies {:.3g} from its first mean, and no given value "
                                   "more than {:.3g}",
                                   found.from_centre, given)
                     : "the flow has gained energy from nowhere");
    }
    if (state_.clock.step % interval == 0) {
      state_.sizes[k] = std::max(state_.sizes[k], found.from_centre);
      const bool is_rough = found.from_levels > 1.1 * std::max(state_.sizes[k], noise[k]);
      if (std::exchange(was_rough_[k], is_rough) && is_rough)
        tell(fmt::format("the {} swings from step to step", is_scalar ? "scalar" : "velocity"));
    }
    ++k;
  }
}

void RunawayWatch::tell(const std::string& sign) {
  if (std::exchange(has_told_, true)) return;
  console_.note(
      wrong("runaway", fmt::format("at step {}, time {:.6g}, {}: {}refine the mesh",
                                   state_.clock.step, state_.clock.time, sign,
                                   flow_.time.dt ? "lower time.dt or leave it out, or " : "")));
}

}  // namespace tercet::bdf
