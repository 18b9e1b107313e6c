#include "apps/bdf/flow/walls.h"

#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {

Walls::Walls(const Space& space, const WallPoints& points, const Equation& equation,
             double start_time)
    : space_(space),
      points_(points),
      equation_(equation),
      varies_in_time_(std::ranges::any_of(equation.walls, &Formula::varies_in_time)) {
  std::vector<int> addresses;
  std::vector<double> areas;
  for (const WallPoint& at : points.all()) {
    addresses.push_back(space.address(at.place));
    std::ranges::copy(at.area, std::back_inserter(areas));
  }
  addresses_ = {space.device(), addresses};
  areas_ = {space.device(), areas};
  values_ = {space.device(), addresses_.size() * std::ssize(equation.initial)};
  upload(start_time);
}

const std::vector<double>& Walls::values_at(double time) {
  if (host_time_ != time) host_values_ = points_.values_of(equation_.on_walls(), time);
  host_time_ = time;
  return host_values_;
}

void Walls::upload(double time) {
  const std::vector<double>& values = values_at(time);
  values_.write(values);
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  largest_ = space_.world().max(largest);
  if (equation_.initial.size() == 3 && !balance_.is_upset())
    balance_.add(points_.flux_of(values), time);
}

double Walls::rate_at(double time) {
  return varies_in_time_ ? points_.rate_of(values_at(time)) : 0;
}

void Walls::impose(double time, Field& field) {
  if (varies_in_time_) upload(time);
  const Index count = addresses_.size();
  launch<set_walls>(space_.device(), teams_sharing(space_.device(), count), space_.layout(), count,
                    static_cast<int>(equation_.initial.size()), addresses_, values_, field);
}

void Walls::subtract_flux(double factor, Field& source) const {
  const Index count = addresses_.size();
  launch<subtract_wall_flux>(space_.device(), teams_sharing(space_.device(), count), count, factor,
                             addresses_, areas_, values_, source);
}

}  // namespace tercet::bdf
