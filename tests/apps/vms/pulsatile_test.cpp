// Pulsatile flow, against Womersley's solution and exact 0D networks.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include "common/io/hdf5_file.h"
#include "tests/apps/vms/commands.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

using Complex = std::complex<double>;

// Of mean + swing sin(2 pi t/period), in SimVascular's sign.
std::string sine_waveform(double mean, double swing, double period) {
  std::string rows;
  for (int k = 0; k <= 200; ++k)
    rows += fmt::format("{} {}\n", period * k / 200,
                        -mean - swing * std::sin(2 * std::numbers::pi * k / 200));
  return rows;
}

// It has all that a pulsatile deck can have, and a cycle of 40 steps. The low frequency that it
// claims keeps its wall shear in the output.
std::string short_beats() {
  return vms("quarter_pipe") +
         "--set mesh.cells=[4,3,7] --set time.period=0.008 --set time.dt=2e-4 --set time.cycles=3 "
         "--set time.ramp=0.002 --set fluid.angular_frequency=1 "
         "--set boundary.inlet.profile=womersley --set "
         "'boundary.inlet.flow_rate=0.01*(1+sin(250*pi*t))' --quiet --allow flow-imbalance ";
}
std::string short_tee() {
  return vms("tee") +
         "--set time.period=0.008 --set fluid.sound_speed=20 --set time.ramp=0.002 --set "
         "time.cycles=3 --set time.cycle_tolerance=0 --allow flow-imbalance,other-period --set "
         "fluid.angular_frequency=1 ";
}

// The resistances and capacitance of SimVascular's pipe. Pc starts at its periodic value.
TEST(HeavyVmsPulse, FollowsAWindkesselFromTheSecondCycle) {
  const Workspace here;
  here.write("deck.toml",
             duct_deck("type = 'inflow', waveform = 'q.flow'",
                       "type = 'rcr', proximal_resistance = 121, capacitance = 1.5e-3, "
                       "distal_resistance = 1212, distal_pressure = 500",
                       "time.cycles = 2\nfluid = {density = 1.06, dynamic_viscosity = 0.04}"));
  here.write("q.flow", sine_waveform(2, 3, 1));
  const FlatJson report = here.report_of(vms() + "deck.toml");
  const double mean = 500 + 2 * 1333,
               swing =
                   3 * std::abs(121.0 + 1212.0 / Complex(1, 2 * std::numbers::pi * 1212 * 1.5e-3));
  EXPECT_NEAR(report.result("faces.outlet.mean_flow_rate"), 2, 2e-3);
  EXPECT_NEAR(report.result("faces.outlet.mean_pressure") / mean, 1, 1e-3);
  EXPECT_NEAR(report.result("faces.outlet.min_pressure") / (mean - swing), 1, 1e-3);
  EXPECT_NEAR(report.result("faces.outlet.max_pressure") / (mean + swing), 1, 1e-3);
}

TEST(HeavyVmsPulse, StopsOnceTwoWindkesselsArePeriodic) {
  const FlatJson report = Workspace().report_of(vms("tee"));
  EXPECT_EQ(report.at("/verdict"), "passed");
  EXPECT_EQ(report.result("cycles"), 3);
  EXPECT_NEAR(report.result("faces.left.mean_flow_rate"), 0.75, 0.002);
}

// TAWSS and OSI are from Womersley's solution.
TEST(HeavyVmsPulse, HasWomersleysShearOnACoarsePipe) {
  const Workspace here;
  here.write("deck.toml", R"deck(
    fluid.kinematic_viscosity = 0.1
    time = {period = "2*pi/3.6", cycles = 2}
    boundary.inlet = {type = "inflow", profile = "womersley", flow_rate = "pi/4*(0.5 + cos(3.6*t))"}
    boundary.outlet = {type = "outflow", backflow = false}
    boundary.wall.type = "wall")deck");
  const FlatJson report = here.report_of(
      vms() + "deck.toml --set mesh.file=" + shipped_deck("vms/pipe_v41_binary.msh"));
  EXPECT_NEAR(report.result("faces.wall.tawss") / 0.6292, 1, 0.1);
  EXPECT_NEAR(report.result("faces.wall.osi"), 0.1821, 0.015);
  EXPECT_EQ(here.table("wall_shear.csv").count("rrt"), 1);
}

// Womersley's pressure gradient is 0.16 + Re[(0.696246 + 4.553512 i) exp(4 i t)].
TEST(LongVmsPulse, HasWomersleysShearAndPressureWithABoundaryLayer) {
  const Workspace here;
  const FlatJson report = here.report_of("OMP_NUM_THREADS=2 " + vms("pipe_layers"));
  EXPECT_EQ(report.at("/verdict"), "passed");
  EXPECT_NEAR(report.result("faces.wall.tawss") / 0.143858, 1, 0.05);
  auto history = here.table("history.csv");
  for (std::size_t row = 0; const double time : history["time"]) {
    const double exact = 0.16 + (Complex(0.696246, 4.553512) * std::polar(1.0, 4 * time)).real();
    const double pressure = history["faces.inlet.pressure"][row++];
    if (time > std::numbers::pi / 2) {
      ASSERT_NEAR(pressure, exact, 0.03 * 4.77) << time;
    }
  }
}

// Between slip walls the fluid moves as one, so the inlet's pressure is rho L dQ/dt over the area.
TEST(HeavyVmsPulse, DoesNotRingThoughItStartsFromAFlow) {
  const Workspace here;
  here.write("q.flow", sine_waveform(3, 2, 1));
  for (const char* inflow : {"waveform = 'q.flow'", "flow_rate = '3 + 2*sin(2*pi*t)'"}) {
    here.write("deck.toml", duct_deck(std::string("type = 'inflow', ") + inflow, "type = 'outflow'",
                                      "time.end = 2"));
    EXPECT_LT(
        here.report_of(vms() + "deck.toml --set boundary.wall.type=slip --set mesh.cells=[6,6,10]")
            .result("flow_imbalance"),
        0.03);
    auto history = here.table("history.csv");
    double worst = 0;
    for (std::size_t row = 0; const double time : history["time"]) {
      const double error = history["faces.inlet.pressure"][row++] / (8 * std::numbers::pi) -
                           std::cos(2 * std::numbers::pi * time);
      if (time > 0.5) worst = std::max(worst, std::abs(error));
    }
    EXPECT_LT(worst, 0.01) << inflow;
  }
}

TEST(VmsPulse, ConvergesAtFirstOrderInTime) {
  const Workspace here;
  here.write(
      "deck.toml",
      duct_deck(
          "type = 'inflow', flow_rate = '1 + sin(2*pi*t)'",
          "type = 'rcr', proximal_resistance = 10, capacitance = 1e-3, distal_resistance = 100",
          "time = {period = 1, end = 0.5, ramp = 0.25}\nfluid.sound_speed = 30"));
  const auto pressure = [&](const char* dt) {
    return here.report_of(vms() + "deck.toml --set time.dt=" + dt).result("faces.inlet.pressure");
  };
  const double middle = pressure("1e-3");
  EXPECT_NEAR(std::log2((pressure("2e-3") - middle) / (middle - pressure("5e-4"))), 1, 0.15);
}

// Its mean pressure is 1100, and it takes three beats to forget a wrong start.
class VmsWindkessel : public ::testing::Test {
 protected:
  VmsWindkessel() {
    here.write(
        "deck.toml",
        duct_deck(
            "type = 'inflow', flow_rate = '1 + sin(2*pi*t)'",
            "type = 'rcr', proximal_resistance = 100, capacitance = 3e-3, distal_resistance = 1000",
            "fluid.sound_speed = 50"));
  }

  const Workspace here;
  const std::string command = vms() + "deck.toml ";
  const std::string by_cycles =
      command + "--set time.period=1 --set time.cycles=5 --set time.cycle_tolerance=0.05 ";
};

TEST_F(VmsWindkessel, StartsPeriodicThoughNoPeriodIsGiven) {
  const double exact = 1100 + (1000.0 / Complex(1, 6 * std::numbers::pi)).imag();
  EXPECT_NEAR(here.report_of(command + "--set time.end=2 --allow flow-imbalance")
                  .result("faces.outlet.pressure"),
              exact, 3);
}

TEST_F(VmsWindkessel, DoesNotSettleInItsRamp) {
  EXPECT_NEAR(here.report_of(by_cycles + "--set boundary.wall.type=slip --set time.ramp=2.5")
                  .result("faces.outlet.mean_flow_rate"),
              1, 1e-3);
}

TEST_F(VmsWindkessel, IsSaidToBeUnsettled) {
  here.expect_warning(command +
                          "--set boundary.inlet.flow_rate=1 --set time.end=1 --set "
                          "boundary.outlet.initial_pressure=0",
                      "heads for 1000");
}

TEST_F(VmsWindkessel, FollowsADeckThatARestartChanges) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  EXPECT_LT(
      here.report_of(by_cycles + "--allow flow-imbalance --checkpoint-every 0").result("cycles"),
      5);
  here.expect_failure(by_cycles +
                          "--allow flow-imbalance --restart checkpoint.h5 --set "
                          "boundary.outlet.distal_resistance=2000",
                      1, "not yet periodic");

  here.write("plain.toml",
             duct_deck("type = 'inflow', flow_rate = '1 + sin(2*pi*t)'", "type = 'outflow'",
                       "fluid.sound_speed = 50\ntime = {period = 1, end = 0.5}"));
  (void)here.report_of(vms() + "plain.toml --allow flow-imbalance --checkpoint-every 0");
  EXPECT_NEAR(
      here.report_of(by_cycles +
                     "--allow flow-imbalance --restart checkpoint.h5 --allow unasked-physics")
          .result("faces.outlet.mean_pressure"),
      1100, 3);
}

TEST_F(VmsWindkessel, ReportsTheImbalanceOfALonePulse) {
  here.expect_failure(
      command + "--set 'boundary.inlet.flow_rate=1+2*exp(-((t-1)/0.05)^2)' --set time.end=2", 1,
      "of the peak flow");
}

// It was written when a sample had nine results.
TEST(VmsEnsemble, ContinuesFromACheckpointWithFewerResults) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const std::string stored =
      (data_folder() / "reference_outputs/checkpoints/vms_ensemble_v1.h5").string();
  Workspace().expect_warning(
      vms() + cube(2) + "--vary fluid.density=1,2 --restart '" + stored + "'",
      "they lack 12 results");
}

TEST(VmsPulse, SaysWhatNotToTrust) {
  const Workspace here;
  here.write("q.flow", sine_waveform(1, 1, 1));
  here.write("deck.toml", duct_deck("type = 'inflow', waveform = 'q.flow'", "type = 'outflow'",
                                    "time = {cycles = 2, cycle_tolerance = 1e-6}"));
  const std::string said = here.run(vms() + "deck.toml --set fluid.sound_speed=12").err;
  for (const char* warning : {"of the peak flow", "raise fluid.sound_speed from 12",
                              "Stokes layer only 0.056", "not yet periodic"})
    EXPECT_THAT(said, ::testing::HasSubstr(warning));
  here.write("q.flow", "0 0\n0.1 0\n0.1001 -1\n0.2 -1\n0.2001 0\n1 0\n");
  here.expect_failure(vms() + "deck.toml --check", 2, "[smoothed-waveform]");
  here.expect_failure(vms() + "deck.toml --check --set time.period=0.7", 2,
                      "waveform repeats after 1,");
  here.expect_failure(vms("tee") + "--check --set time.period=3", 2, "[other-period]");
}

// Womersley's TAWSS at a Womersley number of 15 is 0.0918.
TEST(VmsPulse, BracketsTheShearOfACoarseWall) {
  const Workspace here;
  here.write("deck.toml", R"deck(
    mesh = {elements = [3, 3, 3], map = ["x*sqrt(1 - y^2/2)/2", "y*sqrt(1 - x^2/2)/2", "z"], sides = ["x", "wall", "y", "wall", "inlet", "outlet"]}
    fluid.kinematic_viscosity = "1/225"
    time = {period = "pi/2", cycles = 2}
    boundary.inlet = {type = "inflow", profile = "womersley", flow_rate = "pi/16*(0.5 + cos(4*t))"}
    boundary.outlet.type = "outflow"
    boundary.x.type = "slip"
    boundary.y.type = "slip"
    boundary.wall.type = "wall")deck");
  const FlatJson report = here.report_of(vms() + "deck.toml");
  EXPECT_LT(report.result("faces.wall.tawss_by_gradient"), 0.0918);
  EXPECT_GT(report.result("faces.wall.tawss_by_reaction"), 0.0918);
  const FlatJson samples = here.report_of(
      vms() + "deck.toml --vary fluid.kinematic_viscosity=0.004,0.2 --output-dir samples");
  for (const std::string name : {"wall_shear", "tawss", "osi"}) {
    EXPECT_FALSE(report.contains("/results/faces/wall/" + name));
    EXPECT_FALSE(samples.contains("/results/faces/wall/" + name));
    EXPECT_FALSE(here.table("wall_shear.csv").contains(name));
    EXPECT_FALSE(here.table("history.csv").contains("faces.wall." + name));
  }
  EXPECT_TRUE(here.table("wall_shear.csv").contains("tawss_by_reaction"));
}

class VmsPulseDevices : public DeviceTest {};
TERCET_ON_OTHER_DEVICES(VmsPulseDevices);

TEST_P(VmsPulseDevices, GiveTheSameBits) {
  for (const std::string kernels : {"tuned", "plain"}) {
    expect_same_answer(GetParam().report_of(short_beats() + "--set kernels=" + kernels + " "),
                       reference_of(short_beats()));
  }
}

class HeavyVmsPulseDevices : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(HeavyVmsPulseDevices);

TEST_P(HeavyVmsPulseDevices, GiveASampleTheBitsOfItsOwnRun) {
  const std::string command = short_tee() + "--set time.dt=1e-3 --set time.cycles=2 ";
  const FlatJson batch =
      GetParam().report_of(command + "--vary boundary.left.capacitance=1e-3,1e-5,0");
  const FlatJson alone = reference_of(command + "--set boundary.left.capacitance=1e-5");
  EXPECT_EQ(batch.at("/samples/1/checksum"), alone.at("/checksum"));
  EXPECT_EQ(batch.at("/samples/1/results/faces/wall/tawss_by_reaction"),
            alone.at("/results/faces/wall/tawss_by_reaction"));
  EXPECT_NE(batch.at("/samples/0/checksum"), alone.at("/checksum"));
}

class HeavyVmsPulseMpi : public MpiTest {};

TEST_F(HeavyVmsPulseMpi, GivesTheSameBitsOnAnyRankCount) {
  expect_same_on({2, 5}, short_beats());
  expect_same_on({3}, short_tee() + "--set kernels=plain ");
}

TEST_F(HeavyVmsPulseMpi, ContinuesInMidCycleOnOtherRanks) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  for (const std::string& command : {short_beats(), short_tee()}) {
    const FlatJson unbroken = here.report_of(command);
    const auto stop = static_cast<int>(0.8 * unbroken.number("/steps"));
    (void)here.report_of(mpirun(2) + command +
                         fmt::format("--set time.steps={} --checkpoint-every 0", stop));
    expect_same_answer(here.report_of(mpirun(3) + command + "--restart checkpoint.h5"), unbroken);
    (void)here.run("rm history.csv");
  }
}

TEST(VmsPulse, WritesFramesByCycleOrByTime) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  for (const char* setting : {"frames_per_cycle=4", "frame_interval=0.002"}) {
    const Workspace here;
    (void)here.report_of(short_beats() + "--set output." + setting);
    const std::string series = here.read("fields.xdmf");
    EXPECT_TRUE(here.exists("fields/step_00000050.h5"));
    for (const char* field : {"Name=\"tawss\"", "Name=\"face\""})
      EXPECT_EQ(count_occurrences(series, field), 13) << field;
  }
}

TEST(HeavyOclgrind, FindsNothingInThePulsatileKernels) {
  const Workspace here;
  if (!here.has_oclgrind()) GTEST_SKIP() << "needs Oclgrind and a build with OpenCL";
  const std::string command = short_beats() + "--set time.steps=2 ";
  expect_same_answer(here.report_under_oclgrind(command), here.report_of(command));
}

TEST(VmsPeriod, IsEnoughToFindTheSpeedOfARunOfSoManySteps) {
  const Workspace here;
  here.write("deck.toml", duct_deck("type = 'inflow', flow_rate = '1 + 0.5*sin(2*pi*t)'",
                                    "type = 'outflow'", "time = {period = 1, steps = 3}"));
  const auto speeds = [&](const std::string& options) {
    const std::string said = here.run(vms() + "deck.toml --check " + options).out;
    return said.substr(said.find("reference speed"), 21);
  };
  EXPECT_EQ(speeds(""), speeds("--set time.cycles=1"));
}

}  // namespace
}  // namespace tercet::testing
