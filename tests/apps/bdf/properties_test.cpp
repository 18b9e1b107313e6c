// What must hold for any flow with default settings. The flows are random, from fixed seeds.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <random>

#include "common/base/point.h"
#include "tests/apps/bdf/commands.h"

namespace tercet::testing {
namespace {

// How a flow in X, Y and Z, and in units of 1, is put to the program.
struct Frame {
  double length = 1, time = 1, density = 1, scalar = 1;
  std::array<std::size_t, 3> axes{0, 1, 2};
  Point signs{1, 1, 1};
  Point gravity{};

  // Turns the flow's vector, and gives it a unit.
  [[nodiscard]] std::string vector(std::array<std::string, 3> parts, double unit) const {
    std::array<std::string, 3> turned;
    for (std::size_t d = 0; d < 3; ++d)
      turned[axes[d]] = fmt::format("'({})*({})'", signs[d] * unit, parts[d]);
    return fmt::format("[{}]", fmt::join(turned, ", "));
  }
};

class BdfProperties : public ::testing::Test {
 protected:
  double uniform(double least, double most) {
    return least + (most - least) * static_cast<double>(random()) / std::mt19937::max();
  }

  // A pulse enters a heated channel, which has every kind of face. Returns the velocity and the
  // scalar at a point, and the energy, in the flow's own axes and units.
  [[nodiscard]] std::vector<double> channel(const Frame& frame) const {
    const std::array<std::array<std::string, 2>, 3> ends{
        {{"inlet", "outlet"}, {"floor", "lid"}, {"periodic", "periodic"}}};
    std::array<std::string, 6> sides;
    std::array<int, 3> elements{};
    std::string deck;
    for (std::size_t d = 0; d < 3; ++d) {
      const std::size_t axis = frame.axes[d], first = frame.signs[d] < 0 ? 1 : 0;
      sides[2 * axis + first] = ends[d][0];
      sides[2 * axis + 1 - first] = ends[d][1];
      elements[axis] = d == 0 ? 2 : 1;
      deck += fmt::format("define.{} = '0.5 + ({})*{}'\n", "XYZ"[d], frame.signs[d] / frame.length,
                          "xyz"[axis]);
    }
    const double speed = frame.length / frame.time, half = frame.length / 2;
    const auto gravity = [&](std::size_t d) { return fmt::to_string(frame.gravity[d]); };
    deck += fmt::format(
        R"toml(
      mesh = {{elements = {0}, degree = 4, sides = ['{1}'], lower = [{2}, {2}, {2}], upper = [{3}, {3}, {3}]}}
      fluid = {{density = {4}, kinematic_viscosity = {5}, force = {6}, buoyancy = {7}}}
      time.end = {8}
      probe.a.at = {9}
      [boundary]
      inlet = {{type = "velocity", velocity = {10}, scalar = 0}}
      outlet.type = "outflow"
      floor = {{type = "wall", scalar = '{11}*X'}}
      lid.type = "symmetry")toml",
        elements, fmt::join(sides, "', '"), -half, half, frame.density, 0.05 * speed * frame.length,
        frame.vector({gravity(0), gravity(1), gravity(2)}, speed / frame.time),
        frame.vector({"0", "2", "0"}, speed / frame.time / frame.scalar), 0.5 * frame.time,
        frame.vector({"0.4", "-0.2", "0.1"}, frame.length),
        frame.vector({fmt::format("Y*(2 - Y)*sin(4*t/{})", frame.time), "0", "0"}, speed),
        frame.scalar);
    here.write("deck.toml", deck);
    const FlatJson report = here.report_of(bdf() + "deck.toml");
    std::vector<double> found{report.result("probes.a.s") / frame.scalar,
                              report.result("kinetic_energy") / (speed * speed)};
    for (std::size_t d = 0; d < 3; ++d) {
      found.push_back(frame.signs[d] / speed *
                      report.result(fmt::format("probes.a.{}", "uvw"[frame.axes[d]])));
    }
    return found;
  }

  void expect_one_flow(const std::function<void(Frame&)>& change) {
    const std::vector<double> expected = channel({});
    EXPECT_GT(std::abs(expected[3]), 0.01);
    for (int trial = 0; trial < 3; ++trial) {
      Frame frame;
      change(frame);
      const std::vector<double> found = channel(frame);
      for (std::size_t k = 0; k < found.size(); ++k)
        EXPECT_NEAR(found[k], expected[k], 1e-6) << k << here.read("deck.toml");
    }
  }

  std::mt19937 random{1};
  Workspace here;
};

class HeavyBdfProperties : public BdfProperties {};

TEST_F(HeavyBdfProperties, AFlowIsTheSameInOtherUnits) {
  expect_one_flow([&](Frame& frame) {
    for (double* unit : {&frame.length, &frame.time, &frame.density, &frame.scalar})
      *unit = std::pow(10, uniform(-6, 6));
  });
}

TEST_F(HeavyBdfProperties, AFlowIsTheSameTurnedOrMirrored) {
  expect_one_flow([&](Frame& frame) {
    for (std::size_t d = 0; d < 3; ++d) {
      std::swap(frame.axes[d], frame.axes[random() % 3]);
      frame.signs[d] = random() % 2 == 0 ? 1 : -1;
    }
  });
}

TEST_F(HeavyBdfProperties, AFlowIsTheSameUnderUniformGravity) {
  expect_one_flow([&](Frame& frame) { frame.gravity = {uniform(-50, 50), uniform(-50, 50), 0}; });
}

// The fluid is layered along its gravity, which swings in time.
TEST_F(BdfProperties, StillFluidStaysStillUnderAnyFaces) {
  for (int trial = 0; trial < 12; ++trial) {
    std::array<std::string, 6> sides;
    for (std::string& side : sides) side = std::array{"wall", "symmetry", "outflow"}[random() % 3];
    Point down{uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)};
    std::string faces;
    for (std::size_t d = 0; d < 3; ++d) {
      // It would fall through a period, or between two outflows that do not meet.
      const bool is_open = sides[2 * d] == "outflow" && sides[2 * d + 1] == "outflow" &&
                           std::ranges::count(sides, "outflow") == 2;
      const bool is_periodic = random() % 4 == 0;
      if (is_periodic && sides[2 * d] != "outflow" && sides[2 * d + 1] != "outflow")
        sides[2 * d] = sides[2 * d + 1] = "periodic";
      if (is_open || sides[2 * d] == "periodic") down[d] = 0;
    }
    for (const char* type : {"wall", "symmetry", "outflow"}) {
      if (std::ranges::count(sides, type) > 0)
        faces += fmt::format("boundary.{0} = {{type = '{0}', scalar = 'layers'}}\n", type);
    }
    here.write("deck.toml",
               fmt::format(R"toml(
      define = {{layers = '300 - ({0})*x - ({1})*y - ({2})*z', g = '10 + {3}*sin(t)'}}
      mesh = {{elements = [2, 1, 1], degree = 3, grading = [1, 0, 0], sides = ['{4}']}}
      fluid = {{density = 1000, force = ['g*({0})', 'g*({1})', 'g*({2})'], buoyancy = [{5}, {6}, {7}]}}
      initial.scalar = 'layers'
      time = {{dt_max = 0.1, end = 0.3}}
      {8})toml",
                           down[0], down[1], down[2], trial % 2, fmt::join(sides, "', '"), -down[0],
                           -down[1], -down[2], faces));
    EXPECT_LT(here.report_of(bdf() + "deck.toml").result("kinetic_energy"), 1e-20)
        << here.read("deck.toml");
  }
}

// The scalar holds every wave that the mesh can, and nothing damps them. Without the estimate of
// the error, each step is the longest that the default allows.
TEST_F(HeavyBdfProperties, NoAdvectedWaveGrowsAtAnyDegreeOrOrder) {
  here.write("deck.toml", R"toml(
    mesh.elements = [4, 1, 1]
    fluid.kinematic_viscosity = 0
    initial = {velocity = [1, 0, 0], scalar = "sin(2*pi*x) + sin(1e4*x^2)"}
    time = {tolerance = 0, steps = 40})toml");
  for (int degree = 1; degree <= 13; ++degree) {
    for (int order = 1; order <= 3; ++order) {
      (void)here.report_of(
          bdf() + fmt::format("deck.toml --set mesh.degree={} --set time.order={}", degree, order));
      const std::vector<double> energies = here.table("history.csv").at("scalar_energy");
      EXPECT_LE(energies.back(), energies.front()) << degree << ", order " << order;
    }
  }
}

}  // namespace
}  // namespace tercet::testing
