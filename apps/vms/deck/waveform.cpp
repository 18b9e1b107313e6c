#include "apps/vms/deck/waveform.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "apps/vms/deck/flow_file.h"
#include "common/base/error.h"
#include "common/reduce/checksum.h"

namespace tercet::vms {

Waveform::Waveform(std::string_view text, const std::string& name) {
  for (const auto [time, value] : read_flow_rows(text, name)) {
    times_.push_back(time);
    values_.push_back(value);
  }
  if (!std::isfinite(period() * peak())) throw InputError(name + ": the values are too large");
}

void Waveform::negate() {
  for (double& value : values_) value = -value;
}

void Waveform::stretch_to(double new_period) {
  const double factor = new_period / period();
  for (double& time : times_) time *= factor;
}

// The usual count may miss a row by 5% of the peak, so that it does not chase a measurement's
// noise.
bool Waveform::smooth_closely() {
  constexpr Index usual_modes = 16;
  constexpr double near = 0.05, close = 0.02;
  smooth(std::min(usual_modes, std::ssize(times_) / 2));
  if (largest_change() <= near * peak()) return true;
  while (mode_count() < most_modes && largest_change() > close * peak())
    smooth(std::min(mode_count() + mode_count() / 4 + 1, most_modes));
  return largest_change() <= near * peak();
}

// A line of length h, mean m and rise r about the time t adds
// h exp(-i w t) (m sinc(a) - i r (sinc(a) - cos(a))/(2 a)) to the integral of f exp(-i w t), where
// a = w h/2.
void Waveform::smooth(Index modes) {
  smoothed_ = {.period = period(), .amplitudes = {}};
  if (modes > 0) smoothed_.amplitudes.emplace_back(mean());
  for (std::size_t mode = 1; mode <= static_cast<std::size_t>(modes); ++mode) {
    const double omega = smoothed_.frequency(mode);
    std::complex<double> integral;
    for (std::size_t k = 1; k < times_.size(); ++k) {
      const double length = times_[k] - times_[k - 1], angle = std::max(0.5 * omega * length, 1e-8);
      const double sinc = std::sin(angle) / angle;
      const std::complex<double> shape(
          std::midpoint(values_[k - 1], values_[k]) * sinc,
          (values_[k - 1] - values_[k]) * (sinc - std::cos(angle)) / (2 * angle));
      integral +=
          length * shape * std::polar(1.0, -omega * std::midpoint(times_[k - 1], times_[k]));
    }
    smoothed_.amplitudes.push_back(2 / period() * integral);
  }
}

double Waveform::largest_change() const {
  double largest = 0;
  for (std::size_t k = 1; k + 1 < times_.size(); ++k)
    largest = std::max(largest, std::abs((*this)(times_[k]) - values_[k]));
  return largest;
}

double Waveform::operator()(double time) const {
  if (!smoothed_.amplitudes.empty()) return smoothed_(time);
  const double phase = std::fmod(time - times_.front(), period());
  time = times_.front() + (phase < 0 ? phase + period() : phase);
  const auto after = static_cast<std::size_t>(
      std::upper_bound(times_.begin() + 1, times_.end() - 1, time) - times_.begin());
  const double fraction = (time - times_[after - 1]) / (times_[after] - times_[after - 1]);
  return std::lerp(values_[after - 1], values_[after], std::clamp(fraction, 0.0, 1.0));
}

std::string Waveform::checksum() const {
  Checksum sum;
  for (std::size_t row = 0; row < times_.size(); ++row) {
    sum.add(0, static_cast<Index>(row), times_[row]);
    sum.add(1, static_cast<Index>(row), values_[row]);
  }
  return sum.of_this_rank();
}

double Waveform::peak() const {
  const auto [least, most] = std::ranges::minmax(values_);
  return std::max(-least, most);
}

double Waveform::mean() const {
  double integral = 0;
  for (std::size_t k = 1; k < times_.size(); ++k) {
    integral += (0.5 * values_[k - 1] + 0.5 * values_[k]) * (times_[k] - times_[k - 1]);
  }
  return integral / period();
}

}  // namespace tercet::vms
