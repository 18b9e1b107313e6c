// Outlets, slip faces and forces in steady flow. The expected values are exact ones.
#include <gmock/gmock.h>

#include <numbers>

#include "tests/apps/vms/commands.h"

namespace tercet::testing {
namespace {

using ::testing::HasSubstr;

const std::string steady_inlet = "type = 'inflow', flow_rate = 1";

TEST(HeavyVmsOutlets, ObeyAnyResistance) {
  constexpr double flow = std::numbers::pi / 4;
  for (const double resistance : {1e3, 1e7}) {
    const FlatJson report = Workspace().report_of(
        vms("pipe") + "--set boundary.outlet.type=resistance --set boundary.outlet.resistance=" +
        std::to_string(resistance));
    EXPECT_NEAR(report.result("faces.outlet.flow_rate") / flow, 1, 1e-8);
    EXPECT_NEAR(report.result("faces.outlet.pressure") / (resistance * flow), 1, 1e-4);
  }
}

TEST(HeavyVmsOutlets, SplitTheFlowByTheirResistances) {
  const Workspace here;
  here.write("tee.toml", R"(
    fluid = {kinematic_viscosity = 0.1, sound_speed = 10}
    time.end = 8
    boundary.inlet = {type = "inflow", flow_rate = 1}
    boundary.left = {type = "resistance", resistance = 1000}
    boundary.right = {type = "resistance", resistance = 3000}
    boundary.wall.type = "wall")");
  const FlatJson report =
      here.report_of(vms() + "tee.toml --set mesh.file=" + shipped_deck("vms/tee.msh"));
  EXPECT_NEAR(report.result("faces.left.flow_rate"), 0.75, 0.002);
  EXPECT_LT(report.result("flow_imbalance"), 1e-6);
}

// The wall's shear is 0.8 on an area of pi/2.
TEST(HeavyVmsOutlets, FeelPoiseuillesForcesBetweenSlipPlanes) {
  const FlatJson report = Workspace().report_of(vms("quarter_pipe"));
  const double pressure = report.result("faces.outlet.pressure");
  EXPECT_NEAR((report.result("faces.inlet.pressure") - pressure) / 6.4, 1, 0.05);
  EXPECT_NEAR(report.result("faces.plane_x.flow_rate"), 0, 1e-14);
  EXPECT_NEAR(report.result("faces.wall.force_z") / (0.4 * std::numbers::pi), 1, 0.05);
  EXPECT_NEAR(report.result("faces.plane_x.force_x") / -(pressure + 3.2), 1, 1e-3);
  for (const std::string key : {".force_x", ".force_z"}) {
    double total = 0;
    for (const char* face : {"inlet", "outlet", "plane_x", "plane_y", "wall"})
      total += report.result("faces." + (face + key));
    EXPECT_NEAR(total, 0, 0.02) << key;
  }
}

TEST(HeavyVmsOutlets, GiveWallShearAtTheOrdersOfTheManual) {
  const Workspace here;
  const FlatJson coarse = here.report_of(vms("quarter_pipe") + "--set mesh.cells=[3,3,8]");
  const FlatJson fine = here.report_of(vms("quarter_pipe"));
  const auto order = [&](const std::string& key) {
    return std::log2((coarse.result(key) - 0.8) / (fine.result(key) - 0.8));
  };
  EXPECT_NEAR(order("faces.wall.wall_shear"), 2, 0.15);
  EXPECT_NEAR(order("faces.wall.wall_shear_by_gradient"), 0.75, 0.1);
}

// By a higher pressure, by a pump at the other end, or beside an inflow.
TEST(VmsOutlets, HoldThePressureOfAnInlet) {
  const Workspace here;
  for (const char* other : {"type = 'outflow'", "type = 'inflow', flow_rate = -1",
                            "type = 'inflow', flow_rate = '-1 - 0.5*sin(t)'"}) {
    here.write("deck.toml", duct_deck("type = 'outflow', pressure = 2", other, "time.end = 10"));
    EXPECT_NEAR(here.report_of(vms() + "deck.toml").result("faces.inlet.pressure"), 2, 0.02)
        << other;
  }
  here.write(
      "deck.toml",
      R"(boundary = {wall.type = "wall", inlet = {type = "inflow", flow_rate = 1}, left.type = "outflow", right = {type = "outflow", pressure = 6}})");
  const FlatJson tee =
      here.report_of(vms() + "deck.toml --set fluid.kinematic_viscosity=0.05 --set mesh.file=" +
                     shipped_deck("vms/tee.msh"));
  EXPECT_LT(tee.result("faces.right.flow_rate"), -0.2);
  EXPECT_NEAR(tee.result("faces.right.pressure"), 6, 0.03);
}

TEST(VmsOutlets, AreRefusedWhereTheyCannotWork) {
  const Workspace here;
  here.write("deck.toml", duct_deck(steady_inlet, "type = 'resistance', resistance = 1", ""));
  const auto expect_refusal = [&](const std::string& options, const char* cause) {
    here.expect_failure(vms() + "deck.toml --check " + options, 2, cause);
  };
  expect_refusal("--set boundary.outlet.resistance=-1", "must not be negative");
  expect_refusal("--set boundary.wall.type=outflow", "touches the outlet 'wall'");
  expect_refusal(
      "--set mesh.cells=[1,3,3] --set boundary.inlet.flow_rate=0 --set fluid.sound_speed=1",
      "has no node off its rim");
  expect_refusal("--set time.cycles=2", "needs time.period or a waveform");
  expect_refusal("--set boundary.inlet.profile=womersley", "time.period or a waveform");
}

TEST(VmsCost, IsGivenByACheckWithTheElementThatSetsIt) {
  const Workspace here;
  const std::string command = vms() + cube(10) + "--set time.end=1 --check ";
  EXPECT_THAT(here.run(command).out, HasSubstr(" steps of "));
  here.expect_no_warning(command);
  const Outcome sliver = here.run(
      command +
      R"(--set 'mesh.map=["x + 0.0995*exp(-1e4*((x-.5)^2+(y-.5)^2+(z-.5)^2))*1.005", "y", "z"]')");
  EXPECT_THAT(sliver.out, HasSubstr("the stable step is set by the element at (0.5"));
  EXPECT_THAT(sliver.err, HasSubstr("cut the time step more than 5-fold"));
  here.expect_failure(command + "--set time.end=0.01", 2, "inside its ramp");
}

}  // namespace
}  // namespace tercet::testing
