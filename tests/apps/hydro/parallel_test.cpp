// Whole runs on several ranks, and under Oclgrind.
#include <gmock/gmock.h>

#include "tests/apps/hydro/commands.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

using ::testing::HasSubstr;

class HydroMpi : public MpiTest {
 protected:
  void expect_both_schedules_same_on(std::initializer_list<int> rank_counts,
                                     const std::string& command) const {
    for (const char* kernels : {" --set kernels=fused", " --set kernels=plain"}) {
      expect_same_on(rank_counts, command + kernels);
    }
  }
};

class HeavyHydroMpi : public HydroMpi {};

TEST_F(HydroMpi, GivesTheSameBitsOnFourRanks) {
  expect_both_schedules_same_on({4}, hydro("through_walls") + "--set end_step=4");
  EXPECT_THAT(here.read("clover.out"), HasSubstr("2 by 2 blocks"));
}

TEST_F(HeavyHydroMpi, GivesTheSameBitsOnAnyRankCount) {
  expect_both_schedules_same_on({1, 2, 3, 4, 7}, hydro("through_walls"));
  expect_both_schedules_same_on({7}, hydro("sod_x"));
  EXPECT_THAT(here.read("clover.out"), HasSubstr("7 by 1 blocks"));
  expect_both_schedules_same_on({3}, hydro("point_blast"));
}

TEST_F(HeavyHydroMpi, GivesTheSameBitsWithTheThinnestBlocks) {
  expect_both_schedules_same_on({9}, hydro("through_walls") + "--set x_cells=24 --set y_cells=24");
  EXPECT_THAT(here.read("clover.out"), HasSubstr("3 by 3 blocks"));
}

// The blocks begin in the middle of a Pack of floats, and the device turns the second mesh.
TEST_F(HeavyHydroMpi, GivesTheSameBitsInSingleAndOnAThinMesh) {
  const std::string command = hydro("through_walls") + "--precision single --set end_step=4 ";
  expect_both_schedules_same_on({4}, command + "--set x_cells=48");
  expect_both_schedules_same_on({3}, command + "--set x_cells=17 --set y_cells=72");
}

TEST_F(HeavyHydroMpi, LeavesRanksIdleOnATinyMesh) {
  expect_both_schedules_same_on({7}, hydro("through_walls") + "--set x_cells=5 --set y_cells=17");
  expect_both_schedules_same_on({2}, hydro("test_problem_1"));
}

TEST_F(HeavyHydroMpi, GivesTheSameBitsWithThreadsInEachRank) {
  const FlatJson report = here.report_of("OMP_NUM_THREADS=2 " + mpirun(2) + hydro("two_state"));
  EXPECT_EQ(report.number("/threads"), 2);
  expect_same_answer(report, here.report_of(hydro("two_state")));
}

TEST_F(HydroMpi, EndsAllRanksWithOneMessage) {
  const auto expect_failure = [&](const std::string& options, int status, const char* message) {
    here.expect_failure(mpirun(3) + hydro("sod_x") + options, status, message);
  };
  expect_failure("--set x_cells=0", 2, "must be at least 2");
  expect_failure("--set test_problem=1 --set end_step=1", 1, "verification failed");
  expect_failure(
      "--set state.2.density=1e308 --set state.2.energy=10 --set state.2.xmin=0.8 --set "
      "state.2.xmax=1",
      3, "NaN or overflow in cell (1");
  ASSERT_EQ(here.run("mkdir clover.00002.00001.00001.vtk").status, 0);
  expect_failure("--set visit_frequency=1", 3, "cannot write ./clover.00002.00001.00001.vtk");
}

class HeavyHydroDevices : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(HeavyHydroDevices);

TEST_P(HeavyHydroDevices, GiveTheSameBitsOnTwoRanks) {
  if (mpirun(2).empty()) GTEST_SKIP() << "built without MPI";
  const std::string command = hydro("through_walls");
  expect_same_answer(GetParam().report_of(mpirun(2) + command), reference_of(command));
}

// With shuffles, a block's rim is stepped before its interior. Here that is one column wide in two
// blocks, and one row high in two.
TEST_P(HeavyHydroDevices, GiveTheSameBitsOnFourRanksWithThinInteriors) {
  if (mpirun(4).empty() || device().shape().shuffle_width == 0)
    GTEST_SKIP() << "needs MPI and shuffles";
  const std::string command =
      hydro("through_walls") + "--set x_cells=47 --set y_cells=25 --set end_step=4 ";
  expect_same_answer(GetParam().report_of(mpirun(4) + command), reference_of(command));
}

TEST_P(HeavyHydroDevices, RefuseTooManyLanesWithOneMessage) {
  if (device().info().is_host) GTEST_SKIP() << "a host device has no lanes";
  const Outcome outcome = Workspace().run(GetParam().command_line(mpirun(2) + hydro("sod_x")) +
                                          " --team-size paint_state=99999");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(count_occurrences(outcome.err, "error: kernel paint_state can have at most"), 1);
}

// 50 by 17 cells make three strips: one on each wall and one between.
TEST(HeavyOclgrind, FindsNothingInTheHydroKernels) {
  const Workspace here;
  if (!here.has_oclgrind()) GTEST_SKIP() << "needs Oclgrind and a build with OpenCL";
  const std::string command =
      hydro("through_walls") + "--set x_cells=50 --set y_cells=17 --set end_step=2 ";
  const FlatJson expected = here.report_of(command);
  expect_same_answer(here.report_under_oclgrind(command + "--set kernels=fused"), expected);
  expect_same_answer(here.report_under_oclgrind(command + "--set kernels=staged", 1), expected);
}

}  // namespace
}  // namespace tercet::testing
