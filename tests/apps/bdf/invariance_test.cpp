// What must not change a flow with multigrid: threads, ranks, devices, the order of the elements,
// a restart, or an ensemble around it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "apps/bdf/solvers/multigrid/coarsening.h"
#include "common/io/hdf5_file.h"
#include "tests/apps/bdf/duct.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

const std::string perturbed = "--set 'initial.perturbation=0.05*y' --set initial.seed=7 ";

// Results are of order 1 or sums that cancel, so small ones are compared absolutely.
void expect_ten_digits(const FlatJson& report, const FlatJson& expected) {
  for (const auto& [key, value] : expected) {
    if (!key.starts_with("/results/") || key.ends_with("iterations")) continue;
    const double number = std::stod(value);
    EXPECT_NEAR(report.number(key), number, 1e-10 * std::max(1.0, std::abs(number))) << key;
  }
}

TEST(BdfInvariance, HoldsOnTwoThreads) {
  const Workspace here;
  const std::string command = duct_from_file(here) + perturbed;
  const FlatJson report = here.report_of("OMP_NUM_THREADS=2 " + command);
  EXPECT_EQ(report.number("/threads"), 2);
  expect_same_answer(report, here.report_of(command));
}

TEST(BdfInvariance, EndsWithAnotherSeed) {
  const Workspace here;
  const std::string command = duct_from_file(here) + perturbed + "--set time.steps=0 ";
  EXPECT_NE(here.report_of(command + "--set initial.seed=8").at("/checksum"),
            here.report_of(command).at("/checksum"));
}

// The perturbation is left out, since it follows the numbers of the nodes.
TEST(BdfInvariance, HoldsWhenElementsAreTurnedAndShuffled) {
  const Workspace here;
  const FlatJson expected = here.report_of(duct_from_file(here));
  for (const unsigned seed : {1U, 2U, 3U}) {
    SCOPED_TRACE(seed);
    const Re2Mesh mesh = turned_and_shuffled(duct_mesh(), seed, /*may_mirror=*/seed == 3);
    const FlatJson report = here.report_of(duct_from_file(here, mesh));
    expect_ten_digits(report, expected);
    // A smoother that mistook its neighbours' orientation would only slow the solve.
    EXPECT_NEAR(report.result("pressure_iterations"), expected.result("pressure_iterations"), 1);
  }
}

// The duct's six layers in y become 40 times as wide as they are thick.
std::string flat_duct(const Workspace& here, unsigned seed) {
  Re2Mesh mesh = re2_box({3, 6, 2}, {2, 0.1, 1}, {"v", "O", "W", "SYM", "P", "P"});
  for (Re2Element& element : mesh.elements) {
    for (Point& corner : element.corners) corner[0] *= 1 + corner[1] * corner[0];
  }
  return duct_from_file(here, seed > 0 ? turned_and_shuffled(mesh, seed, seed == 2) : mesh) +
         "--set time.steps=3 --set probe.middle.at=[1,0.05,0.3] "
         "--set probe.middle.against=[0.3,0.02,0.8] ";
}

// Stacks must line up their elements' axes, and may run either way.
TEST(BdfInvariance, HoldsWhenFlatElementsAreTurned) {
  const Workspace here;
  const FlatJson expected = here.report_of(flat_duct(here, 0) + "--profile");
  EXPECT_GT(expected.number("/kernels/solve_joints/calls"), 0);
  for (const unsigned seed : {1U, 2U}) {
    EXPECT_NEAR(here.report_of(flat_duct(here, seed)).result("pressure_iterations") /
                    expected.result("pressure_iterations"),
                1, 0.05);
  }
}

TEST(BdfInvariance, HoldsBetweenABoxAndItsFile) {
  const Workspace here;
  const Re2Mesh box = re2_box({4, 3, 2}, {2, 1, 1}, {"v", "O", "W", "SYM", "P", "P"});
  const FlatJson expected = here.report_of(duct_as_box(here));
  expect_ten_digits(here.report_of(duct_from_file(here, box)), expected);
}

TEST(BdfInvariance, HoldsBetweenMultigridAndFdm) {
  const Workspace here;
  const std::string small = "--set mesh.degree=4 --set time.steps=4 --set solver.preconditioner=";
  for (const std::string& command :
       {bdf("tgv_walls") + small, bdf("tgv") + "--set mesh.elements=[3,2,1] " + small})
    expect_ten_digits(here.report_of(command + "multigrid"), here.report_of(command + "fdm"));
}

TEST(BdfInvariance, HoldsBetweenAUniformForceAndItsField) {
  const Workspace here;
  const std::string command =
      bdf() + "--set mesh.elements=[2,2,2] --set mesh.degree=3 --set time.steps=3 --profile ";
  const FlatJson uniform = here.report_of(command + R"x(--set 'fluid.force=["cos(t)",2,0]')x");
  EXPECT_FALSE(uniform.contains("/kernels/add_force/calls"));
  expect_ten_digits(uniform,
                    here.report_of(command + R"x(--set 'fluid.force=["cos(t)+0*x",2,0]')x"));
}

// The fast diagonalisation's set-up is cubic in a side's nodes.
TEST(BdfInvariance, TakesMultigridOnALongBox) {
  const std::string command = bdf() + "--set mesh.degree=3 --set time.steps=1 --profile ";
  for (const auto& [elements, kernel] :
       {std::pair{"[200,1,1]", "smoothing_step"}, {"[20,1,1]", "transform_lines"}}) {
    EXPECT_GT(Workspace()
                  .report_of(command + "--set mesh.elements=" + elements)
                  .number(fmt::format("/kernels/{}/calls", kernel)),
              0);
  }
}

TEST(BdfInvariance, HoldsInAnEnsembleOnAMeshFile) {
  const Workspace here;
  const std::string command = duct_from_file(here) + perturbed;
  const FlatJson report = here.report_of(command + "--vary fluid.kinematic_viscosity=0.04,0.06");
  for (int sample = 0; const char* viscosity : {"0.04", "0.06"}) {
    for (const auto& [key, value] :
         here.report_of(command + "--set fluid.kinematic_viscosity=" + viscosity)) {
      if (key != "/checksum" && !key.starts_with("/results/")) continue;
      EXPECT_EQ(report.at(fmt::format("/samples/{}{}", sample, key)), value) << viscosity << key;
    }
    ++sample;
  }
}

class HeavyBdfMeshFile : public DeviceTest {};
TERCET_ON_OTHER_DEVICES(HeavyBdfMeshFile);

TEST_P(HeavyBdfMeshFile, GivesTheSameResults) {
  const Workspace here;
  const std::string command = duct_from_file(here) + perturbed + "--set mesh.degree=3 ";
  const FlatJson report = here.report_of(GetParam().command_line(command));
  EXPECT_EQ(report.at("/backend"), backend_name(GetParam().backend));
  expect_ten_digits(report, reference_of(command, here));
}

class HeavyBdfMultigridMpi : public MpiTest {};

TEST_F(HeavyBdfMultigridMpi, GivesTheSameBitsOnAnyRankCount) {
  expect_same_on({2, 3, 4, 5},
                 duct_from_file(here, turned_and_shuffled(duct_mesh(), 1)) + perturbed);
}

// The ranks cut through the stacks. In the box, one has only the thick elements between two.
TEST_F(HeavyBdfMultigridMpi, GivesTheSameBitsWithStacksAcrossRanks) {
  expect_same_on({2, 5}, flat_duct(here, 1));
  expect_same_on(
      {3},
      duct_as_box(here) +
          "--set mesh.elements=[1,9,1] --set mesh.upper=[0.5,1,0.5] "
          "--set mesh.grading=[0,2,0] --set time.steps=2 --set 'probe.middle.at=[0.2,0.5,0.3]' "
          "--set 'probe.middle.against=[0.3,0.2,0.1]'");
}

TEST_F(HeavyBdfMultigridMpi, GivesTheSameBitsWithAMeanVelocity) {
  expect_same_on({3}, bdf("pipe") + "--set mesh.degree=3 --set time.steps=4");
}

// The inlet's formula is tried at the same points, and the outflow's hydrostatics solved alike.
TEST_F(HeavyBdfMultigridMpi, GivesTheSameBitsWithDefaultSettings) {
  expect_same_on({3}, duct_from_file(here) +
                          "--set time.cfl=0.4 --set boundary.O.pressure=0 --set average.from=0 ");
}

// Ranks that disagreed on the size of the projection's set would wait for each other for ever.
TEST_F(HeavyBdfMultigridMpi, LeavesRanksIdleOnATinyMesh) {
  const std::string limit = "timeout 20 ";
  for (const char* projection : {"--set solver.projection=0 ", "--set solver.projection=8 "}) {
    SCOPED_TRACE(projection);
    const std::string options = perturbed + projection;
    expect_same_on(
        {5}, fmt::format("{}{}{}", limit, duct_from_file(here, duct_mesh({3, 1, 1})), options));
    expect_same_on(
        {3}, fmt::format("{}{}{}--set mesh.elements=[2,1,1]", limit, duct_as_box(here), options));
  }
}

// Its 23^3 inner vertices are too many for a direct coarse solve. Only algebraic levels launch
// sparse_product.
TEST_F(HeavyBdfMultigridMpi, GivesTheSameBitsWithAlgebraicLevels) {
  if (!tercet::bdf::hypre_is_built_in()) GTEST_SKIP() << "this build has no hypre";
  expect_same_on({3}, bdf("kershaw") +
                          "--set mesh.elements=[24,24,24] --set mesh.degree=2 --set define.eps=0.7 "
                          "--set bps5.solves=1 --profile");
  EXPECT_GT(FlatJson(here.read("report.json")).number("/kernels/sparse_product/calls"), 0);
}

class HeavyBdfRestart : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  }

  // The break comes after the averages have begun, and between two rows of the history.
  void expect_continues_on_other_ranks(const std::string& command) const {
    const FlatJson expected = here.report_of(command);
    const std::string tables = here.run("cat *.csv; rm *.csv").out;
    (void)here.report_of(mpirun(2) + command + "--set time.steps=5 --checkpoint-every 0");
    const FlatJson report = here.report_of(mpirun(3) + command + "--restart checkpoint.h5");
    EXPECT_EQ(report.number("/first_step"), 5);
    EXPECT_GT(report.result("pressure_iterations"), 0);
    EXPECT_GT(report.result("average.duration"), 0);
    expect_same_answer(report, expected);
    EXPECT_EQ(here.run("cat *.csv").out, tables);
  }

  Workspace here;
};

TEST_F(HeavyBdfRestart, ContinuesOnAMeshFile) {
  expect_continues_on_other_ranks(duct_from_file(here) + perturbed);
}

TEST_F(HeavyBdfRestart, ContinuesAProfile) {
  expect_continues_on_other_ranks(duct_as_box(here) + perturbed + "--set average.profile=y ");
  EXPECT_TRUE(here.exists("profile.csv"));
}

TEST_F(HeavyBdfRestart, ContinuesAMeanVelocityWithAdaptiveSteps) {
  expect_continues_on_other_ranks(bdf("pipe") +
                                  "--set mesh.degree=3 --set time.steps=8 --set time.cfl=0.3 --set "
                                  "average.from=0 ");
}

TEST_F(HeavyBdfRestart, RefusesAnotherMeshOfTheSameSize) {
  const auto expect_refused = [&](const std::string& command) {
    here.expect_failure(command + " --restart checkpoint.h5 --allow unasked-physics", 2,
                        "for another mesh");
  };
  (void)here.report_of(duct_from_file(here) + "--set time.steps=1 --checkpoint-every 0");
  expect_refused(duct_from_file(here) + R"(--set 'mesh.map=["1.1*x","y","z"]')");
  expect_refused(duct_from_file(here, turned_and_shuffled(duct_mesh(), 1)));
  expect_refused(duct_from_file(here, duct_mesh({3, 4, 2})));
  expect_refused(duct_as_box(here));
}

}  // namespace
}  // namespace tercet::testing
