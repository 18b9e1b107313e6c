#include "apps/bdf/flow/step_size.h"

#include <fmt/format.h>

namespace tercet::bdf {
namespace {

// The part of a step by which rounding may miss the end.
constexpr double slack = 1e-6;

[[noreturn]] void fail(const Clock& clock, const std::string& cause) {
  throw Breakdown(fmt::format("at step {}, time {}, {}", clock.step + 1, clock.time, cause));
}

double fixed_step(double dt, const Timing& timing, const Clock& clock, double rate) {
  dt *= clock.step % 2 == 0 ? 1 - timing.unevenness : 1 + timing.unevenness;
  if (dt * rate <= timing.cfl_limit) return dt;
  fail(clock, fmt::format("the CFL number is {:.3g}, above time.cfl_limit = {}: lower time.dt "
                          "until it stays near 0.5, or give time.cfl in its place",
                          dt * rate, timing.cfl_limit));
}

// Two equal steps in place of a whole one and a sliver.
double fitted_to_end(double dt, const Timing& timing, const Clock& clock) {
  if (!timing.end) return dt;
  const double left = *timing.end - clock.time - clock.time_residue;
  if (left <= dt * (1 + slack)) return left;
  return left < 2 * dt ? left / 2 : dt;
}

double adaptive_step(const Timing& timing, const Clock& clock, double rate,
                     const ComingRate& coming_rate) {
  constexpr double most_growth = 1.2;
  constexpr double collapse = 1e-8;
  const double longest =
      clock.earlier_steps[0] > 0 ? most_growth * clock.earlier_steps[0] : INFINITY;
  for (;;) {
    const double allowed = std::min(timing.cfl / rate, timing.dt_max);
    if (allowed <= collapse * std::min(timing.dt_max, clock.time - timing.begin)) {
      fail(clock,
           fmt::format("the CFL number has driven the step down to {:.3g}: if the flow has "
                       "run away, lower time.cfl or refine the mesh; if not, lower time.dt_max",
                       allowed));
    }
    const double dt = fitted_to_end(std::min(allowed, longest), timing, clock);
    rate = coming_rate(dt);
    const bool is_too_long = dt * rate > most_growth * timing.cfl;
    if (!is_too_long) return dt;
  }
}

}  // namespace

bool is_finished(const Timing& timing, const Clock& clock) {
  if (timing.steps && clock.step >= *timing.steps) return true;
  return timing.end && *timing.end - clock.time <= slack * clock.earlier_steps[0];
}

double fraction_done(const Timing& timing, const Clock& clock) {
  const double of_steps = timing.steps ? static_cast<double>(clock.step) /
                                             static_cast<double>(std::max<Index>(*timing.steps, 1))
                                       : 0;
  const double of_time =
      timing.end ? (clock.time - timing.begin) / (*timing.end - timing.begin) : 0;
  return std::min(std::max(of_steps, of_time), 1.0);
}

double next_step_size(const Timing& timing, const Clock& clock, double rate,
                      const ComingRate& coming_rate) {
  return timing.dt ? fixed_step(*timing.dt, timing, clock, rate)
                   : adaptive_step(timing, clock, rate, coming_rate);
}

const char* step_key(const Timing& timing) { return timing.dt ? "time.dt" : "time.cfl"; }

}  // namespace tercet::bdf
