// --precision single: its answers, its bits, and what it refuses.
#include <gmock/gmock.h>

#include "common/io/hdf5_file.h"
#include "tests/apps/bdf/duct.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

const std::string in_floats = "--precision single ";

std::string small_vortex() {
  return bdf() + "--set mesh.elements=[2,2,2] --set mesh.degree=3 --set time.steps=3 " + in_floats;
}

// Results are of order 1 or sums that cancel. On a face, the scale is density x speed^2 = 2.
void expect_four_digits(const FlatJson& report, const FlatJson& expected) {
  for (const auto& [key, value] : expected) {
    if (!key.starts_with("/results/") || key.ends_with("iterations")) continue;
    const double number = std::stod(value);
    const double scale = key.starts_with("/results/faces/") ? 2 : 1;
    EXPECT_NEAR(report.number(key), number, 1e-4 * std::max(scale, std::abs(number))) << key;
  }
}

class HeavyBdfInSingle : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(HeavyBdfInSingle);

TEST_P(HeavyBdfInSingle, AgreesWithDoubleOnEveryKindOfFace) {
  const Workspace here;
  const std::string command = duct_from_file(here) + "--set mesh.degree=3 --set time.steps=4 ";
  const FlatJson report = here.report_of(GetParam().command_line(command + in_floats));
  EXPECT_EQ(report.at("/precision"), "single");
  expect_four_digits(report, reference_of(command, here));
  if (!device().shape().many_lanes)
    expect_same_answer(report, reference_of(command + in_floats, here));
}

class HeavyBdfInSingleMpi : public MpiTest {};

TEST_F(HeavyBdfInSingleMpi, GivesTheSameBitsOnAnyRankCount) {
  expect_same_on({3}, duct_from_file(here) + in_floats);
  expect_same_on({3}, small_vortex() + "--set mesh.deformation=0.03");
}

TEST(HeavyBdfDecksInSingle, PassTheirReferences) {
  for (const char* deck : {"tgv_deformed", "tgv_walls", "walsh", "ethier", "kelvin", "forced",
                           "kovasznay", "poiseuille", "pipe", "cylinder", "heated", "cavity"})
    EXPECT_EQ(Workspace().report_of(bdf(deck) + in_floats).at("/verdict"), "passed") << deck;
}

TEST(BdfInSingle, RestartsToTheBitAndInEitherPrecision) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const Workspace here;
  const std::string command = duct_from_file(here),
                    first = "--set time.steps=5 --checkpoint-every 0";
  const FlatJson in_double = here.report_of(command),
                 in_single = here.report_of(command + in_floats);
  (void)here.report_of(command + in_floats + first);
  expect_same_answer(here.report_of(command + in_floats + "--restart checkpoint.h5"), in_single);
  (void)here.report_of(command + first);
  expect_four_digits(here.report_of(command + in_floats + "--restart checkpoint.h5"), in_double);
}

// A bias of one rounding in each step would add up to 1e-4.
TEST(BdfInSingle, KeepsAUniformFlowAndScalar) {
  const FlatJson report =
      Workspace().report_of(small_vortex() +
                            "--set 'exact.velocity=[0.3,0.7,0.1]' --set exact.scalar=1.7 --set "
                            "time.steps=1000 --set time.dt=0.01 --set filter.type=explicit");
  EXPECT_LT(report.result("scalar_error"), 2e-6);
  EXPECT_LT(report.result("velocity_error"), 2e-6);
}

// Between walls, at rest but for what `options` give.
std::string small_box(const std::string& options) {
  return bdf() +
         "--set case=custom --set mesh.elements=[2,2,1] --set mesh.degree=3 --set "
         R"('mesh.sides=["w","w","w","w","periodic","periodic"]' --set boundary.w.type=wall )" +
         in_floats + options;
}

TEST(BdfInSingle, LetsFieldsDecayPastTheLeastFloat) {
  const FlatJson report = Workspace().report_of(small_box(
      R"x(--set 'initial.velocity=["sin(pi*x)^2*sin(2*pi*y)","-sin(2*pi*x)*sin(pi*y)^2",0]' )x"
      "--set 'initial.scalar=sin(pi*x)*sin(pi*y)' --set boundary.w.scalar=0 "
      "--set fluid.kinematic_viscosity=1 --set time.end=30"));
  EXPECT_LT(report.result("kinetic_energy"), 1e-20);
  EXPECT_LT(report.result("scalar_energy"), 1e-30);
}

// The exact velocity is 0, and the pressure cos(t) (x - 1/2).
TEST(BdfInSingle, SolvesForAPressureThatHasNoGivenValue) {
  const FlatJson report = Workspace().report_of(small_box(
      R"x(--set 'fluid.force=["cos(t)",0,0]' --set time.end=5 --set time.dt=0.01 )x"
      "--set 'exact.pressure=cos(t)*(x-0.5)' --set exact.velocity=[0,0,0] --allow pressure-range"));
  EXPECT_LT(report.result("pressure_error"), 1e-5);
}

TEST(BdfInSingle, GivesTheSameFlowInMicrometres) {
  const auto energy = [](double length, double speed) {
    return Workspace()
               .report_of(small_box(fmt::format(
                   R"x(--set mesh.upper=[{0},{0},{0}] --set 'initial.velocity=["{1}*sin(pi*x/{0})^2*sin(2*pi*y/{0})",0,0]' )x"
                   "--set fluid.kinematic_viscosity={2} --set time.dt={3} --set time.steps=5",
                   length, speed, 0.01 * length * speed, 0.01 * length / speed)))
               .result("kinetic_energy") /
           (speed * speed);
  };
  EXPECT_NEAR(energy(1e-4, 1e-5) / energy(1, 1), 1, 1e-5);
}

TEST(BdfInSingle, RefusesATolerancePastItsRounding) {
  const Workspace here;
  for (const std::string field : {"pressure", "velocity", "scalar"}) {
    const std::string command = small_vortex() + "--set solver." + field + "_tolerance=1e-10 ";
    here.expect_failure(command, 2, "solver." + field + "_tolerance = 1e-10 is far below");
    here.expect_no_warning(command + "--set solver.tolerances_in_single=false");
  }
}

TEST(BdfInSingle, FailsWhereFloatsCannotHoldTheFlow) {
  const Workspace here;
  const std::string vortex = small_vortex() + "--set case=tgv ";
  here.expect_failure(vortex + "--set 'initial.scalar=300+1e-6*sin(x)'", 1, "[scalar-range]");
  here.expect_no_warning(vortex + "--set 'initial.scalar=300+sin(x)'");
  here.expect_failure(vortex + "--set 'initial.scalar=1e-20*sin(x)'", 1, "[float-range]");
  here.expect_failure(
      vortex + "--set 'initial.scalar=300+sin(x)' --set time.dt=1e-7 --set time.steps=700", 1,
      "[slow-change]");
  const std::string duct = duct_from_file(here) + in_floats;
  here.expect_failure(duct + "--set boundary.O.pressure=1e5", 1, "[pressure-range]");
  here.expect_failure(duct + "--set 'fluid.force=[0,-1e6,0]' --set boundary.O.pressure=0", 1,
                      "[pressure-range]");
}

// An internal wave of a thousandth of its stratification, and one thirty times as high.
TEST(BdfInSingle, FailsWhereTheScalarsRoundingDrivesTheFlow) {
  const Workspace here;
  here.write("wave.toml", R"toml(
    mesh = {elements = [2, 2, 1], upper = [1, 1, 0.5], degree = 3, sides = ["s", "s", "s", "s", "periodic", "periodic"]}
    fluid = {kinematic_viscosity = 1e-4, buoyancy = [0, 1, 0]}
    initial.scalar = "y + height*cos(pi*x)*sin(pi*y)"
    time = {dt = 0.05, steps = 1000}
    boundary.s.type = "symmetry")toml");
  const std::string command = bdf() + "wave.toml " + in_floats;
  here.expect_failure(command + "--set define.height=1e-3", 1, "[scalar-range]");
  here.expect_no_warning(command + "--set define.height=0.03");
}

}  // namespace
}  // namespace tercet::testing
