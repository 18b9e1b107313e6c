#include "apps/bdf/results/time_averages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "apps/bdf/results/checkpoint.h"
#include "apps/bdf/results/fields.h"
#include "common/device/launch.h"
#include "common/reduce/checksum.h"
#include "modules/bdf_measurements.h"

namespace tercet::bdf {

TimeAverages::TimeAverages(Averaging settings, Solver& solver, std::vector<std::string> names,
                           Reader read)
    : settings_(settings),
      solver_(solver),
      space_(solver.operators().space()),
      names_(std::move(names)),
      read_(std::move(read)),
      components_(components(solver.state().scalar.components > 0)),
      result_sums_(names_.size()),
      sums_(space_.device(), Precision::in_double, components_ * space_.layout().stride) {}

std::vector<std::string> TimeAverages::names(std::span<const std::string> averaged) {
  std::vector<std::string> names{"average.duration"};
  for (const std::string& name : averaged) names.push_back("average." + name);
  return names;
}

// Only the part of a step after the start counts, and not one that rounding leaves.
void TimeAverages::add_last_step() {
  const double whole = solver_.last_step().dt, since = solver_.clock().time - settings_.from;
  if (since <= 1e-6 * whole) return;
  const double dt = since < (1 - 1e-6) * whole ? since : whole;
  const State& state = solver_.state();
  launch<add_to_averages>(space_.device(), space_.groups(), space_.layout(), dt,
                          solver_.pressure_datum(), state.velocity.q, state.pressure,
                          state.scalar.q, sums_);
  for (auto sum = result_sums_.begin(); const double value : read_()) *sum++ += dt * value;
  duration_ += dt;
}

std::vector<double> TimeAverages::results() {
  std::vector<double> means = result_sums_;
  for (double& mean : means) mean /= duration_;
  means.insert(means.begin(), duration_);
  return means;
}

std::vector<double> TimeAverages::mean_of(int component) {
  std::vector<double> values = space_.download(sums_, component);
  for (double& value : values) value /= duration_;
  return values;
}

std::vector<FieldSource> TimeAverages::fields() {
  std::vector<FieldSource> sources;
  const auto add = [&](const char* name, int first, int width) {
    sources.push_back({name, Centre::point, width, [this, first, width] {
                         return interleaved(width, [&](int c) { return mean_of(first + c); });
                       }});
  };
  add("average_velocity", SUM_VELOCITY, 3);
  add("average_uu_vv_ww", SUM_SQUARES, 3);
  add("average_uv_uw_vw", SUM_PRODUCTS, 3);
  add("average_pressure", SUM_PRESSURE, 1);
  if (components_ > SUM_SCALAR) add("average_scalar", SUM_SCALAR, 1);
  return sources;
}

// The names are hashed, since an attribute has little room.
std::string TimeAverages::purpose() const {
  Checksum sum;
  for (Index place = 0; const char letter : fmt::format("{}", fmt::join(names_, "\n")))
    sum.add(components_, place++, static_cast<unsigned char>(letter));
  return fmt::format("from {}, of {}", settings_.from, sum.of_this_rank());
}

void TimeAverages::save(ArrayWriter& checkpoint) {
  if (is_empty()) return;
  checkpoint.set("average", purpose());
  checkpoint.set("average_duration", duration_);
  checkpoint.write("average_result_sums", result_sums_);
  save_field(checkpoint, space_, "average_sums", sums_, components_);
}

bool TimeAverages::load(const ArrayReader& checkpoint) {
  if (!checkpoint.has("average") || checkpoint.get<std::string>("average") != purpose())
    return false;
  duration_ = checkpoint.get<double>("average_duration");
  result_sums_ = checkpoint.read("average_result_sums");
  if (result_sums_.size() != names_.size()) checkpoint.refuse("it has other averages than it says");
  load_field(checkpoint, space_, "average_sums", sums_, components_);
  return true;
}

}  // namespace tercet::bdf
