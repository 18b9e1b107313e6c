#pragma once

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

namespace tercet::vms {

// A periodic function: the real part of the sum of amplitudes[k] exp(i k omega t).
struct Harmonics {
  double period = 1;
  std::vector<std::complex<double>> amplitudes;

  [[nodiscard]] double frequency(std::size_t k) const {
    return 2 * std::numbers::pi * static_cast<double>(k) / period;
  }

  [[nodiscard]] std::complex<double> term(std::size_t k, double time) const {
    return amplitudes[k] * std::polar(1.0, frequency(k) * std::fmod(time, period));
  }

  [[nodiscard]] double operator()(double time) const {
    double sum = 0;
    for (std::size_t k = 0; k < amplitudes.size(); ++k) sum += term(k, time).real();
    return sum;
  }

  bool operator==(const Harmonics&) const = default;
};

}  // namespace tercet::vms
