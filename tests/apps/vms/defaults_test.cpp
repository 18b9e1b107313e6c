// What must hold for any flow on default settings. The random choices are seeded.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "common/base/point.h"
#include "common/io/hdf5_file.h"
#include "tests/apps/vms/commands.h"

namespace tercet::testing {
namespace {

// A quarter of a pipe of diameter 1 and length 2, with a mean speed of 1, in any units and frame.
struct Pipe {
  double reynolds = 20;
  double metre = 1, second = 1, density = 1;
  std::array<Point, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  bool is_mirrored = false;
  Point origin{}, gravity{};
  double outlet_pressure = 0;
  int cells = 2;

  [[nodiscard]] double speed() const { return metre / second; }
  [[nodiscard]] double flow_rate() const { return std::numbers::pi / 16 * speed() * metre * metre; }
  [[nodiscard]] double pressure() const { return density * speed() * speed(); }

  [[nodiscard]] std::string deck(const std::string& inlet) const {
    // To swap x and y mirrors the pipe, and to swap them in the box too keeps its volumes positive.
    const std::array<const char*, 3> place{is_mirrored ? "y*sqrt(1-x^2/2)/2" : "x*sqrt(1-y^2/2)/2",
                                           is_mirrored ? "-x*sqrt(1-y^2/2)/2" : "y*sqrt(1-x^2/2)/2",
                                           "2*z"};
    std::string map;
    for (std::size_t d = 0; d < 3; ++d) {
      map += fmt::format("'{}", origin[d]);
      for (std::size_t k = 0; k < 3; ++k)
        map += fmt::format(" + ({})*({})", metre * axes[k][d], place[k]);
      map += "', ";
    }
    return fmt::format(R"(
      mesh = {{elements = [{0}, {0}, 3], map = [{1}], sides = ["x", "wall", "y", "wall", "inlet", "outlet"]}}
      fluid = {{density = {2}, kinematic_viscosity = {3}, force = [{4}, {5}, {6}]}}
      [boundary]
      x.type = "symmetry"
      y.type = "symmetry"
      wall.type = "wall"
      outlet = {{type = "outflow", pressure = {7}}}
      inlet = {{{8}}})",
                       cells, map, density, speed() * metre / reynolds, gravity[0], gravity[1],
                       gravity[2], outlet_pressure, inlet);
  }

  // The pressure drop without gravity's part, the wall's shear and the outflow, in units of the
  // pipe.
  [[nodiscard]] std::array<double, 3> answer(const Workspace& here, const std::string& inlet,
                                             const std::string& options = "") const {
    here.write("deck.toml", deck(inlet));
    const FlatJson report = here.report_of(vms() + "deck.toml " + options);
    const double drop =
        report.result("faces.inlet.pressure") - report.result("faces.outlet.pressure");
    return {(drop + density * dot(gravity, axes[2]) * 2 * metre) / pressure(),
            report.result("faces.wall.wall_shear_by_reaction") / pressure(),
            report.result("faces.outlet.flow_rate") / flow_rate()};
  }

  [[nodiscard]] std::string inflow(const std::string& shape = "1") const {
    return fmt::format("type = 'inflow', flow_rate = '{}*({})'", flow_rate(), shape);
  }
};

class VmsDefaults : public ::testing::Test {
 protected:
  double uniform(double least, double most) {
    return std::uniform_real_distribution(least, most)(random_);
  }
  Point any_vector() { return {uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)}; }

  // The pipe has the answer of the plain one: until steady, and in a pulse whose period is not
  // given.
  void expect_the_same_flow(const Pipe& pipe, double tolerance) {
    const auto pulse = [&](const Pipe& in) {
      return in.answer(here, in.inflow(fmt::format("1 + sin(t/{})^3", in.second)),
                       fmt::format("--set time.end={}", 3 * in.second));
    };
    const auto near = [&](const auto& expected) {
      return ::testing::Pointwise(::testing::DoubleNear(tolerance), expected);
    };
    EXPECT_THAT(pipe.answer(here, pipe.inflow()), near(Pipe().answer(here, Pipe().inflow())));
    EXPECT_THAT(pulse(pipe), near(pulse(Pipe())));
  }

  const Workspace here;

 private:
  std::mt19937 random_{24};  // NOLINT(cert-msc32-c, cert-msc51-cpp): a fixed seed
};

TEST_F(VmsDefaults, HoldInOtherUnits) {
  for (int trial = 0; trial < 3; ++trial) {
    const auto factor = [&] { return std::pow(10, uniform(-6, 6)); };
    expect_the_same_flow({.metre = factor(), .second = factor(), .density = factor()}, 1e-8);
  }
}

// L is the diagonal of a box along the axes, so the sound speed follows the frame a little.
TEST_F(VmsDefaults, HoldWhenTurnedMovedOrMirrored) {
  for (const bool is_mirrored : {false, true}) {
    const auto unit = [](Point vector) { return 1 / norm(vector) * vector; };
    const Point along = unit(any_vector()), across = unit(cross(along, any_vector()));
    expect_the_same_flow({.axes = {across, cross(along, across), along},
                          .is_mirrored = is_mirrored,
                          .origin = 100 * any_vector()},
                         2e-3);
  }
}

TEST_F(VmsDefaults, HoldWithGravityAndPressureAdded) {
  expect_the_same_flow({.gravity = 1e4 * any_vector(), .outlet_pressure = uniform(1e5, 1e6)}, 1e-7);
}

// A plug on a face of slip walls is the same whichever key gives it. Its pressure is rho L dU/dt.
TEST_F(VmsDefaults, HoldWhicheverKeyGivesAPulse) {
  const auto speed = [](double time) {
    return 1 + 4 * std::pow(std::sin(std::numbers::pi * time), 16);
  };
  const std::string formula = "(1 + 4*sin(pi*t)^16)";
  std::string rows = "time,flow,pressure\n";
  for (int k = 0; k <= 400; ++k) rows += fmt::format("{},{},80\n", k / 200.0, speed(k / 400.0));
  here.write("q.csv", rows);
  for (const std::string& inlet :
       {"type = 'inflow', flow_rate = '" + formula + "'",
        "type = 'velocity', velocity = [0, 0, '" + formula + "']",
        std::string("type = 'inflow', waveform = 'q.csv', waveform_period = 1")}) {
    here.write("deck.toml",
               "mesh = {elements = [1, 1, 8], upper = [1, 1, 8], sides = ['x', 'x', 'y', 'y', "
               "'inlet', 'outlet']}\n"
               "time.end = 1.8\nboundary = {x.type = 'slip', y.type = 'slip', outlet.type = "
               "'outflow', inlet = {" +
                   inlet + "}}");
    (void)here.report_of(vms() + "deck.toml");
    auto history = here.table("history.csv");
    double worst = 0, peak = 0;
    for (std::size_t row = 0; const double time : history["time"]) {
      const double exact = 8 * (speed(time + 1e-6) - speed(time - 1e-6)) / 2e-6,
                   found = history["faces.inlet.pressure"][row++];
      peak = std::max(peak, exact);
      if (time > 0.8) worst = std::max(worst, std::abs(found - exact));
    }
    EXPECT_LT(worst / peak, 0.02) << inlet;
  }
}

// Poiseuille's drop is 64/Re, and the shear 8/Re. This mesh is 2.6% above them.
TEST_F(VmsDefaults, FollowPoiseuilleAtAnyReynoldsNumber) {
  for (const double reynolds : {0.05, 3.0, 100.0, 800.0}) {
    const Pipe pipe{.reynolds = reynolds, .cells = 4};
    const auto [drop, shear, outflow] = pipe.answer(here, pipe.inflow());
    EXPECT_NEAR(drop * reynolds / 64, 1, 0.04) << reynolds;
    EXPECT_NEAR(shear * reynolds / 8, 1, 0.04) << reynolds;
    EXPECT_NEAR(outflow, 1, 1e-3) << reynolds;
  }
}

TEST_F(VmsDefaults, FollowPoiseuilleUnderAPressureOrAForce) {
  for (const double reynolds : {0.05, 30.0}) {
    const Pipe level{.reynolds = reynolds, .cells = 4},
        upright{.reynolds = reynolds, .gravity = {0, 0, 32 / reynolds}, .cells = 4};
    const double outflow =
        level.answer(here, fmt::format("type = 'outflow', pressure = {}", 64 / reynolds))[2];
    EXPECT_NEAR(outflow, 1, 0.04);
    EXPECT_NEAR(upright.answer(here, "type = 'outflow'")[2], outflow, 1e-6);
  }
}

// Plane Poiseuille flow has a shear of 6 mu U/H.
TEST_F(VmsDefaults, GiveASlabItsShear) {
  here.write("deck.toml", R"(
    mesh = {elements = [1, 8, 4], upper = [0.25, 0.5, 1], sides = ["x", "x", "y", "wall", "inlet", "outlet"]}
    fluid.kinematic_viscosity = 0.2
    boundary = {x.type = "slip", y.type = "slip", wall.type = "wall", outlet.type = "outflow", inlet = {type = "inflow", flow_rate = 0.125}})");
  EXPECT_NEAR(here.report_of(vms() + "deck.toml").result("faces.wall.wall_shear"), 1.2, 0.02);
}

// Taylor-Couette flow between the radii 1 and 2, in a sector whose ends are given. The outer shear
// is 2 nu/3.
TEST_F(VmsDefaults, SettleInAClosedSlab) {
  here.write("deck.toml", R"deck(
    define.turn = "(4/(x^2 + y^2) - 1)/3"
    mesh = {elements = [8, 8, 1], map = ["(1 + x)*cos(y)", "(1 + x)*sin(y)", "0.2*z"], sides = ["given", "wall", "given", "given", "back", "front"]}
    fluid.kinematic_viscosity = 0.05
    boundary = {back.type = "slip", front.type = "slip", wall.type = "wall", given = {type = "velocity", velocity = ["-y*turn", "x*turn", 0]}})deck");
  const FlatJson report = here.report_of(vms() + "deck.toml");
  EXPECT_NEAR(report.result("faces.front.pressure"), report.result("faces.back.pressure"), 0.01);
  EXPECT_NEAR(report.result("faces.wall.wall_shear") / (0.1 / 3), 1, 0.05);
}

// Stokes's second problem: under a plate that moves as cos(t), u = exp(-y/d) cos(t - y/d) with d =
// sqrt(2 nu).
TEST_F(VmsDefaults, LetASlowFlowInAndOutByOpenEnds) {
  here.write("deck.toml", R"deck(
    mesh = {elements = [2, 24, 1], upper = [1, 6, 0.25], sides = ["left", "right", "plate", "wall", "z", "z"]}
    fluid.kinematic_viscosity = 0.5
    time.period = "2*pi"
    probe.at = {from = [0.5, 1.5, 0.1], to = [0.5, 1.5, 0.1], points = 1}
    boundary = {z.type = "slip", left.type = "outflow", right.type = "outflow", wall.type = "wall", plate = {type = "velocity", velocity = ["4*cos(t)", 0, 0]}})deck");
  (void)here.report_of(vms() + "deck.toml");
  EXPECT_NEAR(here.table("probe_at.csv")["u_x"].at(0) / 4, std::exp(-1.5) * std::cos(1.5), 0.004);
}

TEST_F(VmsDefaults, KeepAShakenBoxRigid) {
  here.write("deck.toml", R"deck(
    mesh = {elements = [2, 2, 2], sides = ["low", "high", "wall", "wall", "wall", "wall"]}
    fluid.force = ["100*cos(20*t)", 0, 0]
    boundary = {low.type = "wall", high.type = "wall", wall.type = "wall"})deck");
  here.expect_failure(vms() + "deck.toml", 2, "give time.end");
  const FlatJson report = here.report_of(vms() + "deck.toml --set time.end=1");
  EXPECT_NEAR(report.result("faces.high.pressure"), 50 * std::cos(20), 1e-9);
  EXPECT_NEAR(report.result("faces.high.force_x"), 50 * std::cos(20), 1e-9);
  EXPECT_EQ(report.result("kinetic_energy"), 0);
}

// Without friction, a pressure speeds the fluid up for ever.
TEST_F(VmsDefaults, FailAFlowThatIsNeverSteady) {
  here.write("deck.toml", duct_deck("type = 'outflow', pressure = 1e-3", "type = 'outflow'",
                                    "fluid.reference_speed = 1"));
  here.expect_failure(vms() +
                          "deck.toml --set boundary.wall.type=slip --set mesh.elements=[1,1,2] "
                          "--set fluid.kinematic_viscosity=0",
                      1, "[not-steady]");
}

// The length that the deck gives is a third of the true one, so the first sound speed is too low.
TEST_F(VmsDefaults, RaiseTheSoundSpeedAndKeepItOverARestart) {
  here.write("deck.toml", R"deck(
    mesh = {elements = [1, 1, 8], upper = [1, 1, 9], sides = ["x", "x", "y", "y", "inlet", "outlet"]}
    fluid.reference_length = 3
    time = {period = 1, cycles = 3}
    boundary = {x.type = "slip", y.type = "slip", outlet.type = "outflow", inlet = {type = "inflow", flow_rate = "sin(2*pi*t)"}})deck");
  here.expect_failure(vms() + "deck.toml --set time.cycles=1", 1, "[flow-imbalance]");
  const FlatJson unbroken = here.report_of(vms() + "deck.toml");
  EXPECT_EQ(unbroken.at("/findings/0/code"), "raised-sound");
  if (!hdf5_is_built_in()) return;
  (void)here.report_of(vms() + fmt::format("deck.toml --checkpoint-every 0 --set time.steps={}",
                                           unbroken.number("/steps") - 99));
  expect_same_answer(here.report_of(vms() + "deck.toml --restart checkpoint.h5"), unbroken);
}

TEST_F(VmsDefaults, StopAtTheSameSteadyStepAfterARestart) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  here.write("deck.toml", Pipe().deck(Pipe().inflow()));
  const FlatJson unbroken = here.report_of(vms() + "deck.toml");
  (void)here.report_of(vms() + fmt::format("deck.toml --checkpoint-every 0 --set time.steps={}",
                                           std::floor(unbroken.number("/steps") / 3)));
  expect_same_answer(here.report_of(vms() + "deck.toml --restart checkpoint.h5"), unbroken);
}

}  // namespace
}  // namespace tercet::testing
