// A deformed box with its operators, for tests inside the test program.
#pragma once

#include <algorithm>
#include <cmath>

#include "apps/bdf/flow/discretisation.h"
#include "tests/support/devices.h"

namespace tercet::bdf {

struct DiscreteBox {
  DiscreteBox(Device& device, int degree, const HexBox& box, Method method)
      : source({.degree = degree, .box = box}, HexBox::Shares::blocks),
        mesh(source, testing::world()),
        shared(device, testing::world(), mesh, method) {}

  // The unit cube, whose sides are all periodic if they have no name.
  DiscreteBox(Device& device, int degree, Triple elements, const std::string& sides = "walls",
              Method method = {})
      : DiscreteBox(device, degree,
                    HexBox{.elements = elements,
                           .sides = {sides, sides, sides, sides, sides, sides},
                           .grading = {0, 0.5, 0},
                           .deformation = 0.04},
                    method) {}

  // value(ElementPoint) at every point.
  template <class Value>
  [[nodiscard]] std::vector<double> values_of(const Value& value) const {
    std::vector<double> values;
    nodes.for_each_point([&](ElementPoint at) { values.push_back(value(at)); });
    return values;
  }

  template <class Function>
  [[nodiscard]] std::vector<double> sampled(const Function& function) const {
    return values_of([&](ElementPoint at) { return function(nodes.position(at)); });
  }

  // The copies of a node get one value.
  [[nodiscard]] std::vector<double> noise(std::uint64_t seed) const {
    return values_of([&](ElementPoint at) { return nodes.random_value(at, seed); });
  }

  [[nodiscard]] Field field_of(const std::vector<double>& values) const {
    Field field = space.zeros();
    space.upload(values, field);
    return field;
  }

  MeshSource source;
  RankMesh mesh;
  Discretisation shared;
  Operators& operators = shared.operators;
  const Nodes& nodes = mesh.nodes;
  Space& space = operators.space();
  const Geometry& geometry = operators.geometry();
};

// A NaN in either is the result.
inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.size() && !std::isnan(largest); ++k)
    largest = std::max(std::abs(a[k] - b.at(k)), largest);
  return largest;
}

}  // namespace tercet::bdf
