#include "common/run/statistics.h"

#include <algorithm>
#include <cmath>

#include "common/io/field_series.h"
#include "common/run/precision.h"

namespace tercet {
namespace {

void add_value(double value, Index count, double& mean, double& squares) {
  const double change = value - mean;
  mean += change / static_cast<double>(count);
  squares += change * (value - mean);
}

double variance_of(double squares, Index count) {
  return count > 1 ? squares / static_cast<double>(count - 1) : 0;
}

std::vector<FieldSource> quantities_of(Simulation& simulation) {
  std::vector<FieldSource> fields = simulation.fields();
  std::erase_if(fields, [](const FieldSource& field) { return !field.labels.empty(); });
  return fields;
}

double quantile_of(const std::vector<double>& sorted, double level) {
  const double place = level * static_cast<double>(sorted.size() - 1);
  return std::lerp(sorted[static_cast<std::size_t>(place)],
                   sorted[static_cast<std::size_t>(std::ceil(place))], place - std::floor(place));
}

}  // namespace

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return quantile_of(values, 0.5);
}

std::array<double, 9> statistics_of(std::vector<double> values) {
  double mean = 0;
  double squares = 0;
  for (Index count = 0; const double value : values) add_value(value, ++count, mean, squares);
  std::ranges::sort(values);
  const auto quantile = [&](double level) { return quantile_of(values, level); };
  return {mean,           std::sqrt(variance_of(squares, std::ssize(values))),
          quantile(0),    quantile(0.05),
          quantile(0.25), quantile(0.5),
          quantile(0.75), quantile(0.95),
          quantile(1)};
}

FieldMoments::FieldMoments(const RunContext& run, Simulation& simulation)
    : run_(run), mesh_(simulation.field_mesh()) {
  for (FieldSource& field : quantities_of(simulation)) {
    const std::size_t size = std::exchange(field.values, {})().size();
    sums_.push_back({field, std::vector<double>(size), std::vector<double>(size)});
  }
}

void FieldMoments::load(const ArrayReader& checkpoint) {
  count_ = checkpoint.get<Index>("field_samples");
  for (Sums& sums : sums_) {
    checkpoint.read(sums.field.name + "_mean", layout_of(sums), sums.mean, sums.field.width);
    checkpoint.read(sums.field.name + "_squares", layout_of(sums), sums.squares, sums.field.width);
  }
}

void FieldMoments::add(Simulation& simulation) {
  ++count_;
  for (auto sums = sums_.begin(); const FieldSource& field : quantities_of(simulation)) {
    const std::vector<double> values = field.values();
    for (std::size_t k = 0; k < values.size(); ++k)
      add_value(values[k], count_, sums->mean[k], sums->squares[k]);
    ++sums;
  }
}

void FieldMoments::save(ArrayWriter& checkpoint) const {
  checkpoint.set("field_samples", count_);
  for (const Sums& sums : sums_) {
    checkpoint.write(sums.field.name + "_mean", layout_of(sums), sums.mean, sums.field.width);
    checkpoint.write(sums.field.name + "_squares", layout_of(sums), sums.squares, sums.field.width);
  }
}

void FieldMoments::write(const std::string& app, Index step, double time) const {
  std::vector<FieldSource> fields;
  for (const Sums& sums : sums_) {
    const FieldSource& field = sums.field;
    fields.push_back({field.name + "_mean", field.centre, field.width, [&] { return sums.mean; }});
    fields.push_back({field.name + "_variance", field.centre, field.width, [&] {
                        std::vector<double> variances = sums.squares;
                        for (double& value : variances) value = variance_of(value, count_);
                        return variances;
                      }});
  }
  FieldSeries(run_.world, run_.options.output_dir / "ensemble", app, mesh_)
      .write(step, time, fields, precision_attributes(run_));
}

}  // namespace tercet
