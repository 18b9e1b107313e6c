#include "apps/bdf/flow/wall_points.h"

#include <algorithm>

#include "apps/bdf/sem/element_shape.h"

namespace tercet::bdf {

WallPoints::WallPoints(const HexBoxShape& shape, const Communicator& world) : world_(world) {
  if (shape.wall_directions() == 0) return;
  const Basis basis(shape.degree);
  const HexBox box(shape, basis.nodes);
  const EvenSplit split{shape.element_count(), world.size()};
  for (Index e = split.first(world.rank()); e < split.first(world.rank() + 1); ++e) {
    std::optional<ElementShape> element;
    for (int point = 0; point < shape.element_points(); ++point) {
      if (!box.is_on_wall({e, point})) continue;
      if (!element) element.emplace(box, basis, e);
      WallPoint wall{{e, point}, box.node_position({e, point}), element->wall_area(point)};
      const PointMetrics& metrics = element->at(point);
      for (std::size_t a = 0; a < 3; ++a) {
        wall.per_spacing[a] = basis.inverse_spacing(box.point_indices(point)[a]) /
                              metrics.jacobian * metrics.cofactors[a];
      }
      points_.push_back(wall);
    }
  }
}

std::vector<double> WallPoints::values_of(const FieldFormula& formulas, double time) const {
  std::vector<double> values;
  world_.together([&] {
    for (const WallPoint& at : points_) {
      for (const Formula& formula : formulas) values.push_back(formula(at.position, time));
    }
  });
  return values;
}

WallFlux WallPoints::flux_of(std::span<const double> velocities) const {
  WallFlux flux;
  for (auto next = velocities.begin(); const WallPoint& at : points_)
    flux.add(at.area, {*next++, *next++, *next++});
  sum_over_ranks({&flux, 1}, world_);
  return flux;
}

double WallPoints::rate_of(std::span<const double> velocities) const {
  double largest = 0;
  for (auto next = velocities.begin(); const WallPoint& at : points_) {
    const Point velocity{*next++, *next++, *next++};
    double rate = 0;
    for (const Point direction : at.per_spacing) rate += std::abs(dot(direction, velocity));
    largest = std::max(largest, rate);
  }
  return world_.max(largest);
}

std::string imbalance_warning(const FluxBalance& balance) {
  return "the walls " + balance.describe() +
         ". The flow has no way out, so the answer will be wrong: balance walls.velocity, or make "
         "that direction periodic";
}

FluxBalance foresee_balance(const Flow& flow, const Communicator& world) {
  const WallPoints points(flow.mesh, world);
  const Timing& time = flow.time;
  const double steps_long =
      static_cast<double>(time.steps.value_or(0)) * time.dt.value_or(time.dt_max);
  const double duration = time.end && !time.steps
                              ? *time.end - time.begin
                              : std::min(steps_long, time.end.value_or(INFINITY) - time.begin);
  const int intervals = std::ranges::any_of(flow.velocity.walls, &Formula::varies_in_time) ? 7 : 0;
  FluxBalance balance;
  for (int sample = 0; sample <= intervals; ++sample) {
    const double now = time.begin + duration * sample / std::max(intervals, 1);
    balance.add(points.flux_of(points.values_of(flow.velocity.on_walls(), now)), now);
  }
  return balance;
}

}  // namespace tercet::bdf
