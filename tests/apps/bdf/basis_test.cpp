// The one-dimensional basis at every degree, against polynomials.
#include "apps/bdf/sem/basis.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "apps/bdf/deck/mesh_config.h"
#include "apps/bdf/solvers/line_modes.h"

namespace tercet::bdf {
namespace {

template <class Function>
Matrix column_of(const std::vector<double>& places, const Function& function) {
  return {static_cast<int>(places.size()), 1,
          [&](int row, int) { return function(places[static_cast<std::size_t>(row)]); }};
}

Matrix powers_of(const std::vector<double>& places, int power) {
  return column_of(places, [&](double x) { return std::pow(x, power); });
}

double legendre_at(int degree, double x) {
  double before = 0, value = 1;
  for (int k = 0; k < degree; ++k)
    before = std::exchange(value, ((2 * k + 1) * x * value - k * before) / (k + 1));
  return value;
}

void expect_equal_matrices(const Matrix& found, const Matrix& exact, double tolerance = 1e-13) {
  EXPECT_THAT(found.values(),
              ::testing::Pointwise(::testing::DoubleNear(tolerance), exact.values()));
}

class BdfBasis : public ::testing::TestWithParam<int> {
 protected:
  // Each mode must be an eigenvector of the filter, with the eigenvalue 1 - damping.
  template <class Mode>
  void expect_filter_scales(bool keeps_ends, const Mode& mode) const {
    std::vector<double> damping;
    for (int k = 0; k <= degree; ++k) damping.push_back(k < 2 ? 0 : 0.05 * k);
    const Matrix filter = basis.filter(damping, keeps_ends);
    for (int k = 0; const double share : damping) {
      expect_equal_matrices(
          product(filter, column_of(basis.nodes, [&](double x) { return mode(k, x); })),
          column_of(basis.nodes, [&](double x) { return (1 - share) * mode(k, x); }));
      ++k;
    }
  }

  const int degree = GetParam();
  const Basis basis{degree};
};
INSTANTIATE_TEST_SUITE_P(, BdfBasis, ::testing::Range(1, highest_degree + 1),
                         ::testing::PrintToStringParamName());

TEST_P(BdfBasis, IntegratesPowersBelowTwiceItsDegree) {
  EXPECT_EQ(basis.nodes.front(), -1);
  EXPECT_EQ(basis.nodes.back(), 1);
  const auto error = [&](int power) {
    double sum = 0;
    for (int i = 0; i <= degree; ++i) sum += basis.weight(i) * std::pow(basis.node(i), power);
    return std::abs(sum - (power % 2 == 0 ? 2.0 / (power + 1) : 0));
  };
  for (int power = 0; power < 2 * degree; ++power) EXPECT_LT(error(power), 1e-14) << power;
  EXPECT_GT(error(2 * degree), 1e-9);
}

TEST_P(BdfBasis, DifferentiatesAndInterpolatesItsPolynomials) {
  const std::vector<double> places{-1, -0.83, 0, 0.31, 0.999};
  for (int power = 0; power <= degree; ++power) {
    const Matrix values = powers_of(basis.nodes, power);
    const auto slope = [&](double x) { return power == 0 ? 0 : power * std::pow(x, power - 1); };
    expect_equal_matrices(product(basis.derivative, values), column_of(basis.nodes, slope), 1e-12);
    expect_equal_matrices(product(basis.interpolation(places), values), powers_of(places, power));
  }
}

TEST_P(BdfBasis, FiltersEachModeByItself) {
  expect_filter_scales(false, legendre_at);
  expect_filter_scales(true, [](int k, double x) {
    return legendre_at(k, x) - (k < 2 ? 0 : legendre_at(k - 2, x));
  });
}

// On a line of length pi, the eigenvalues are the squares of the wavenumbers.
TEST(BdfLineModes, HaveTheEigenvaluesOfTheirEnds) {
  using std::numbers::pi;
  const auto expect_wavenumbers = [](const Line& line, const std::vector<double>& wavenumbers) {
    const Matrix modes = line_modes(line, Basis(12));
    for (int mode = 0; const double k : wavenumbers)
      EXPECT_NEAR(modes(modes.rows() - 1, mode++), k * k, 1e-9);
  };
  const std::vector<double> lengths{0.2 * pi, 0.45 * pi, 0.35 * pi};
  expect_wavenumbers({lengths}, {0, 1, 2});
  expect_wavenumbers({lengths, true}, {0, 2, 2, 4, 4});
  expect_wavenumbers({lengths, false, 1, 0}, {0.5, 1.5, 2.5});
  expect_wavenumbers({lengths, false, 1, 1}, {1, 2, 3});
}

TEST(BdfLineModes, AreOrthonormalUnderTheMass) {
  const Basis basis(4);
  const Matrix modes = line_modes({{2, 1}}, basis);
  const int nodes = modes.columns();
  ASSERT_EQ(nodes, 9);
  const auto mass = [&](int i) {
    return (i <= 4 ? basis.weight(i) : 0) + (i >= 4 ? basis.weight(i - 4) / 2 : 0);
  };
  const Matrix vectors(nodes, nodes, [&](int i, int mode) { return modes(i, mode); });
  const Matrix weighted(nodes, nodes, [&](int mode, int i) { return mass(i) * modes(i, mode); });
  expect_equal_matrices(product(weighted, vectors),
                        {nodes, nodes, [](int r, int c) { return r == c ? 1.0 : 0.0; }});
  EXPECT_EQ(modes(nodes, 0), 0);
}

}  // namespace
}  // namespace tercet::bdf
