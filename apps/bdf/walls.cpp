#include "apps/bdf/walls.h"

#include "apps/bdf/element_shape.h"
#include "common/device/launch.h"
#include "modules/bdf_vectors.h"

namespace tercet::bdf {

Walls::Walls(const Space& space, const Equation& equation, double start_time)
    : space_(space),
      equation_(equation),
      varies_in_time_(std::ranges::any_of(equation.walls, &Formula::varies_in_time)) {
  std::vector<int> addresses;
  std::vector<double> areas;
  std::optional<ElementShape> element;
  space.for_each_point([&](ElementPoint at) {
    if (at.point == 0) element.reset();
    if (!space.box().is_on_wall(at)) return;
    if (!element) element.emplace(space.box(), space.basis(), at.element);
    positions_.push_back(space.box().node_position(at));
    addresses.push_back(space.address(at));
    std::ranges::copy(element->wall_area(at.point), std::back_inserter(areas));
  });
  addresses_ = {space.device(), addresses};
  areas_ = {space.device(), areas};
  values_ = {space.device(), addresses_.size() * std::ssize(equation.initial)};
  evaluate(equation.walls.empty() ? equation.initial : equation.walls, start_time);
}

void Walls::evaluate(const FieldFormula& formulas, double time) {
  space_.world().together([&] {
    std::vector<double> values;
    for (const Point position : positions_) {
      for (const Formula& formula : formulas) values.push_back(formula(position, time));
    }
    values_.write(values);
  });
}

void Walls::impose(double time, Field& field) {
  if (varies_in_time_) evaluate(equation_.walls, time);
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
