// The same bits on any thread and rank count, and nearly so on every device.
#include <gmock/gmock.h>

#include "tests/apps/bdf/commands.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

// Walls, a deformed mesh, projection and a scalar.
std::string walled() { return bdf("tgv_walls") + "--set mesh.degree=3 --set time.steps=5 "; }
std::string updates() {
  return bdf("update") + "--set update.points=1001 --set update.repetitions=2 ";
}
std::string bp5() {
  return bdf("bp5") +
         "--set mesh.elements=[3,2,2] --set mesh.degree=3 --set mesh.deformation=0.03 --set "
         "bp5.iterations=5 ";
}

class BdfDevices : public DeviceTest {};
TERCET_ON_OTHER_DEVICES(BdfDevices);

TEST_P(BdfDevices, PassTheUpdateBenchmarkWithTheSameBits) {
  const FlatJson report = GetParam().report_of(updates());
  EXPECT_EQ(report.at("/verdict"), "passed");
  EXPECT_GT(report.number("/rates/updates/bdf3_velocity_single/gb_per_second"), 0);
  expect_same_answer(report, reference_of(updates()));
}

class HeavyBdfDevices : public DeviceTest {};
TERCET_ON_OTHER_DEVICES(HeavyBdfDevices);

TEST_P(HeavyBdfDevices, AgreeToElevenDigits) {
  const std::string periodic = bdf("tgv") + "--set mesh.elements=[3,2,2] --set time.steps=4 ";
  for (const std::string& command :
       {walled(), walled() + "--set solver.dealias=false ", periodic, bp5()}) {
    const FlatJson report = GetParam().report_of(command);
    const FlatJson expected = reference_of(command);
    device().info().is_host ? expect_same_answer(report, expected) : expect_close(report, expected);
  }
}

TEST_P(HeavyBdfDevices, GiveTheirOwnBitsOnTwoRanks) {
  if (mpirun(2).empty()) GTEST_SKIP() << "built without MPI";
  expect_same_answer(GetParam().report_of(mpirun(2) + walled()), GetParam().report_of(walled()));
}

class LongBdfDevices : public DeviceTest {};
TERCET_ON_OTHER_DEVICES(LongBdfDevices);

TEST_P(LongBdfDevices, AgreeOnTheTaylorGreenVortex) {
  expect_close(GetParam().report_of(bdf("tgv")), reference_of(bdf("tgv")));
}

class BdfMpi : public MpiTest {};
class HeavyBdfMpi : public MpiTest {};

TEST_F(BdfMpi, GivesTheSameBitsOnThreeRanks) { expect_same_on({3}, walled()); }

TEST_F(HeavyBdfMpi, GivesTheSameBitsOnAnyRankCount) {
  expect_same_on({2, 4}, walled());
  expect_same_on({2, 3, 4}, bdf("tgv") + "--set mesh.elements=[3,2,5] --set time.steps=4");
  expect_same_on({3}, updates());
  expect_same_on({3}, bp5());
}

TEST_F(HeavyBdfMpi, RanksMayHaveDifferentBackends) {
  if (!here.has_oclgrind()) GTEST_SKIP() << "needs a build with OpenCL";
  for (const std::string& command : {walled(), bp5()}) {
    expect_same_answer(
        here.report_of(fmt::format(
            "timeout 300 env {0}{1} --backend cpu --json report.json : -n 1 {1} --backend opencl",
            mpirun(1), command)),
        here.report_of(command + " --backend cpu"));
  }
}

TEST_F(HeavyBdfMpi, LeavesRanksIdleOnATinyMesh) {
  expect_same_on({4}, bdf("forced") + "--set mesh.elements=[1,2,1] --set mesh.degree=3");
}

TEST_F(HeavyBdfMpi, EndsAllRanksWithOneMessage) {
  here.expect_failure(mpirun(3) + walled() + "--set solver.max_iterations=1", 3, "raise solver.");
  here.expect_failure(mpirun(3) + walled() + "--set 'initial.scalar=sqrt(3-z)'", 2,
                      "is not finite");
}

TEST(HeavyOclgrind, FindsNothingInTheBdfKernels) {
  const Workspace here;
  if (!here.has_oclgrind()) GTEST_SKIP() << "needs Oclgrind and a build with OpenCL";
  const std::string flow =
      bdf("tgv_walls") +
      "--set mesh.elements=[2,1,2] --set mesh.degree=2 --set mesh.deformation=0.01 --set "
      "time.steps=2 --set 'fluid.force=[1,\"x\",0]' --set solver.pressure_tolerance=1e-3 --set "
      "solver.velocity_tolerance=1e-6 --set solver.scalar_tolerance=1e-6 ";
  expect_close(here.report_under_oclgrind(flow), here.report_of(flow));
  for (const std::string& command : {flow + "--set solver.dealias=false --set time.steps=1",
                                     updates() + "--set update.points=9 --set update.order=3"})
    expect_close(here.report_under_oclgrind(command, 1), here.report_of(command));
}

}  // namespace
}  // namespace tercet::testing
