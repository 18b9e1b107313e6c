#pragma once

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

namespace tercet::vms {

using Complex = std::complex<double>;

// A periodic function: the real part of the sum of amplitudes[k] exp(i k omega t).
struct Harmonics {
  double period = 1;
  std::vector<Complex> amplitudes;

  [[nodiscard]] double frequency(std::size_t k) const {
    return 2 * std::numbers::pi * static_cast<double>(k) / period;
  }

  [[nodiscard]] Complex term(std::size_t k, double time) const {
    return amplitudes[k] * std::polar(1.0, frequency(k) * std::fmod(time, period));
  }

  [[nodiscard]] double operator()(double time) const {
    double sum = 0;
    for (std::size_t k = 0; k < amplitudes.size(); ++k) sum += term(k, time).real();
    return sum;
  }

  bool operator==(const Harmonics&) const = default;
};

// The first `count` of them, from instants over one period. `count` must be well below 256.
Harmonics harmonics_of(const auto& function, double period, std::size_t count) {
  constexpr int instants = 512;
  Harmonics harmonics{.period = period, .amplitudes = std::vector<Complex>(count)};
  for (int instant = 0; instant < instants; ++instant) {
    const double time = period * instant / instants, value = function(time) / instants;
    for (std::size_t k = 0; k < count; ++k)
      harmonics.amplitudes[k] +=
          (k == 0 ? 1 : 2) * value * std::polar(1.0, -harmonics.frequency(k) * time);
  }
  return harmonics;
}

}  // namespace tercet::vms
