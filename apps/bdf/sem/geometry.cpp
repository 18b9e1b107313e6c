#include "apps/bdf/sem/geometry.h"

#include <algorithm>

#include "apps/bdf/sem/element_shape.h"

namespace tercet::bdf {
namespace {

using Values = std::vector<double>;

Field field_of(const Space& space, std::span<const Values> components) {
  Field field = space.zeros(static_cast<int>(components.size()));
  int component = 0;
  for (const Values& values : components) space.upload(values, field, component++);
  return field;
}

Field field_of(const Space& space, const Values& values) { return field_of(space, {&values, 1}); }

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

Geometry::Geometry(Space& space) {
  std::array<Values, 9> c;
  std::array<Values, 6> g;
  Values jacobians, masses, diagonals, volumes;
  for (int e = 0; e < space.layout().elements; ++e) {
    const ElementShape element(space.nodes(), e);
    least_spacing = std::min(least_spacing, element.least_spacing());
    volumes.push_back(0);
    for (int point = 0; point < space.layout().points; ++point) {
      const PointMetrics& at = element.at(point);
      for (std::size_t k = 0; k < 9; ++k) c[k].push_back(at.cofactors[k / 3][k % 3]);
      for (std::size_t a = 0; a < 3; ++a) {
        g[a].push_back(at.stiffness(a, a));
        for (std::size_t b = a + 1; b < 3; ++b) g[2 + a + b].push_back(at.stiffness(a, b));
      }
      jacobians.push_back(at.jacobian);
      masses.push_back(at.weight * at.jacobian);
      diagonals.push_back(element.stiffness_diagonal(point));
      volumes.back() += masses.back();
    }
  }
  least_spacing = -space.world().max(-least_spacing);
  space.element_sums(1).write(volumes);
  volume = space.totals(1)[0];

  cofactors = field_of(space, c);
  stiffness = field_of(space, g);
  inverse_jacobian = field_of(space, inverses(jacobians));
  mass = field_of(space, masses);
  diagonal = field_of(space, summed_over_copies(space, diagonals));
  share = field_of(space, inverses(summed_over_copies(space, Values(masses.size(), 1))));
  inverse_mass = field_of(space, inverses(summed_over_copies(space, masses)));
}

}  // namespace tercet::bdf
