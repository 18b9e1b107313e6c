// A periodic flow rate from a .flow file: rows of time and flow rate.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tercet::vms {

class Waveform {
 public:
  // Each value is multiplied by `sign`. Throws InputError with the name and the line.
  Waveform(std::string_view text, const std::string& name, double sign);

  // Interpolated linearly.
  [[nodiscard]] double operator()(double time) const;

  [[nodiscard]] double period() const { return times_.back() - times_.front(); }
  [[nodiscard]] double peak() const;  // the largest magnitude
  [[nodiscard]] double mean() const;
  [[nodiscard]] double jump() const { return values_.back() - values_.front(); }
  [[nodiscard]] std::string checksum() const;

  bool operator==(const Waveform&) const = default;

 private:
  std::vector<double> times_;
  std::vector<double> values_;
};

}  // namespace tercet::vms
