// Errors against exact solutions. The expected ones come from a separate NumPy implementation of
// the scheme, which is not in the repository. The orders need only the exact solutions.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/apps/bdf/commands.h"

namespace tercet::testing {
namespace {

double error_of(const FlatJson& report, const std::string& field) {
  return report.number("/results/" + field + "_error");
}

// Within 2%, but for what rounding and the solvers' tolerances leave.
void expect_error(const FlatJson& report, const std::string& field, double expected) {
  const double noise = field == "pressure" ? 3e-10 : 3e-13;
  EXPECT_NEAR(error_of(report, field), expected,
              std::max(0.02 * expected, expected > 1e-9 ? 0 : noise))
      << field;
}

FlatJson run(const std::string& deck, const std::string& options) {
  return Workspace().report_of(bdf(deck) + options);
}

const std::string ramp = "--set time.start=ramp";

struct TimeStudy {
  std::string deck;
  int degree;
  double end;
  int steps;
  std::string field;

  // After n, 2n and 4n steps. The pressure's is for 4n.
  void expect(int order, const std::string& options, const std::vector<double>& errors,
              double pressure = 0) const {
    std::vector<double> found;
    for (std::size_t k = 0; k < errors.size(); ++k) {
      const int count = steps << k;
      const std::string settings = fmt::format(
          "--set mesh.degree={} --set time.order={} --set time.steps={} --set time.dt={} {}",
          degree, order, count, end / count, options);
      SCOPED_TRACE(deck + " " + settings);
      const FlatJson report = run(deck, settings);
      expect_error(report, field, errors[k]);
      if (k == 2 && pressure > 0) expect_error(report, "pressure", pressure);
      found.push_back(error_of(report, field));
    }
    // A first step of order 1 limits the order to 2, and no curl-curl term limits it to 1.
    const int limit = options == ramp ? 2 : options.ends_with("curl_order=0") ? 1 : order;
    EXPECT_NEAR(std::log2(found[1] / found[2]), std::min(order, limit), 0.15) << deck << options;
  }
};

const TimeStudy walsh{"walsh", 13, 0.064, 32, "velocity"};
const TimeStudy ethier{"ethier", 11, 0.08, 20, "velocity"};
const TimeStudy kelvin{"kelvin", 11, 0.2, 20, "scalar"};
const TimeStudy forced{"forced", 11, 0.4, 10, "velocity"};
const std::string uneven = "--set time.unevenness=0.2";

TEST(LongBdfInTime, Walsh) {
  walsh.expect(1, "", {1.235e-3, 6.174e-4, 3.087e-4}, 2.061e-3);
  walsh.expect(2, "", {1.578e-5, 3.971e-6, 9.958e-7}, 5.665e-6);
  walsh.expect(3, "", {1.789e-7, 2.250e-8, 2.858e-9}, 1.852e-8);
  walsh.expect(3, ramp, {4.895e-5, 1.228e-5, 3.075e-6}, 3.737e-6);
}

// Only walls test the curl-curl term and the flux through the boundary.
TEST(HeavyBdfInTime, Ethier) {
  ethier.expect(1, "", {4.982e-5, 2.478e-5, 1.237e-5}, 1.366e-3);
  ethier.expect(2, "", {3.025e-7, 7.622e-8, 1.913e-8}, 1.646e-6);
  ethier.expect(3, "", {1.297e-9, 1.637e-10, 2.058e-11}, 2.383e-9);
  ethier.expect(3, ramp, {2.734e-6, 6.829e-7, 1.707e-7}, 1.563e-7);
  ethier.expect(3, uneven, {1.275e-9, 1.623e-10, 2.048e-11}, 2.971e-9);
  ethier.expect(3, "--set time.curl_order=2", {9.493e-9, 1.196e-9, 1.508e-10}, 2.355e-9);
  ethier.expect(3, "--set time.curl_order=0", {8.966e-4, 4.538e-4, 2.295e-4}, 6.726e-4);
}

TEST(HeavyBdfInTime, Kelvin) {
  kelvin.expect(1, "", {5.456e-3, 2.721e-3, 1.359e-3});
  kelvin.expect(2, "", {2.714e-4, 6.852e-5, 1.722e-5});
  kelvin.expect(3, "", {1.218e-5, 1.538e-6, 1.932e-7});
  kelvin.expect(3, ramp, {3.235e-4, 8.214e-5, 2.071e-5});
}

// The one case whose convection is neither a gradient nor linear.
TEST(HeavyBdfInTime, Forced) {
  forced.expect(1, "", {1.485e-2, 7.413e-3, 3.704e-3}, 4.019e-3);
  forced.expect(2, "", {3.449e-4, 1.010e-4, 2.720e-5}, 8.905e-6);
  forced.expect(3, "", {1.366e-4, 1.728e-5, 2.169e-6}, 5.037e-6);
  forced.expect(3, uneven, {1.311e-4, 1.692e-5, 2.146e-6}, 6.208e-6);
}

TEST(HeavyBdfInTime, WithTheStepThatTheCflNumberSets) {
  for (const auto& [cfl, steps, error] :
       {std::tuple{0.1, 21, 6.24e-4}, {0.05, 41, 6.47e-5}, {0.025, 81, 6.92e-6}}) {
    const FlatJson report =
        run("forced", fmt::format("--set mesh.degree=11 --set time.end=1.2 --set time.cfl={0} "
                                  "--set time.dt_max={0} --set time.tolerance=0",
                                  cfl));
    EXPECT_EQ(report.number("/steps"), steps);
    EXPECT_EQ(report.number("/time"), 1.2);
    expect_error(report, "velocity", error);
  }
}

// For degrees 3, 5, 7 and so on.
void expect_in_degree(const std::string& deck, const std::string& options,
                      const std::map<std::string, std::array<double, 5>>& errors) {
  for (std::size_t k = 0; k < 5; ++k) {
    SCOPED_TRACE(fmt::format("{} at degree {}", deck, 3 + 2 * k));
    const FlatJson report = run(deck, fmt::format("--set mesh.degree={} {}", 3 + 2 * k, options));
    for (const auto& [field, expected] : errors) expect_error(report, field, expected[k]);
  }
}

TEST(HeavyBdfInDegree, Walsh) {
  expect_in_degree("walsh", "",
                   {{"velocity", {8.568e-2, 1.410e-3, 1.125e-5, 1.959e-7, 4.907e-9}},
                    {"pressure", {2.985, 1.695e-1, 1.476e-3, 9.839e-6, 1.535e-7}}});
}

TEST(HeavyBdfInDegree, Ethier) {
  expect_in_degree("ethier", "",
                   {{"velocity", {7.720e-4, 3.826e-6, 3.237e-8, 1.451e-10, 5.7e-13}},
                    {"pressure", {3.866e-2, 1.201e-4, 4.628e-7, 1.371e-9, 3.2e-10}}});
}

TEST(HeavyBdfInDegree, EthierOnAGradedDeformedMesh) {
  expect_in_degree(
      "ethier",
      "--set mesh.elements=[3,3,3] --set mesh.grading=[1,1,1] --set mesh.deformation=0.05",
      {{"velocity", {2.841e-2, 8.774e-4, 2.868e-5, 1.093e-6, 3.957e-8}},
       {"pressure", {3.423e-1, 1.487e-2, 4.420e-4, 1.569e-5, 5.687e-7}}});
}

TEST(HeavyBdfInDegree, KelvinAndForced) {
  expect_in_degree("kelvin", "", {{"scalar", {2.237e-3, 7.368e-5, 1.086e-6, 9.104e-9, 1.009e-10}}});
  expect_in_degree("forced", "",
                   {{"velocity", {6.489e-2, 1.827e-3, 1.802e-5, 1.601e-7, 3.639e-9}}});
}

TEST(HeavyBdfInDegree, FallsWithEveryDegree) {
  double earlier = INFINITY;
  for (int degree = 1; degree <= 13; ++degree) {
    const std::string options = fmt::format(
        "--set mesh.degree={} --set time.steps=2 --set mesh.deformation=0.02 --set "
        "mesh.elements=[3,3,3]",
        degree);
    const double error = error_of(run("ethier", options), "velocity");
    if (degree > 2) {
      EXPECT_LT(error, earlier) << degree;
    }
    EXPECT_LT(error, 0.1);
    earlier = error;
  }
  EXPECT_LT(earlier, 1e-9);
}

TEST(BdfFlow, DependsOnTheDensityOnlyThroughThePressure) {
  const std::string options = "--set mesh.degree=3 --set time.steps=3 ";
  for (const char* deck : {"ethier", "forced", "kelvin"}) {
    const FlatJson plain = run(deck, options);
    const FlatJson dense = run(deck, options + "--set fluid.density=2.5 --set scalar.density=4");
    for (const auto& [key, value] : plain) {
      if (!key.starts_with("/results/")) continue;
      const bool is_pressure = key.starts_with("/results/pressure") && !key.ends_with("iterations");
      const double factor = is_pressure ? 2.5 : 1;
      EXPECT_NEAR(dense.number(key), factor * std::stod(value), 1e-9) << deck << key;
    }
  }
}

// Here nu dt/h^2 is 10. With third-order extrapolation, errors would grow by 10% a step.
TEST(HeavyBdfFlow, StaysStableWhereWallsMeet) {
  const FlatJson report =
      run("ethier", "--set fluid.kinematic_viscosity=4.1 --set time.dt=0.01 --set time.steps=200");
  EXPECT_LT(error_of(report, "velocity"), 1e-8);
}

TEST(HeavyBdfFlow, GivesOneAnswerWithEverySolver) {
  const std::string mesh =
      "--set mesh.degree=5 --set mesh.deformation=0.05 --set mesh.elements=[3,3,3] ";
  const double expected = error_of(run("ethier", mesh), "pressure");
  for (const char* solver : {"preconditioner=jacobi", "projection=0", "projection=2"}) {
    EXPECT_NEAR(error_of(run("ethier", mesh + "--set solver." + solver), "pressure"), expected,
                1e-9)
        << solver;
  }
}

TEST(HeavyBdfFlow, ConvergesWithoutDealiasing) {
  EXPECT_LT(error_of(run("forced", "--set mesh.degree=11 --set solver.dealias=false"), "velocity"),
            1e-8);
  EXPECT_LT(error_of(run("kelvin", "--set mesh.degree=11 --set solver.dealias=false"), "scalar"),
            1e-9);
}

}  // namespace
}  // namespace tercet::testing
