#include "apps/bdf/flow/step_control.h"

#include <fmt/format.h>

#include "apps/bdf/sem/algebra.h"

namespace tercet::bdf {
namespace {

constexpr double slack = 1e-6;  // the part of a step by which rounding may miss the end

[[noreturn]] void fail(const Clock& clock, const std::string& cause) {
  throw Breakdown(fmt::format("at step {}, time {}, {}", clock.step + 1, clock.time, cause));
}

// docs/bdf-method.md derives both limits.
double stable_cfl(int degree, int order) {
  constexpr std::array<double, highest_degree> eigenvalue_per_rate{
      1, 1.5, 1.514, 1.445, 1.376, 1.323, 1.285, 1.259, 1.24, 1.226, 1.216, 1.209, 1.203};
  constexpr double margin = 0.85;
  const double on_imaginary_axis = order == 1 ? 0.577 : 0.633;
  return margin * on_imaginary_axis / eigenvalue_per_rate[static_cast<std::size_t>(degree - 1)];
}

// A hundredth of the run, or else of the time to diffuse across the mesh. It may be infinite.
double longest_step(const Flow& flow, double volume) {
  const Timing& timing = flow.time;
  const double squared_length = flow.is_plane && flow.mesh.file
                                    ? volume / flow.mesh.file->request.depth
                                    : std::cbrt(volume * volume);
  const double diffusivity =
      std::max(flow.velocity.diffusivity, flow.scalar ? flow.scalar->diffusivity : 0);
  const double duration = timing.end ? *timing.end - timing.begin : squared_length / diffusivity;
  const double longest = timing.dt_max.value_or(duration / 100);
  // The filter's term is extrapolated, which at third order is unstable once w dt nears 1.
  return flow.filter.type == FilterType::relaxation ? std::min(longest, 0.5 / flow.filter.weight)
                                                    : longest;
}

}  // namespace

bool is_finished(const Timing& timing, const Clock& clock) {
  if (timing.steps && clock.step >= *timing.steps) return true;
  return timing.end &&
         *timing.end - clock.time <= slack * timing.dt.value_or(clock.earlier_steps[0]);
}

double fraction_done(const Timing& timing, const Clock& clock) {
  const double of_steps = timing.steps ? static_cast<double>(clock.step) /
                                             static_cast<double>(std::max<Index>(*timing.steps, 1))
                                       : 0;
  const double of_time =
      timing.end ? (clock.time - timing.begin) / (*timing.end - timing.begin) : 0;
  return std::min(std::max(of_steps, of_time), 1.0);
}

StepControl::StepControl(const Flow& flow, const RankMesh& mesh, Space& space,
                         const Geometry& geometry, State& state)
    : timing_(flow.time),
      space_(space),
      state_(state),
      cfl_(timing_.cfl.value_or(stable_cfl(flow.mesh.degree, timing_.order))),
      longest_(longest_step(flow, geometry.volume)),
      tolerance_(timing_.tolerance.value_or(timing_.order == 1   ? 1e-4
                                            : timing_.order == 2 ? 3e-4
                                                                 : 1e-3)),
      buoyancy_per_spacing_(norm(flow.buoyancy.value_or(Point{})) / geometry.least_spacing) {
  if (!estimates(timing_)) return;
  sentinels_.emplace(flow, mesh, space.world(),
                     timing_.end.value_or(timing_.begin + 100 * longest_));
  for (auto saved = saved_.begin(); const History* history : state.histories())
    *saved++ = {space.zeros(history->components), space.zeros(history->components)};
}

double StepControl::fixed_step(double dt, double rate) const {
  dt *= state_.clock.step % 2 == 0 ? 1 - timing_.unevenness : 1 + timing_.unevenness;
  if (dt * rate <= timing_.cfl_limit) return dt;
  fail(state_.clock, fmt::format("the CFL number is {:.3g}, above time.cfl_limit = {}: lower "
                                 "time.dt until it stays near {:.2f}, or leave it out",
                                 dt * rate, timing_.cfl_limit, cfl_));
}

// Two equal steps in place of a whole one and a sliver.
double StepControl::fitted_to_end(double dt) const {
  if (!timing_.end) return dt;
  const double left = *timing_.end - state_.clock.time - state_.clock.time_residue;
  if (left <= dt * (1 + slack)) return left;
  return left < 2 * dt ? left / 2 : dt;
}

double StepControl::begin_step(double rate) {
  const Clock& clock = state_.clock;
  if (timing_.dt) return fixed_step(*timing_.dt, rate);
  stable_ = std::min(cfl_ / rate, longest_);
  if (std::isinf(stable_)) stable_ = 1;  // nothing moves or diffuses, so any step serves
  if (stable_ <= 1e-8 * std::min(longest_, clock.time - timing_.begin)) {
    fail(clock, fmt::format("the flow has run away, and driven the step down to {:.3g}: refine "
                            "the mesh, or add a filter",
                            stable_));
  }
  const double last = clock.earlier_steps[0];
  if (!sentinels_) return fitted_to_end(last > 0 ? std::min(stable_, 1.2 * last) : stable_);

  // The first steps have no estimate and a low order, so they are short.
  double dt = std::min(stable_, state_.next_dt > 0 ? state_.next_dt
                                : last > 0         ? last
                                                   : 1e-3 * stable_);
  // An unchanged step keeps the operators.
  if (last > 2 * shortest_useful_step() && dt > last && dt < std::min(1.1 * last, longest_))
    dt = last;
  dt = fitted_to_end(dt);
  while (dt > 1e-4 * stable_ && !sentinels_->are_resolved(clock.time, dt, 1.25 * resolution()))
    dt *= 0.8;
  saved_clock_ = clock;
  for (auto saved = saved_.begin(); const History* history : state_.histories()) {
    copy_scaled(space_, 1, history->q2, saved->q2, history->components);
    copy_scaled(space_, 1, history->terms2, saved++->terms2, history->components);
  }
  return dt;
}

double StepControl::distance_from(const Coefficients& extrapolation, FieldSizes noise,
                                  FieldSizes& sizes) {
  double distance = 0;
  for (std::size_t k = 0; const History* history : state_.histories()) {
    const Departure found = departure_of(space_, history->components,
                                         {&history->q, &history->q1, &history->q2, &saved_[k].q2},
                                         extrapolation.ab, k == 0 ? 0 : state_.scalar_centre);
    sizes[k] = std::max(sizes[k], found.from_centre);
    if (found.from_levels > 0)
      distance = std::max(distance, found.from_levels / std::max(sizes[k], noise[k]));
    ++k;
  }
  return distance;
}

// The share of a radian that a step may take of an oscillation.
double StepControl::resolution() const { return std::pow(tolerance_, 1.0 / explicit_order()); }

// The flow's own changes are no quicker than convection or buoyancy's waves, whose frequency is at
// most sqrt(|b| spread/h). An estimate that asks for less has met the mesh's error, not the step's.
double StepControl::shortest_useful_step() const {
  const double frequency = std::sqrt(buoyancy_per_spacing_ * 2 * state_.sizes[1]);
  return resolution() * std::min(stable_, 4 / frequency);
}

bool StepControl::accepts_step(const Coefficients& extrapolation, FieldSizes noise, double lag) {
  constexpr double most_growth = 1.4;  // BDF3 is stable up to 1.5
  constexpr Index steps_without_estimate = 3;
  FieldSizes sizes = state_.sizes;
  // The splitting and the filter change a rough field by so much a step, however short that is. So
  // a field may also be smooth in the count of steps.
  const Coefficients by_count(extrapolation.order, {1, 1, 1});
  const double error =
      std::min(distance_from(extrapolation, noise, sizes), distance_from(by_count, noise, sizes));
  const double room =
      tolerance_ / std::max(state_.clock.step > steps_without_estimate ? error : 0, lag);
  // Growth is slow, so that the step does not follow the phase of an oscillation.
  const double factor = std::pow(room, (room < 1 ? 1.0 : 0.25) / extrapolation.order);
  // After a start or a jump, diffusion slows as it spreads, so a shorter step may always grow.
  const double dt = extrapolation.dt;
  const double least =
      lag > tolerance_ ? 0 : std::min(shortest_useful_step(), dt * (1 + resolution() / 2));
  const bool is_accepted = room > 0.25 || dt < 2 * least;
  state_.next_dt = std::max(least, dt * std::clamp(factor, 0.2, is_accepted ? most_growth : 0.5));
  if (is_accepted) {
    state_.sizes = sizes;
  } else {
    undo_step();
  }
  return is_accepted;
}

// The pressure is only the next solve's first guess, and may stay.
void StepControl::undo_step() {
  state_.clock = saved_clock_;
  for (auto saved = saved_.begin(); History * history : state_.histories()) {
    std::swap(history->q, history->q1);
    std::swap(history->q1, history->q2);
    std::swap(history->q2, saved->q2);
    std::swap(history->terms1, history->terms2);
    std::swap(history->terms2, saved++->terms2);
  }
}

}  // namespace tercet::bdf
