#include "apps/vms/setup/pulse.h"

#include <numbers>
#include <numeric>

#include "apps/vms/setup/leader.h"
#include "apps/vms/setup/records.h"
#include "common/base/error.h"

namespace tercet::vms {
namespace {

// A function of time, at even intervals.
class Signal {
 public:
  Signal(const std::function<double(double)>& function, double span) {
    constexpr int intervals = 9973;  // a prime, to stay out of step with a period
    interval_ = span / intervals;
    try {
      for (int k = 0; k <= (span > 0 ? intervals : 0); ++k)
        values_.push_back(function(k * interval_));
    } catch (const InputError&) {
      values_.assign(1, 0);  // the run reports the formula, if it gets that far
    }
    const auto [least, most] = std::ranges::minmax(values_);
    peak_ = std::max(-least, most);
    range_ = most - least > 1e-9 * peak_ ? most - least : 0;
    mean_ =
        std::accumulate(values_.begin(), values_.end(), 0.0) / static_cast<double>(values_.size());
  }

  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double range() const { return range_; }

  // The root mean square of the slope over that of the swing, as for a sine. Jumps count only as
  // turns, and without a turn it is 0.
  [[nodiscard]] double omega() const {
    double turns = 0, heading = 0, slopes = 0, swings = 0;
    for (std::size_t k = 1; k < values_.size(); ++k) {
      swings += (values_[k] - mean_) * (values_[k] - mean_);
      if (!is_jump(k)) slopes += change(k) * change(k);
      if (std::abs(change(k)) <= 1e-12 * peak_) continue;
      if (change(k) * heading < 0) ++turns;
      heading = change(k);
    }
    if (turns == 0) return 0;
    return std::max(std::sqrt(slopes / swings),
                    std::numbers::pi * turns / static_cast<double>(values_.size() - 1)) /
           interval_;
  }

  // The imbalance that sound makes is half the second difference of the inflow over the lag L/c. So
  // f'' is taken over the least lag at which that difference matters, and a corner has a finite
  // one. No sound speed would resolve a jump, so those are taken out.
  [[nodiscard]] double sharpness() const {
    std::vector<double> joined{0};
    for (std::size_t k = 1; k < values_.size(); ++k)
      joined.push_back(joined.back() + (is_jump(k) ? 0 : change(k)));
    const double size = std::clamp(range_, 0.1 * peak_, peak_);
    for (std::size_t lag = 1; 2 * lag < joined.size(); lag += lag / 8 + 1) {
      double bend = 0;
      for (std::size_t k = 2 * lag; k < joined.size(); ++k)
        bend = std::max(bend, std::abs(joined[k] - 2 * joined[k - lag] + joined[k - 2 * lag]));
      if (bend > 0.09 * size)
        return std::sqrt(bend / size) / (static_cast<double>(lag) * interval_);
    }
    return 0;
  }

  // The least lag, up to nine tenths of the span, after which the values repeat to a hundredth of
  // their range.
  [[nodiscard]] double seeming_period() const {
    const auto mismatch = [&](std::size_t lag) {
      double worst = 0;
      for (std::size_t k = lag; k < values_.size(); k += 7)
        worst = std::max(worst, std::abs(values_[k] - values_[k - lag]));
      return worst / range_;
    };
    bool has_differed = false;
    for (std::size_t lag = 1; 10 * lag < 9 * values_.size(); ++lag) {
      const double here = mismatch(lag);
      if (has_differed && here < 0.01 && here <= mismatch(lag + 1))
        return static_cast<double>(lag) * interval_;
      has_differed = has_differed || here > 0.5;
    }
    return 0;
  }

 private:
  [[nodiscard]] double change(std::size_t k) const {
    return k > 0 && k < values_.size() ? values_[k] - values_[k - 1] : 0;
  }
  [[nodiscard]] bool is_jump(std::size_t k) const {
    return std::abs(change(k)) > 4 * std::max(std::abs(change(k - 1)), std::abs(change(k + 1)));
  }

  std::vector<double> values_;
  double interval_ = 0, peak_ = 0, range_ = 0, mean_ = 0;
};

// A vector formula at the node where it strays furthest from its first value, and along that
// direction. Lower node numbers win ties. Collective.
Signal liveliest(const VectorFormula& formula, std::span<const int> nodes, const TetPart& part,
                 double span, const Communicator& world) {
  constexpr int instants = 29;
  std::array<double, 8> best{
      -1};  // the distance, minus the node's number, its position, the change
  try {
    for (const int node : nodes) {
      const auto place = static_cast<std::size_t>(node);
      const Point at = part.positions[place], first = formula(at, 0);
      for (int instant = 1; instant <= instants; ++instant) {
        const Point change = formula(at, span * (instant - 0.382) / instants) - first;
        best = std::max(best, {norm(change), -static_cast<double>(part.node_numbers[place]), at[0],
                               at[1], at[2], change[0], change[1], change[2]});
      }
    }
  } catch (const InputError&) {
    best = {-1};  // the run reports the formula, if it gets that far
  }
  best = largest_over_ranks(best, world);
  const Point at = point_at(best, 2), along = best[0] > 0 ? point_at(best, 5) : Point{1, 2, 4};
  return {[&](double time) { return dot(formula(at, time), along); }, span};
}

// Two periods hold every corner of one.
double time_to_sample(const Problem& problem) {
  const Timing& time = problem.time;
  if (problem.period > 0 && (time.cycles || !time.end)) return 2 * problem.period;
  return time.end.value_or(0);
}

}  // namespace

Pulse find_pulse(const Problem& problem, const Domain& domain, const Communicator& world) {
  const double span = problem.varies_in_time() ? time_to_sample(problem) : 0;
  Pulse pulse{.period = problem.period};
  const auto add = [&](const Signal& signal) {
    if (signal.range() == 0) return;
    pulse.sharpness = std::max(pulse.sharpness, signal.sharpness());
    if (problem.period > 0 || signal.omega() == 0) return;
    pulse.omega = std::max(pulse.omega, signal.omega());
    pulse.period = std::max(pulse.period, signal.seeming_period());
  };
  const auto add_period = [&](double period) {
    pulse.omega = std::max(pulse.omega, 2 * std::numbers::pi / period);
  };
  if (problem.period > 0 && (problem.time.period || problem.varies_in_time()))
    add_period(problem.period);

  std::optional<std::size_t> first_outlet;
  for (std::size_t k = 0; k < problem.faces.size(); ++k) {
    const Face& face = problem.faces[k];
    if (face.is_outlet()) {
      if (!first_outlet) first_outlet = k;
      const Signal drive(
          [&](double time) {
            return domain.head(problem, k, time) - domain.head(problem, *first_outlet, time);
          },
          span);
      pulse.mean_drive = std::max(pulse.mean_drive, std::abs(drive.mean()));
      pulse.swinging_drive = std::max(pulse.swinging_drive, 0.5 * drive.range());
      add(drive);
    } else if (face.velocity.varies_in_time()) {
      std::vector<int> nodes;
      for (const SurfaceNode& at : domain.boundary.surfaces()[k].nodes) nodes.push_back(at.node);
      add(liveliest(face.velocity, nodes, domain.part, span, world));
    } else if (face.varies_in_time()) {
      if (face.waveform) add_period(face.waveform->period());
      add({[&](double time) { return face.inflow_at(time); },
           face.waveform ? 2 * face.waveform->period() : span});
    }
  }
  if (const auto& force = problem.fluid.force; force && force->varies_in_time()) {
    std::vector<int> nodes(
        std::min(domain.part.node_count(), problem.fluid.local_force() ? SIZE_MAX : 1));
    std::iota(nodes.begin(), nodes.end(), 0);
    add(liveliest(*force, nodes, domain.part, span, world));
  }
  pulse.omega = problem.fluid.angular_frequency.value_or(pulse.omega);
  return pulse;
}

}  // namespace tercet::vms
