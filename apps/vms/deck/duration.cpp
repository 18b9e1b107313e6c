#include "apps/vms/deck/duration.h"

#include <fmt/format.h>

#include <numbers>

#include "common/base/error.h"

namespace tercet::vms {
namespace {

double period_of(const Problem& problem) {
  double longest = 0;
  for (const Face& face : problem.faces)
    longest = std::max(longest, face.waveform ? face.waveform->period() : 0);
  const double omega = problem.fluid.angular_frequency.value_or(0);
  return problem.time.period.value_or(longest == 0 && omega > 0 ? 2 * std::numbers::pi / omega
                                                                : longest);
}

// A formula is compared late, since it may have a ramp of its own.
bool repeats(const Formula& formula, double period, double from) try {
  constexpr int instants = 97;
  std::vector<double> values;
  double mismatch = 0;
  for (int k = 0; k < instants; ++k) {
    const double time = from + period * (k + 0.382) / instants;
    values.push_back(formula({}, time));
    mismatch = std::max(mismatch, std::abs(formula({}, time + period) - values.back()));
  }
  const auto [least, most] = std::ranges::minmax(values);
  return mismatch <= 0.1 * (most - least) + 1e-3 * std::abs(most);
} catch (const InputError&) {
  return true;  // the run reports the formula, if it gets that far
}

void check_period(const Face& face, Config& config) {
  const Problem& problem = config.problem;
  const double period = problem.period;
  const std::string name = fmt::format("{}: boundary.{}", face.origin.text, face.name);
  const bool is_womersley = face.profile == Profile::womersley;
  if (is_womersley && (period == 0 || problem.fluid.viscosity == 0))
    throw InputError(
        name + ".profile is womersley, which needs a viscosity, and time.period or a waveform");
  if (!problem.time.cycles && !problem.time.period && !is_womersley) return;
  std::string fault;
  if (face.waveform && !face.waveform->is_constant()) {
    const double count = period / face.waveform->period();
    if (std::abs(count - std::round(count)) > 1e-3 * count)
      fault = fmt::format(".waveform repeats after {:.6g}", face.waveform->period());
  } else if (problem.time.cycles && !repeats(face.is_outlet() ? face.pressure : face.flow_rate,
                                             period, problem.end_time().value_or(0))) {
    fault = " has a formula that repeats after another time, or never";
  }
  if (fault.empty()) return;
  config.findings.push_back(
      wrong("other-period", fmt::format("{}{}, so cycles with a period of {:.6g} will not be alike",
                                        name, fault, period)));
}

}  // namespace

void settle_duration(Config& config) {
  constexpr Index usual_cycles = 20;
  constexpr double usual_tolerance = 0.01;
  Problem& problem = config.problem;
  Timing& time = problem.time;
  problem.period = period_of(problem);
  if (time.is_until_steady() && (problem.varies_in_time() || time.cycle_tolerance > 0)) {
    if (problem.period == 0)
      throw InputError(config.name +
                       ": the flow is not steady, so give time.end, or time.period if it repeats");
    time.cycles = usual_cycles;
    if (time.cycle_tolerance == 0) time.cycle_tolerance = usual_tolerance;
  }
  if (time.cycles && problem.period == 0)
    throw InputError(config.name + ": time.cycles needs time.period or a waveform");
  for (const Face& face : problem.faces) check_period(face, config);
}

}  // namespace tercet::vms
