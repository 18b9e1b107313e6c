// Flows that would go wrong in silence but for a limit on the step, a check or a warning.
#include <gmock/gmock.h>

#include "common/io/hdf5_file.h"
#include "tests/apps/bdf/commands.h"
#include "tests/support/re2_writer.h"

namespace tercet::testing {
namespace {

class BdfSafeguards : public ::testing::Test {
 protected:
  void SetUp() override {
    here.write("open.toml", R"toml(
      mesh = {elements = [2, 2, 1], degree = 4, sides = ["a", "b", "W", "W", "periodic", "periodic"]}
      fluid.kinematic_viscosity = 1
      boundary = {W.type = "wall", a = {type = "outflow", pressure = 8}, b.type = "outflow"})toml");
    here.write("closed.toml", R"toml(
      mesh = {elements = [2, 2, 1], degree = 5, sides = ["periodic", "periodic", "W", "W", "periodic", "periodic"]}
      boundary.W.type = "wall")toml");
  }

  [[nodiscard]] double energy_of(const std::string& command) const {
    return here.report_of(command).result("kinetic_energy");
  }

  const std::string open = bdf() + "open.toml ", closed = bdf() + "closed.toml ";
  Workspace here;
};

// u = 4 y (1 - y)/nu, whose enstrophy is 8/(3 nu^2).
TEST_F(BdfSafeguards, StaysStableWhereAWallMeetsAnOutflow) {
  const FlatJson report = here.report_of(open +
                                         "--set fluid.kinematic_viscosity=100 --set time.dt=0.1 "
                                         "--set time.steps=400 --set initial.perturbation=0.01");
  EXPECT_NEAR(report.result("enstrophy"), 8e-4 / 3, 1e-9);
}

TEST_F(BdfSafeguards, StepsFollowAPulsingOutflow) {
  const std::string pulse = open +
                            "--set fluid.kinematic_viscosity=0.01 --set time.end=0.5 --set "
                            "'boundary.a.pressure=20*sin(10*pi*t)^2' ";
  EXPECT_NEAR(energy_of(pulse) / energy_of(pulse + "--set time.dt=1e-3"), 1, 0.1);
}

TEST_F(BdfSafeguards, AStablyLayeredFluidStaysAtRest) {
  // The wave starts with a potential energy of 400 x 1e-8/8.
  EXPECT_LT(energy_of(closed +
                      "--set fluid.buoyancy=[0,400,0] --set fluid.kinematic_viscosity=1e-3 --set "
                      "'initial.scalar=y+1e-4*sin(2*pi*x)*sin(pi*y)' --set boundary.W.scalar=y "
                      "--set time.end=3"),
            5e-7);
}

TEST_F(BdfSafeguards, StepsFollowHeatingFromRest) {
  const std::string heated = closed +
                             "--set fluid.buoyancy=[0,100,0] --set "
                             "fluid.kinematic_viscosity=0.2 --set "
                             "'boundary.W.scalar_flux=(1-y)*(1+sin(2*pi*x))' --set time.end=0.1 ";
  const FlatJson report = here.report_of(heated);
  EXPECT_NEAR(report.result("kinetic_energy") / energy_of(heated + "--set time.dt=2e-3"), 1, 0.01);
  EXPECT_LT(report.number("/steps"), 400);  // the mesh's own error must not shorten them
}

TEST_F(BdfSafeguards, ARestartDropsTheCorrectionsOfAnotherOperator) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const std::string stirred = open + "--set initial.perturbation=0.1 --set time.dt=1e-3 ";
  ASSERT_EQ(here.run(stirred + "--set time.steps=4 --checkpoint-every 0 --output-dir first").status,
            0);
  for (const char* change : {"--set fluid.density=2 ", "--set boundary.W.type=outflow "}) {
    const std::string resumed =
        stirred + change + "--restart first/checkpoint.h5 --set time.steps=6 ";
    EXPECT_NEAR(energy_of(resumed) / energy_of(resumed + "--set solver.projection=0"), 1, 1e-8)
        << change;
  }
}

// Poiseuille's flow, which settles in a thousandth of the time: p = 8 nu (4 - x).
TEST_F(BdfSafeguards, ACreepingFlowLeavesAsItEnters) {
  here.write("creep.toml", R"toml(
    mesh = {elements = [4, 2, 1], upper = [4, 1, 1], degree = 3, sides = ["in", "out", "w", "w", "periodic", "periodic"]}
    fluid.kinematic_viscosity = 1000
    time.end = 1
    [boundary]
    w.type = "wall"
    out.type = "outflow"
    in = {type = "velocity", velocity = ["4*y*(1 - y)", 0, 0]})toml");
  const FlatJson report = here.report_of(bdf() + "creep.toml");
  EXPECT_NEAR(report.result("faces.out.flow_rate"), 2.0 / 3, 1e-4);
  EXPECT_NEAR(report.result("faces.in.pressure"), 32000, 5);
  here.expect_failure(bdf() + "creep.toml --set time.dt=0.02", 1, "[pressure-lag]");
}

// The same between two given velocities, whatever the depth. Its mean energy is 4/15.
TEST_F(BdfSafeguards, ACreepingFlowCrossesAClosedChannel) {
  here.write("closed.toml", R"toml(
    mesh = {elements = [4, 2, 1], degree = 3, sides = ["ends", "ends", "w", "w", "periodic", "periodic"]}
    fluid.kinematic_viscosity = 1000
    time.end = 1
    [boundary]
    w.type = "wall"
    ends = {type = "velocity", velocity = ["4*y*(1 - y)", 0, 0]})toml");
  for (const std::string depth : {"1", "1000"}) {
    const std::string command = bdf() + "closed.toml --set mesh.upper=[16,1," + depth + "]";
    EXPECT_NEAR(here.report_of(command).result("kinetic_energy"), 4.0 / 15, 3e-3);
    here.expect_failure(command + " --set time.dt=0.02", 1, "[pressure-lag]");
  }
}

// The divergence at a lid's corners is the mesh's error, and must not shorten the steps.
TEST_F(BdfSafeguards, ACreepingCavityKeepsItsLongSteps) {
  here.write("lid.toml", R"toml(
    mesh = {elements = [4, 4, 1], upper = [1, 1, 0.25], degree = 3, sides = ["w", "w", "w", "lid", "periodic", "periodic"]}
    fluid.kinematic_viscosity = 1000
    time.end = 5
    [boundary]
    w.type = "wall"
    lid = {type = "velocity", velocity = [1, 0, 0]})toml");
  EXPECT_LT(here.report_of(bdf() + "lid.toml").number("steps"), 500);
  here.expect_no_warning(bdf() + "lid.toml --set time.dt=0.05");
}

TEST_F(BdfSafeguards, WarnsOfAMeshInPiecesAndOfAThinLayer) {
  Re2Mesh mesh = re2_box({1, 1, 1}, {100, 100, 1}, {"W", "W", "W", "W", "", ""});
  mesh.dimension = 2;
  mesh.elements.push_back(mesh.elements.front());
  for (Point& corner : mesh.elements.back().corners) corner[0] += 200;
  here.write("two.re2", re2_bytes(mesh));
  const std::string check = bdf() + "--set mesh.file=two.re2 --check ";
  EXPECT_THAT(here.run(check).err, ::testing::AllOf(::testing::HasSubstr("in 2 pieces"),
                                                    ::testing::HasSubstr("mesh.depth")));
  EXPECT_THAT(here.run(check + "--set mesh.depth=100").err,
              ::testing::Not(::testing::HasSubstr("mesh.depth")));
}

}  // namespace
}  // namespace tercet::testing
