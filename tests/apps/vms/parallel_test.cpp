// The same bits on every device and rank count.
#include <gmock/gmock.h>

#include "tests/apps/vms/commands.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

// Between them these have a mesh file and a box, a force, and every kind of boundary.
std::string pipe() { return vms("poiseuille") + "--set time.steps=30 "; }
std::string box() {
  return vms("ethier_decaying") +
         "--set mesh.cells=[9,5,7] --set time.steps=7 --set 'fluid.force=[\"t*y\",0,1]' ";
}

class VmsDevices : public DeviceTest {};
TERCET_ON_OTHER_DEVICES(VmsDevices);

TEST_P(VmsDevices, GiveTheSameBits) {
  for (const std::string& command : {pipe(), box()}) {
    const FlatJson report = GetParam().report_of(command);
    expect_same_answer(report, reference_of(command));
  }
}

class HeavyVmsDevices : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(HeavyVmsDevices);

TEST_P(HeavyVmsDevices, GiveTheSameBitsOnTwoRanks) {
  if (mpirun(2).empty()) GTEST_SKIP() << "built without MPI";
  expect_same_answer(GetParam().report_of(mpirun(2) + pipe()), reference_of(pipe()));
}

class VmsMpi : public MpiTest {};
class HeavyVmsMpi : public VmsMpi {};

TEST_F(VmsMpi, GivesTheSameBitsOnThreeRanks) { expect_same_on({3}, pipe()); }

TEST_F(HeavyVmsMpi, GivesTheSameBitsOnAnyRankCount) {
  expect_same_on({2, 4, 5}, pipe());
  expect_same_on({2, 3, 4, 5}, box());
}

TEST_F(HeavyVmsMpi, LeavesRanksIdleOnATinyMesh) { expect_same_on({5}, vms("duct") + cube(2)); }

TEST_F(HeavyVmsMpi, EndsAllRanksWithOneMessage) {
  here.expect_failure(mpirun(3) + vms("pipe") + "--set time.cfl=9", 3, "the flow diverged at step");
  here.expect_failure(mpirun(3) + vms("duct") + "--set 'initial.pressure=sqrt(0.9-z)'", 2,
                      "is not finite");
}

TEST(HeavyOclgrind, FindsNothingInTheVmsKernels) {
  const Workspace here;
  if (!here.has_oclgrind()) GTEST_SKIP() << "needs Oclgrind and a build with OpenCL";
  here.write("deck.toml", R"(
    mesh.cells = [4, 3, 5]
    fluid.force = [1, "x", 0]
    time.steps = 2
    boundary.inlet = {type = "inflow", flow_rate = 1}
    boundary.outlet = {type = "outflow"}
    boundary.wall.type = "wall")");
  expect_same_answer(here.report_under_oclgrind(vms() + "deck.toml"),
                     here.report_of(vms() + "deck.toml"));
}

}  // namespace
}  // namespace tercet::testing
