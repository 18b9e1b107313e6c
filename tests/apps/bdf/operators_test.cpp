// The gather-scatter and the element operators, on a deformed box.
#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "tests/apps/bdf/discrete_box.h"

namespace tercet::bdf {
namespace {

// The box's own node numbers say which points are copies. Whole values make every sum exact.
void expect_sums_copies(Device& device, Precision precision, const HexBox& box, int degree) {
  const HexTopology topology(box.part(0, 1, HexBox::Shares::runs));
  const Nodes nodes(topology, degree);
  Space space(device, testing::world(), nodes, precision);
  std::vector<Triple> names;
  nodes.for_each_point([&](ElementPoint at) {
    names.push_back(
        box.node(topology.element(at.element).number, point_indices(at.point, degree + 1), degree));
  });
  Field field = space.zeros(3);
  std::array<std::map<Triple, double>, 3> sums;
  for (int component = 0; auto& sum : sums) {
    std::vector<double> values(names.size());
    std::iota(values.begin(), values.end(), 1000 * component);
    for (std::size_t k = 0; k < names.size(); ++k) sum[names[k]] += values[k];
    space.upload(values, field, component++);
  }
  EXPECT_EQ(space.node_count(), std::ssize(sums[0]));
  space.sum_copies(field, 3);
  for (int component = 0; const auto& sum : sums) {
    std::vector<double> expected;
    expected.reserve(names.size());
    for (const Triple& name : names) expected.push_back(sum.at(name));
    EXPECT_EQ(space.download(field, component++), expected);
  }
}

class BdfGatherScatter : public testing::DeviceTest {};
TERCET_ON_EVERY_DEVICE(BdfGatherScatter);

// With one element in a period, an element is its own neighbour.
TEST_P(BdfGatherScatter, SumsTheCopiesOfEachNodeInBothPrecisions) {
  for (const HexBox& box : {HexBox{.elements = {3, 2, 3}, .sides = {"a", "a", "a", "a", "a", "a"}},
                            HexBox{.elements = {1, 2, 5}}}) {
    for (const int degree : {1, 4}) {
      expect_sums_copies(device(), Precision::in_double, box, degree);
      expect_sums_copies(device(), Precision::in_single, box, degree);
    }
  }
}

// A linear function lies in the space of any mesh, so its derivatives are exact.
class BdfOperators : public ::testing::TestWithParam<int> {
 protected:
  static constexpr Point slope{2, -3, 0.5};

  std::vector<double> image_of(Helmholtz h, const std::vector<double>& values) {
    Field image = box.space.zeros();
    box.operators.apply(h, 1, box.field_of(values), image);
    return box.space.download(image);
  }

  // a . H b over distinct nodes
  double form(Helmholtz h, const std::vector<double>& a, const std::vector<double>& b) {
    const std::vector<double> image = image_of(h, b),
                              share = box.space.download(box.geometry.share);
    double sum = 0;
    for (std::size_t k = 0; k < a.size(); ++k) sum += share[k] * a[k] * image[k];
    return sum;
  }

  // Component c of the field must be B factors[c].
  void expect_mass_times(const Field& field, Point factors) {
    for (int component = 0; const double factor : factors) {
      std::vector<double> exact = box.space.download(box.geometry.mass);
      for (double& value : exact) value *= factor;
      EXPECT_LT(largest_difference(box.space.download(field, component++), exact), 1e-14);
    }
  }

  std::unique_ptr<Device> device = testing::open_cpu();
  DiscreteBox box{*device, GetParam(), {3, 3, 2}};
  const std::vector<double> ones = box.sampled([](Point) { return 1.0; });
  const std::vector<double> linear = box.sampled([](Point x) { return dot(slope, x); });
};
INSTANTIATE_TEST_SUITE_P(, BdfOperators, ::testing::Values(1, 2, 5, 8),
                         ::testing::PrintToStringParamName());

TEST_P(BdfOperators, AreSymmetricAndPositive) {
  const Helmholtz h{0.7, 3};
  const std::vector<double> a = box.noise(1), b = box.noise(2);
  const double energy = form(h, a, a);
  EXPECT_GT(energy, 0);
  EXPECT_NEAR(form(h, a, b), form(h, b, a), 1e-13 * energy);
  Field image = box.space.zeros();
  EXPECT_NEAR(box.space.reducer().sums(box.operators.apply(h, 1, box.field_of(a), image)).front(),
              energy, 1e-13 * energy);
}

TEST_P(BdfOperators, HaveTheConstantsAsTheNullSpaceOfTheStiffness) {
  EXPECT_THAT(image_of({.h1 = 1}, ones), ::testing::Each(::testing::DoubleNear(0, 1e-13)));
  EXPECT_NEAR(form({.h2 = 1}, ones, ones), box.geometry.volume, 1e-13);
}

TEST_P(BdfOperators, DifferentiateALinearFunctionExactly) {
  EXPECT_NEAR(form({.h1 = 1}, linear, linear), dot(slope, slope) * box.geometry.volume, 1e-11);
  Field load = box.space.zeros(3);
  box.operators.subtract_gradient(box.field_of(linear), load);
  expect_mass_times(load, -1 * slope);
}

TEST_P(BdfOperators, FindTwiceTheAngularVelocityAsTheCurl) {
  Field velocity = box.space.zeros(3), curl = box.space.zeros(3);
  for (std::size_t c = 0; c < 3; ++c) {
    box.space.upload(box.sampled([&](Point x) { return cross(slope, x)[c]; }), velocity,
                     static_cast<int>(c));
  }
  box.operators.averaged_curl(velocity, curl);
  for (int component = 0; const double rate : slope) {
    EXPECT_THAT(box.space.download(curl, component++),
                ::testing::Each(::testing::DoubleNear(2 * rate, 1e-11)));
  }
}

TEST_P(BdfOperators, KeepTheDiagonalOfTheStiffness) {
  const std::vector<double> diagonal = box.space.download(box.geometry.diagonal);
  for (const ElementPoint chosen : {ElementPoint{0, 0}, {4, 1}, {4, box.nodes.points() / 2}}) {
    const std::size_t first = box.nodes.place(box.nodes.first_copy(chosen));
    const std::vector<double> spike = box.values_of([&](ElementPoint at) {
      return box.nodes.place(box.nodes.first_copy(at)) == first ? 1.0 : 0.0;
    });
    EXPECT_NEAR(form({.h1 = 1}, spike, spike) / diagonal[first], 1, 1e-13);
  }
}

}  // namespace
}  // namespace tercet::bdf
