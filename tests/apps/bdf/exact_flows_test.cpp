// Flows that start from rest, with adaptive steps and default tolerances, against exact values.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/apps/bdf/commands.h"
#include "tests/support/re2_writer.h"

namespace tercet::testing {
namespace {

class BdfFromRest : public ::testing::Test {
 protected:
  // Unless a test says otherwise, its steady state is a polynomial that the mesh holds exactly, and
  // it runs until the transient is well below this tolerance.
  void expect_results(const std::string& deck, const std::map<std::string, double>& expected,
                      double tolerance = 1e-8) const {
    here.write("deck.toml", deck);
    here.expect_no_warning(bdf() + "deck.toml --json report.json");
    const FlatJson report(here.read("report.json"));
    for (const auto& [name, value] : expected)
      EXPECT_NEAR(report.result(name), value, tolerance) << name;
  }

  // The faces in, out and walls bound 2 x 1 x 0.5, where u = 4 y (1 - y).
  void expect_pressure_driven_channel(const std::string& mesh) const {
    expect_results(mesh + R"toml(
      fluid = {density = 2, kinematic_viscosity = 1}
      boundary.in = {type = "outflow", pressure = 33}
      boundary.out = {type = "outflow", pressure = 1}
      boundary.W.type = "wall"
      probe.centre = {at = [0.5, 0.5, 0.2], against = [1.5, 0.1, 0.3]}
      time.end = 4)toml",
                   {{"volume", 1},
                    {"kinetic_energy", 4.0 / 15},
                    {"faces.in.flow_rate", -1.0 / 3},
                    {"faces.out.flow_rate", 1.0 / 3},
                    {"faces.in.pressure", 33},
                    {"faces.W.area", 2},
                    {"faces.W.force_x", 16},
                    {"probes.centre.u", 1},
                    {"probes.centre.p", 25},
                    {"probes.centre.p_difference", 16}});
  }

  // Two faces W, of area 1 each, lie 1 apart in y. The force is 12 nu U, with U = 2.
  void expect_channel_at_mean_velocity(const std::string& mesh) const {
    expect_results(mesh + R"toml(
      fluid = {density = 3, kinematic_viscosity = 0.5, mean_velocity = [1.2, 0, 1.6]}
      boundary.W.type = "wall"
      probe.centre.at = [0.3, 0.5, 0.2]
      time.end = 2)toml",
                   {{"driving_force", 12},
                    {"faces.W.force_x", 3 * 12 * 0.6},
                    {"faces.W.force_z", 3 * 12 * 0.8},
                    {"probes.centre.u", 1.5 * 1.2},
                    {"probes.centre.w", 1.5 * 1.6}});
  }

  Workspace here;
};

class HeavyBdfFromRest : public BdfFromRest {};

TEST_F(BdfFromRest, PressureDrivesAChannelBetweenTwoOutflows) {
  expect_pressure_driven_channel(R"toml(
    mesh.elements = [2, 2, 1]
    mesh.degree = 4
    mesh.lower = [0, 0, 0]
    mesh.upper = [2, 1, 0.5]
    mesh.sides = ["in", "out", "W", "W", "periodic", "periodic"])toml");
}

TEST_F(BdfFromRest, ATwoDimensionalFileIsOneLayerDeep) {
  Re2Mesh mesh = re2_box({2, 2, 1}, {2, 1, 1}, {"in", "out", "W", "W", "", ""});
  mesh.dimension = 2;
  here.write("plane.re2", re2_bytes(turned_and_shuffled(mesh, 1)));
  expect_pressure_driven_channel("mesh = {file = 'plane.re2', depth = 0.5, degree = 4}");
}

TEST_F(BdfFromRest, AMeanVelocityFindsItsDrivingForce) {
  expect_channel_at_mean_velocity(R"toml(
    mesh.elements = [1, 2, 1]
    mesh.degree = 3
    mesh.lower = [0, 0, 0]
    mesh.upper = [1, 1, 1]
    mesh.sides = ["periodic", "periodic", "W", "W", "periodic", "periodic"])toml");
}

TEST_F(BdfFromRest, PartnersAreJoinedAsPeriodicFaces) {
  const std::string partners = R"toml(
    boundary.a = {type = "periodic", partner = "b"}
    boundary.c = {type = "periodic", partner = "d"}
    boundary.d = {type = "periodic", partner = "c"}
    mesh.degree = 3
    )toml";
  expect_channel_at_mean_velocity(partners + R"toml(
    mesh.elements = [2, 2, 1]
    mesh.lower = [0, 0, 0]
    mesh.upper = [1, 1, 1]
    mesh.sides = ["a", "b", "W", "W", "c", "d"])toml");
  const Re2Mesh mesh = re2_box({2, 2, 1}, {1, 1, 1}, {"a", "b", "W", "W", "c", "d"});
  here.write("cube.re2", re2_bytes(turned_and_shuffled(mesh, 1)));
  expect_channel_at_mean_velocity(partners + "mesh.file = 'cube.re2'");
}

// With lambda = 6, s = y/2. The pressure balances the buoyancy: p = rho b y^2/4.
TEST_F(BdfFromRest, AHeatedLidLeavesTheFluidStratified) {
  expect_results(R"toml(
    mesh.elements = [2, 2, 1]
    mesh.degree = 4
    mesh.lower = [0, 0, 0]
    mesh.upper = [2, 1, 1]
    mesh.sides = ["sides", "sides", "floor", "lid", "ends", "ends"]
    fluid = {density = 2, kinematic_viscosity = 1, buoyancy = [0, 5, 0]}
    scalar = {density = 3, diffusivity = 2}
    boundary.floor = {type = "wall", scalar = 0}
    boundary.lid = {type = "wall", scalar_flux = 3}
    boundary.sides.type = "wall"
    boundary.ends.type = "symmetry"
    probe.high = {at = [0.7, 0.8, 0.5], against = [1.2, 0, 0.5]}
    time.end = 8)toml",
                 {{"kinetic_energy", 0},
                  {"faces.lid.scalar", 0.5},
                  {"faces.lid.scalar_inflow", 6},
                  {"faces.floor.scalar_inflow", -6},
                  {"faces.sides.scalar_inflow", 0},
                  {"probes.high.s", 0.4},
                  {"probes.high.p_difference", 1.6}});
}

// u = 1 - cos(2 pi t). The first step has first order, which leaves u too large by 2 pi^2 dt^2 or
// so, 5e-4.
TEST_F(BdfFromRest, AnOscillationAveragesOverWholePeriods) {
  expect_results(
      R"toml(
    mesh = {elements = [1, 1, 1], degree = 2}
    fluid.force = ["2*pi*sin(2*pi*t)", 0, 0]
    probe.any.at = [0.1, 0.2, 0.3]
    average = {from = 0.25, profile = "z"}
    time = {dt_max = 0.005, end = 2.25})toml",
      {{"average.duration", 2}, {"average.probes.any.u", 1}, {"average.kinetic_energy", 0.75}},
      1e-3);
  EXPECT_THAT(here.table("profile.csv").at("uu"),
              ::testing::Each(::testing::DoubleNear(0.5, 1e-3)));
}

// The force keeps up u = sin x cos y, v = -cos x sin y and w = sin x sin y, on top of the uniform
// w = 1 that it gives at the start. The pressure is (cos 2x + cos 2y)/4.
TEST_F(HeavyBdfFromRest, PlaneAveragesAreThoseOfAForcedVortex) {
  expect_results(R"toml(
    mesh.elements = [4, 4, 1]
    mesh.lower = [0, 0, 0]
    mesh.upper = [6.283185307179586, 6.283185307179586, 6]
    mesh.degree = 8
    fluid.kinematic_viscosity = 2
    fluid.force = ["2*nu*sin(x)*cos(y)", "-2*nu*cos(x)*sin(y)", "2*nu*sin(x)*sin(y)"]
    initial.velocity = [0, 0, 1]
    average = {from = 5, profile = "y"}
    time.end = 6)toml",
                 {{"average.kinetic_energy", 0.875}}, 1e-6);
  const auto profile = here.table("profile.csv");
  ASSERT_EQ(profile.at("y").size(), 32);
  for (std::size_t row = 0; const double y : profile.at("y")) {
    const double sine = std::sin(y), cosine = std::cos(y);
    const std::map<std::string, double> exact{{"u", 0},
                                              {"v", 0},
                                              {"w", 1},
                                              {"uu", cosine * cosine / 2},
                                              {"vv", sine * sine / 2},
                                              {"ww", sine * sine / 2},
                                              {"uv", 0},
                                              {"uw", sine * cosine / 2},
                                              {"vw", 0},
                                              {"p", std::cos(2 * y) / 4}};
    for (const auto& [name, value] : exact)  // to the accuracy of the degree
      EXPECT_NEAR(profile.at(name)[row], value, 1e-6) << name << " at " << y;
    ++row;
  }
}

}  // namespace
}  // namespace tercet::testing
