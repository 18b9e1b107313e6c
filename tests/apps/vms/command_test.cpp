// tercet-vms as a user meets it.
#include <gmock/gmock.h>

#include "tests/apps/vms/commands.h"

namespace tercet::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class VmsCommand : public ::testing::Test {
 protected:
  Workspace here;
};

class HeavyVmsCommand : public VmsCommand {};
class LongVmsCommand : public VmsCommand {};

TEST_F(HeavyVmsCommand, VerifiesTheShippedDecks) {
  for (const char* deck :
       {"pipe", "poiseuille", "duct", "duct_1m", "ethier_steady", "ethier_decaying"}) {
    EXPECT_EQ(here.report_of(vms(deck)).at("/verdict"), "passed") << deck;
  }
  EXPECT_EQ(here.report_of(vms()).at("/verdict"), "passed");
  EXPECT_EQ(here.report_of(vms("pipe") + "--set time.steps=20").at("/verdict"), "unchecked");
}

TEST_F(LongVmsCommand, VerifiesTheLargestDeck) {
  EXPECT_EQ(here.report_of("OMP_NUM_THREADS=2 " + vms("duct_10m")).at("/verdict"), "passed");
}

TEST_F(HeavyVmsCommand, GivesOneAnswerForBothEncodingsOfThePipe) {
  const FlatJson binary = here.report_of(vms("pipe"));
  const FlatJson text = here.report_of(vms("pipe") + "--set mesh.file=pipe_v22_ascii.msh");
  for (const auto& [key, value] : binary) {
    if (!key.starts_with("/results/")) continue;
    // The imbalance is a share of the flow, and here 0 but for rounding.
    const double size = key.ends_with("/flow_imbalance") ? 1e-3 : std::abs(std::stod(value));
    EXPECT_NEAR(text.number(key), std::stod(value), 1e-10 * size) << key;
  }
}

TEST_F(VmsCommand, VerifiesNestedResultsWithTheirOwnTolerances) {
  const std::string command =
      vms("duct") + cube(3) + "--set time.ramp=0 --set time.steps=1 --reference r.json";
  here.write(
      "r.json",
      R"({"volume": 1, "faces": {"inlet": {"flow_rate": {"value": -1.05, "rel_tol": 0.1}}}})");
  EXPECT_EQ(here.report_of(command).at("/verdict"), "passed");
  here.write("r.json", R"({"faces.inlet.flow_rate": -1.05})");
  here.expect_failure(command, 1, "faces.inlet.flow_rate is -");
}

TEST_F(VmsCommand, FollowsAWaveformInEitherSignConvention) {
  here.write("in.flow", "3 2\n0 0\n0.01 -2\n0.02 0\n");
  const std::string command = vms("pipe") +
                              "--set boundary.inlet.waveform=in.flow --set time.ramp=0 --set "
                              "time.dt=5e-4 --set time.steps=50 --set "
                              "boundary.inlet.fourier_modes=0 --allow near-sound-speed ";
  (void)here.report_of(command);
  auto history = here.table("history.csv");
  EXPECT_THAT(history["step"], ElementsAre(0, 10, 20, 30, 40, 50));
  EXPECT_THAT(
      history["faces.inlet.flow_rate"],
      ::testing::Pointwise(::testing::DoubleNear(1e-12), {0.0, -1.0, -2.0, -1.0, 0.0, -1.0}));
  const Outcome flipped = here.run(command + "--set boundary.inlet.inflow_sign=positive");
  EXPECT_THAT(flipped.err, HasSubstr("omega L/c is"));
  EXPECT_NEAR(here.table("history.csv")["faces.inlet.flow_rate"].back(), 1, 1e-12);
  here.write("in.flow", "0 0\n0.01 2\n0.02 0\n");
  EXPECT_NEAR(here.report_of(command).result("faces.inlet.flow_rate"), -1, 1e-12);
  here.write("in.flow", "0 0\n0.01 2\n0.03 -2\n0.04 0\n");
  here.expect_failure(command, 2, "[waveform-sign]");
}

TEST_F(VmsCommand, GivesAPlugProfileItsFlowRate) {
  const FlatJson report =
      here.report_of(vms("pipe") +
                     "--set boundary.inlet.profile=plug --set time.ramp=0 --set time.steps=1 --set "
                     "'probe.a={from=[0,0,0],to=[0.3,0,0],points=2}'");
  EXPECT_NEAR(report.number("/results/faces/inlet/flow_rate"), -0.7853981633974483, 1e-14);
  const std::vector<double> speeds = here.table("probe_a.csv").at("u_z");
  EXPECT_NEAR(speeds.at(0), speeds.at(1), 1e-13);
}

TEST_F(VmsCommand, ProbesALineAndLeavesOutsidePointsEmpty) {
  const Outcome outcome = here.run(
      vms("shear") +
      "--set time.steps=1 --set 'probe.up={from=[0.5,0.3,0.5],to=[0.5,1.5,0.5],points=4}'");
  EXPECT_THAT(outcome.err, HasSubstr("no values for 2 points outside the mesh"));
  const std::vector<double> speeds = here.table("probe_up.csv").at("u_x");
  EXPECT_THAT(speeds,
              ElementsAre(::testing::DoubleNear(0.3, 1e-13), ::testing::DoubleNear(0.7, 1e-13),
                          ::testing::IsNan(), ::testing::IsNan()));
}

TEST_F(VmsCommand, KeepsAFacesNameAsTextInCsv) {
  here.write("deck.toml", R"(
    mesh = {cells = [2, 2, 2], sides = ['=a,"b', '=a,"b', '=a,"b', '=a,"b', '=a,"b', '=a,"b']}
    fluid.sound_speed = 1
    boundary.'=a,"b'.type = "wall")");
  (void)here.report_of(vms() + "deck.toml");
  EXPECT_THAT(here.read("history.csv"), HasSubstr(R"(,"faces.=a,""b.flow_rate",)"));
}

TEST_F(VmsCommand, RefusesABadDeck) {
  const auto expect_refused = [&](const std::string& options, const char* message) {
    here.expect_failure(vms() + options, 2, message);
  };
  const std::string pipe = shipped_deck("vms/pipe.toml");
  expect_refused(pipe + "--set boundary.walls.type=wall",
                 "Its faces are 'inlet', 'outlet', 'wall'");
  expect_refused(pipe + "--set boundary.wall.type=wal", "must be one of wall, inflow");
  expect_refused(pipe + "--set boundary.wall.flow_rate=1", "has no effect");
  expect_refused(pipe + "--set fluid.density=0", "must be positive");
  expect_refused(pipe + "--set mesh.file=absent.msh", "absent.msh");
  expect_refused("--set boundary.wall.type=wall",
                 "there is no [boundary.NAME] table for 'inlet', 'outlet'");
  expect_refused(cube(1), "has no node off its rim");
  expect_refused(cube(100'000), "a rank can hold at most 500000000 tetrahedra");
  expect_refused(cube(200) + "--check --for-ranks 1 --host-memory 1", "memory");
  expect_refused(R"(--set 'mesh.map=["-x","y","z"]')", "inverted");
  expect_refused(shipped_deck("vms/duct.toml") +
                     "--set boundary.wall.type=wall --set boundary.inlet.type=outflow --set "
                     "boundary.outlet.type=outflow --set fluid.force=[y,0,0]",
                 "fluid.reference_speed");
  EXPECT_FALSE(here.exists("history.csv"));
}

TEST_F(VmsCommand, SaysWhereAFlowDivergedAndWhatToChange) {
  const Outcome outcome = here.run(vms("duct") + cube(4) + "--set time.dt=0.1");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("time.dt is a CFL number of"));
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex(
                               "diverged at step [0-9]+.* at node [0-9]+, \\(.*Lower time.dt"));
}

}  // namespace
}  // namespace tercet::testing
