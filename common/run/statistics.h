// Statistics over the samples of an ensemble.
#pragma once

#include <array>
#include <string_view>

#include "common/run/app.h"

namespace tercet {

inline constexpr std::array<std::string_view, 9> statistic_names{
    "mean", "std", "min", "q05", "q25", "median", "q75", "q95", "max"};

// In the order of those names. The deviation divides by n - 1, and quantiles interpolate linearly.
std::array<double, 9> statistics_of(std::vector<double> values);

double median_of(std::vector<double> values);

// The mean and variance of each field, updated sample by sample (Welford 1962). Every call is
// collective.
class FieldMoments {
 public:
  // Takes the mesh and the list of fields from a simulation.
  FieldMoments(const RunContext& run, Simulation& simulation);

  void add(Simulation& simulation);
  void save(ArrayWriter& checkpoint) const;
  void load(const ArrayReader& checkpoint);

  // Writes ensemble.xdmf and ensemble/.
  void write(const std::string& app, Index step, double time) const;

 private:
  struct Sums {
    FieldSource field;  // without its values
    std::vector<double> mean;
    std::vector<double> squares;  // of the differences from the mean
  };

  [[nodiscard]] const ArrayLayout& layout_of(const Sums& sums) const {
    return sums.field.centre == Centre::point ? mesh_.points : mesh_.cells;
  }

  const RunContext& run_;
  FieldMesh mesh_;
  std::vector<Sums> sums_;
  Index count_ = 0;
};

}  // namespace tercet
