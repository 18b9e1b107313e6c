#include "apps/bdf/sem/geometry.h"

#include <algorithm>
#include <limits>

#include "apps/bdf/sem/element_shape.h"

namespace tercet::bdf {
namespace {

using Values = std::vector<double>;

Field field_of(const Space& space, std::span<const Values> components) {
  Field field = space.zeros(static_cast<int>(components.size()));
  for (int component = 0; const Values& values : components)
    space.upload(values, field, component++);
  return field;
}

Field field_of(const Space& space, const Values& values) { return field_of(space, {&values, 1}); }

// From values by point, or on an affine mesh by element.
Field metrics_of(const Space& space, std::span<const Values> components) {
  if (space.layout().is_affine == 0) return field_of(space, components);
  const auto width = static_cast<std::size_t>(space.width());
  const std::size_t count = components.size(), elements = components.front().size();
  Values stored((elements / width + 1) * width * count);
  for (std::size_t c = 0; c < count; ++c) {
    for (std::size_t e = 0; e < elements; ++e)
      stored[(e / width * count + c) * width + e % width] = components[c][e];
  }
  return space.array_of(stored);
}

// With W = 1. The mean over the element has less rounding than any one point.
PointMetrics mean_metrics(const ElementShape& element, int points) {
  PointMetrics mean{.cofactors = {}, .weight = 1};
  for (int point = 0; point < points; ++point) {
    const PointMetrics& at = element.at(point);
    for (std::size_t a = 0; a < 3; ++a)
      mean.cofactors[a] = mean.cofactors[a] + at.weight / 8 * at.cofactors[a];
    mean.jacobian += at.weight / 8 * at.jacobian;
  }
  return mean;
}

// The side along direction a is 2 J/|C_a|.
double middle_side(const PointMetrics& at) {
  std::array<double, 3> areas{};
  std::ranges::transform(at.cofactors, areas.begin(), [](Point c) { return norm(c); });
  std::ranges::sort(areas);
  return 2 * std::abs(at.jacobian) / areas[1];
}

bool is_parallelepiped(const Nodes& nodes, int element) {
  constexpr double rounding = 16 * std::numeric_limits<double>::epsilon();
  const int n = nodes.basis().size();
  const auto at = [&](Triple indices) { return nodes.position({element, point_at(indices, n)}); };
  const Point origin = at({0, 0, 0});
  const std::array edges{at({n - 1, 0, 0}) - origin, at({0, n - 1, 0}) - origin,
                         at({0, 0, n - 1}) - origin};
  const double size = norm(origin) + norm(edges[0]) + norm(edges[1]) + norm(edges[2]);
  for (int point = 0; point < nodes.points(); ++point) {
    const Triple indices = point_indices(point, n);
    Point miss = at(indices) - origin;
    for (std::size_t a = 0; a < 3; ++a)
      miss = miss - (1 + nodes.basis().node(indices[a])) / 2 * edges[a];
    if (norm(miss) > rounding * size) return false;
  }
  return true;
}

Values summed_over_copies(Space& space, const Values& values) {
  Field field = field_of(space, values);
  space.sum_copies(field);
  return space.download(field);
}

Values inverses(Values values) {
  for (double& value : values) value = 1 / value;
  return values;
}

}  // namespace

bool is_affine(const Nodes& nodes, const Communicator& world) {
  bool is_curved = false;
  for (int element = 0; element < nodes.elements() && !is_curved; ++element)
    is_curved = !is_parallelepiped(nodes, element);
  return !world.any(is_curved);
}

Geometry::Geometry(Space& space, Use use, double length)
    : unit(length), weights(space.array_of(space.basis().point_weights())) {
  const double area = unit * unit, cube = area * unit;
  std::array<Values, 9> c;
  std::array<Values, 6> g;
  Values inverse_jacobians, masses, diagonals, volumes, sides;
  const auto add_metrics = [&](const PointMetrics& at) {
    for (std::size_t a = 0; a < 3; ++a) {
      g[a].push_back(at.stiffness(a, a) / unit);
      for (std::size_t b = a + 1; b < 3; ++b) g[2 + a + b].push_back(at.stiffness(a, b) / unit);
    }
    if (use == Use::matrices) return;
    for (std::size_t k = 0; k < 9; ++k) c[k].push_back(at.cofactors[k / 3][k % 3] / area);
    inverse_jacobians.push_back(cube / at.jacobian);
  };
  const Layout& layout = space.layout();
  for (int e = 0; e < layout.elements; ++e) {
    const ElementShape element(space.nodes(), e);
    least_spacing = std::min(least_spacing, element.least_spacing() / unit);
    volumes.push_back(0);
    sides.push_back(middle_side(element.at(0)) / unit);
    if (layout.is_affine != 0) add_metrics(mean_metrics(element, layout.points));
    for (int point = 0; point < layout.points; ++point) {
      const PointMetrics& at = element.at(point);
      if (layout.is_affine == 0) add_metrics(at);
      masses.push_back(at.weight * at.jacobian / cube);
      diagonals.push_back(element.stiffness_diagonal(point) / unit);
      volumes.back() += masses.back();
    }
  }
  least_spacing = -space.world().max(-least_spacing);
  space.element_sums(1).write(volumes);
  volume = space.totals(1)[0];
  space.element_sums(1).write(sides);
  mean_side = space.totals(1)[0] / static_cast<double>(space.nodes().all_elements());

  if (use == Use::flow) {
    cofactors = metrics_of(space, c);
    inverse_jacobian = metrics_of(space, {&inverse_jacobians, 1});
  }
  stiffness = metrics_of(space, g);
  mass = field_of(space, masses);
  diagonal = field_of(space, summed_over_copies(space, diagonals));
  share = field_of(space, inverses(summed_over_copies(space, Values(masses.size(), 1))));
  inverse_mass = field_of(space, inverses(summed_over_copies(space, masses)));
}

}  // namespace tercet::bdf
