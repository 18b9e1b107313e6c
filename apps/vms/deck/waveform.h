// A periodic flow rate from a .flow file: rows of time and flow rate.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "apps/vms/deck/harmonics.h"
#include "common/base/types.h"

namespace tercet::vms {

class Waveform {
 public:
  static constexpr Index most_modes = 256;

  // Throws InputError with the name and the line.
  Waveform(std::string_view text, const std::string& name);

  // Call these before any smoothing.
  void negate();
  void stretch_to(double period);

  // Keeps the mean and this many harmonics of the straight lines between the rows. 0 keeps the
  // lines.
  void smooth(Index modes);

  // With as many harmonics as the rows need. Returns whether it met them.
  bool smooth_closely();

  [[nodiscard]] double operator()(double time) const;

  [[nodiscard]] Index mode_count() const {
    return std::max<Index>(std::ssize(smoothed_.amplitudes) - 1, 0);
  }
  [[nodiscard]] double largest_change() const;  // by smoothing, at any row but the first and last
  [[nodiscard]] double period() const { return times_.back() - times_.front(); }
  [[nodiscard]] double peak() const;  // the largest magnitude
  [[nodiscard]] double mean() const;
  [[nodiscard]] bool is_constant() const {
    return std::ranges::min(values_) == std::ranges::max(values_);
  }
  [[nodiscard]] double jump() const { return values_.back() - values_.front(); }
  [[nodiscard]] std::string checksum() const;

  bool operator==(const Waveform&) const = default;

 private:
  std::vector<double> times_;
  std::vector<double> values_;
  Harmonics smoothed_;
};

}  // namespace tercet::vms
