#include "apps/bdf/flow/history.h"

#include "common/device/launch.h"
#include "modules/bdf_history.h"

namespace tercet::bdf {

HistoryStep history_step(const Coefficients& step, const Coefficients& terms,
                         const Coefficients& guess, double density) {
  const double scale = density / step.dt;
  return {.terms = levels_of(terms.ab),
          .lags = {step.inertia(density), scale * step.lags[1], scale * step.lags[2]},
          .guess = {guess.order > 0 ? 1.0 : 0.0, guess.ab[1], guess.ab[2]},
          .density = density};
}

void advance_levels(Device& device, const Teams& teams, Layout layout, const HistoryStep& step,
                    const Reals& mass, History& history, Reals& load) {
  const TimeLevelsOf<AnyReal> arrays{.mass = mass,
                                     .q = history.q,
                                     .q1 = history.q1,
                                     .terms1 = history.terms1,
                                     .load = load,
                                     .q2 = history.q2,
                                     .terms2 = history.terms2};
  launch<advance_history>(device, teams, layout, history.components, step, arrays);
  std::swap(load, history.terms2);
}

}  // namespace tercet::bdf
