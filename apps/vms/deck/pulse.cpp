#include "apps/vms/deck/pulse.h"

#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "common/base/error.h"

namespace tercet::vms {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

// The least lag, up to nine tenths of the values, after which they repeat to a hundredth of their
// range.
std::size_t repeat_of(const std::vector<double>& values, double range) {
  const auto mismatch = [&](std::size_t lag) {
    double worst = 0;
    for (std::size_t k = lag; k < values.size(); k += 7)
      worst = std::max(worst, std::abs(values[k] - values[k - lag]));
    return worst / range;
  };
  bool has_differed = false;
  for (std::size_t lag = 1; 10 * lag < 9 * values.size(); ++lag) {
    const double here = mismatch(lag);
    if (has_differed && here < 0.01 && here <= mismatch(lag + 1)) return lag;
    has_differed = has_differed || here > 0.5;
  }
  return 0;
}

// A formula is a pulse if it both rises and falls before `end`. Its omega is the root mean square
// of its slope over that of its swing, as for a sine. Jumps count only as turns.
Pulse pulse_in(const Formula& formula, double end) {
  constexpr std::size_t intervals = 9973;  // a prime, to stay out of step with a period
  if (!formula.varies_in_time()) return {};
  std::vector<double> values(intervals + 1);
  try {
    for (std::size_t k = 0; k <= intervals; ++k)
      values[k] = formula({}, end * static_cast<double>(k) / intervals);
  } catch (const InputError&) {
    return {};  // the run reports the formula, if it gets that far
  }
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / (intervals + 1);
  const auto [least, most] = std::ranges::minmax(values);
  double turns = 0, heading = 0, slopes = 0, swings = 0;
  for (std::size_t k = 1; k <= intervals; ++k) {
    const double change = values[k] - values[k - 1];
    swings += (values[k] - mean) * (values[k] - mean);
    if (std::abs(change) < 0.1 * (most - least)) slopes += change * change;
    if (std::abs(change) <= 1e-12 * std::max(-least, most)) continue;
    if (change * heading < 0) ++turns;
    heading = change;
  }
  if (turns == 0) return {};
  return {.omega = std::max(std::sqrt(slopes / swings) * intervals, std::numbers::pi * turns) / end,
          .seeming_period = end * static_cast<double>(repeat_of(values, most - least)) / intervals};
}

Pulse pulse_of(const Problem& problem) {
  Pulse pulse;
  for (const Face& face : problem.faces) {
    if (!face.waveform) continue;
    pulse.period = std::max(pulse.period, face.waveform->period());
    if (!face.waveform->is_constant())
      pulse.omega = std::max(pulse.omega, full_turn / face.waveform->period());
  }
  if (problem.time.period)
    pulse = {*problem.time.period, std::max(pulse.omega, full_turn / *problem.time.period)};
  if (const std::optional<double> given = problem.fluid.angular_frequency)
    return {pulse.period == 0 && *given > 0 ? full_turn / *given : pulse.period, *given};
  if (pulse.omega > 0 || !problem.time.end) return pulse;
  for (const Face& face : problem.faces) {
    const Pulse own =
        pulse_in(face.is_outlet() ? face.pressure : face.flow_rate, *problem.time.end);
    pulse.omega = std::max(pulse.omega, own.omega);
    pulse.seeming_period = std::max(pulse.seeming_period, own.seeming_period);
  }
  return pulse;
}

}  // namespace

void settle_pulse(Config& config) {
  Problem& problem = config.problem;
  problem.pulse = pulse_of(problem);
  const double period = problem.pulse.period;
  if (problem.time.cycles && period == 0)
    throw InputError(config.name + ": time.cycles needs time.period or a waveform");
  for (const Face& face : problem.faces) {
    const auto about_face = [&](std::string_view text) {
      return fmt::format("{}: boundary.{}{}", face.origin.text, face.name, text);
    };
    if (face.profile == Profile::womersley && (period == 0 || problem.fluid.viscosity == 0))
      throw InputError(about_face(
          ".profile is womersley, which needs a viscosity, and time.period or a waveform"));
    if (face.absorbing && problem.pulse.omega > 0)
      config.findings.push_back(
          wrong("absorbed-pulse",
                about_face(".absorbing is for steady flow, and distorts a pulse: remove it")));
    if (!face.waveform || !problem.time.cycles) continue;
    if (const double repeats = period / face.waveform->period();
        std::abs(repeats - std::round(repeats)) > 1e-3 * repeats) {
      config.findings.push_back(
          wrong("other-period",
                about_face(fmt::format(
                    ".waveform repeats after {:.6g}, so cycles of {:.6g} will not be alike",
                    face.waveform->period(), period))));
    }
  }
}

Harmonics harmonics_of(const std::function<double(double)>& function, double period,
                       std::size_t count) {
  constexpr double instants = 128;
  Harmonics harmonics{.period = period, .amplitudes = std::vector<std::complex<double>>(count)};
  for (int instant = 0; instant < instants; ++instant) {
    const double value = function(period * instant / instants) / instants;
    for (double k = 0; std::complex<double> & amplitude : harmonics.amplitudes) {
      amplitude += (k == 0 ? 1 : 2) * value * std::polar(1.0, -full_turn * k * instant / instants);
      ++k;
    }
  }
  return harmonics;
}

}  // namespace tercet::vms
