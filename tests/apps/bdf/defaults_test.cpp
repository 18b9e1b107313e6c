// Flows with known answers that only a good default gets right, and decks that have no answer.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "common/io/hdf5_file.h"
#include "tests/apps/bdf/duct.h"

namespace tercet::testing {
namespace {

class BdfDefaults : public ::testing::Test {
 protected:
  [[nodiscard]] std::string with(const std::string& deck) const {
    here.write("deck.toml", deck);
    return bdf() + "deck.toml ";
  }

  // Between the faces "floor" and "lid", 1 apart in y.
  [[nodiscard]] std::string in_layer(const std::string& deck) const {
    return with(
        "mesh.sides = ['periodic', 'periodic', 'floor', 'lid', 'periodic', 'periodic']\n"
        "mesh.elements = [1, 2, 1]\nmesh.degree = 6\n" +
        deck);
  }

  Workspace here;
};

class HeavyBdfDefaults : public BdfDefaults {};

// v = exp(-nu t) sin(x - t)
TEST_F(HeavyBdfDefaults, StartAtThirdOrder) {
  const std::string command = with(R"toml(
    mesh = {elements = [3, 1, 1], upper = ["2*pi", 2, 2], degree = 9}
    fluid.kinematic_viscosity = 0.1
    initial.velocity = [1, "sin(x)", 0]
    exact.velocity = [1, "exp(-nu*t)*sin(x - t)", 0]
    time.end = 0.8)toml");
  const auto error = [&](const char* dt) {
    return here.report_of(command + "--set time.dt=" + dt).result("velocity_error");
  };
  EXPECT_NEAR(std::log2(error("0.04") / error("0.02")), 3, 0.15);
  here.expect_warning(command + "--set time.dt=0.035", "those of time 0.805");
}

// Stokes's second problem: s = exp(-k y) sin(omega t - k y), with k^2 = omega/(2 kappa). Each
// hundredth of the run holds a tenth of a period.
TEST_F(HeavyBdfDefaults, FollowAWallThatSwings) {
  const FlatJson report = here.report_of(in_layer(R"toml(
    define.wave = "300 + exp(-3*y)*sin(18*t - 3*y)"
    scalar.diffusivity = 1
    exact.scalar = "wave"
    boundary.floor = {type = "wall", scalar = "wave"}
    boundary.lid = {type = "wall", scalar = "wave"}
    time.end = 3.5)toml"));
  EXPECT_LT(report.result("scalar_max_error"), 2e-4);
}

// The force lasts for a thousandth of the run, and leaves u = 2.
TEST_F(BdfDefaults, MissNoPulseOfTheForce) {
  const std::string command = with(R"toml(
    mesh = {elements = [1, 1, 1], degree = 1}
    fluid.force = ["t > 612.3 && t < 613.3 ? 2 : 0", 0, 0]
    time.end = 1000
    probe.a.at = [0, 0, 0])toml");
  EXPECT_NEAR(here.report_of(command + "--set time.cfl=100").result("probes.a.u"), 2, 0.01);
}

// Between stress-free plates, the roll of wavenumber k = pi/sqrt(2) grows at the rate
// sqrt(Ra k^2/q) - q, with q = k^2 + pi^2 and Pr = 1 (Rayleigh 1916).
TEST_F(HeavyBdfDefaults, GrowARollAtRayleighsRate) {
  const std::string command = in_layer(R"toml(
    mesh.upper = ["sqrt(8)", 1, 1]
    fluid = {kinematic_viscosity = 1, buoyancy = [0, 2000, 0]}
    initial.scalar = "1 - y + 1e-7*sin(pi*y)*cos(pi*x/sqrt(2))"
    boundary.floor = {type = "symmetry", scalar = 1}
    boundary.lid = {type = "symmetry", scalar = 0}
    time.end = 0.6)toml");
  (void)here.report_of(command + "--set mesh.elements=[3,1,1]");
  const auto history = here.table("history.csv");
  const std::vector<double>& times = history.at("time");
  const std::vector<double>& energies = history.at("kinetic_energy");
  const std::size_t last = times.size() - 1, earlier = last - 3;
  EXPECT_NEAR(std::log(energies[last] / energies[earlier]) / (2 * (times[last] - times[earlier])),
              11.015, 0.02);
}

TEST_F(HeavyBdfDefaults, LetAVortexLeave) {
  const FlatJson report = here.report_of(with(R"toml(
    define.e = "4/0.3*exp(-((x - 1.2)^2 + (y - 1)^2)/0.09)"
    mesh = {elements = [4, 4, 1], upper = [2, 2, 0.4], degree = 5, sides = ["in", "out", "side", "side", "periodic", "periodic"]}
    fluid.kinematic_viscosity = 2e-3
    initial.velocity = ["1 - (y - 1)*e", "(x - 1.2)*e", 0]
    time.end = 2
    boundary = {in = {type = "velocity", velocity = [1, 0, 0]}, out.type = "outflow", side.type = "symmetry"})toml"));
  EXPECT_NEAR(report.result("kinetic_energy"), 0.5, 0.005);
}

// The Reynolds number is 400, and the start is the steady flow with some noise.
TEST_F(HeavyBdfDefaults, LetAPressureDriveFluidIn) {
  const FlatJson report = here.report_of(with(R"toml(
    mesh = {elements = [2, 2, 1], upper = [4, 1, 1], degree = 4, sides = ["a", "b", "W", "W", "periodic", "periodic"]}
    fluid.kinematic_viscosity = 0.0025
    exact.velocity = ["4*y*(1 - y)", 0, 0]
    initial.perturbation = 1e-6
    time.end = 15
    boundary = {a = {type = "outflow", pressure = "32*nu"}, b.type = "outflow", W.type = "wall"})toml"));
  EXPECT_LT(report.result("velocity_error"), 1e-4);
}

TEST_F(BdfDefaults, KeepAPlaneMeshsFlowPlane) {
  Re2Mesh mesh = re2_box({2, 2, 1}, {2, 1, 1}, {"P", "P", "W", "W", "", ""});
  mesh.dimension = 2;
  here.write("plane.re2", re2_bytes(turned_and_shuffled(mesh, 1)));
  const std::string command = with(R"toml(
    mesh = {file = "plane.re2", degree = 3}
    initial.perturbation = 1
    time = {dt = 0.01, steps = 3}
    solver.pressure_tolerance = 1e-5
    probe = {a.at = [0.3, 0.4, 0.1], b.at = [0.3, 0.4, 0.6]})toml");
  const FlatJson plane = here.report_of(command);
  EXPECT_LT(plane.result("w_energy"), 1e-30);
  EXPECT_NEAR(plane.result("probes.a.u"), plane.result("probes.b.u"), 1e-14);
  EXPECT_GT(here.report_of(command + "--set 'initial.perturbation=1+z'").result("w_energy"), 1e-3);
}

TEST_F(BdfDefaults, FailAFlowThatRunsAwayAtAModestCflNumber) {
  const std::string command = with(R"toml(
    mesh = {elements = [3, 1, 1], degree = 4}
    fluid.kinematic_viscosity = 0
    initial = {velocity = [1, 0, 0], scalar = "sin(2*pi*x)"}
    time = {dt = 0.034, steps = 80})toml");
  here.expect_failure(command, 1, "from its first mean");
  here.expect_failure(command +
                          "--set scalar.enabled=false --set time.order=1 --set time.dt=0.01 "
                          "--set 'initial.velocity=[1,\"sin(2*pi*x)\",0]' --set time.steps=240",
                      1, "[runaway]");
  here.expect_no_warning(command + "--set time.cfl=0.3");
}

TEST_F(BdfDefaults, RefuseAnInletWithoutAScalar) {
  const std::string command = with(R"toml(
    mesh = {elements = [2, 1, 1], degree = 3, sides = ["in", "out", "W", "W", "periodic", "periodic"]}
    time = {dt = 0.02, steps = 9}
    boundary = {out.type = "outflow", W = {type = "wall", scalar = 1}})toml");
  const std::string inlet = "--set 'boundary.in={type=velocity, velocity=[1,0,0]}' ";
  here.expect_failure(command + inlet, 2, "give boundary.in.scalar");
  here.expect_no_warning(command + inlet + "--set boundary.in.scalar=0");
  here.expect_no_warning(command + inlet + "--set boundary.in.velocity=[0,0,1]");
  here.expect_failure(command + "--set 'boundary.in={type=outflow, pressure=5}'", 1,
                      "give boundary.in.scalar");
}

TEST_F(BdfDefaults, ReportNoAverageOfNothing) {
  const std::string command = duct_as_box(here) + "--set average.from=5 ";
  here.expect_failure(command + "--set time.end=1", 2, "average.from is not before time.end");
  here.expect_warning(command + "--set time.steps=1 --json report.json", "reports no averages");
  EXPECT_EQ(count_occurrences(here.read("report.json"), "duration"), 0);
}

TEST_F(BdfDefaults, DropNoAveragesInSilence) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const std::string command = bdf("tgv") + "--set mesh.elements=[1,1,1] --set mesh.degree=3 ";
  (void)here.report_of(command + "--set time.steps=2 --set average.from=0 --checkpoint-every 0");
  const std::string resumed =
      command + "--set time.steps=4 --restart checkpoint.h5 --output-dir on ";
  here.expect_failure(resumed, 2, "this deck has no average.from");
  here.expect_warning(resumed + "--set average.from=0.02", "averages are dropped");
}

TEST_F(BdfDefaults, RefuseWhatANekFileAsksForAndTheDeckLacks) {
  Re2Mesh mesh = re2_box({1, 1, 1}, {1, 1, 1}, {"W", "W", "A", "W", "W", "W"});
  const std::string command =
      with("mesh = {file = 'a.re2', degree = 2}\nboundary.A.type = 'symmetry'") + "--check ";
  const std::string plane = command + "--set mesh.ignore=axis --set scalar.enabled=true";
  for (const char* code : {"t", "T", "f", "F", "c"}) {
    mesh.elements[0].scalar[1].code = code;
    here.write("a.re2", re2_bytes(mesh));
    here.expect_failure(plane, 2, fmt::format("the face W_{} would be insulated", code));
  }
  here.expect_failure(command, 2, "is axisymmetric");
  here.expect_no_warning(plane + " --set 'boundary.W_c={type=wall, scalar_flux=0}'");
}

TEST_F(BdfDefaults, CountAFaceUnderEachOfItsGroups) {
  here.write("square.msh", R"msh($MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
4
1 0 0 0
2 2 0 0
3 2 1 0
4 0 1 0
$EndNodes
$Elements
6
1 1 2 7 1 1 2
2 1 2 7 2 2 3
3 1 2 7 3 3 4
4 1 2 7 4 4 1
5 1 2 8 1 1 2
6 3 2 9 1 1 2 3 4
$EndElements
)msh");
  const std::string command =
      with("mesh = {file = 'square.msh', degree = 2}\ntime.steps = 1\nboundary.7.type = 'wall'");
  const FlatJson report = here.report_of(command);
  EXPECT_NEAR(report.result("faces.7.area"), 6, 1e-12);
  EXPECT_NEAR(report.result("faces.8.area"), 2, 1e-12);
  here.expect_no_warning(command + "--set boundary.8.type=wall");
  here.expect_failure(command + "--set boundary.8.type=symmetry", 2, "their tables must agree");
}

// Its sides are parabolas, which pass inside the circle between their nodes.
TEST_F(BdfDefaults, PutAProbeOnACurvedWall) {
  const FlatJson report =
      here.report_of(bdf("pipe") +
                     "--set time.steps=0 --set mesh.degree=3 --set 'initial.velocity=[0,0,\"y\"]' "
                     "--set 'probe.inner.at=[\"0.5005*cos(0.2)\",\"0.5005*sin(0.2)\",1]'");
  EXPECT_NEAR(report.result("probes.inner.w"), 0.5 * std::sin(0.2), 1e-3);
}

TEST_F(BdfDefaults, TakeTheNamesOfVms) {
  const std::string command = duct_as_box(here) + "--set time.steps=3 ";
  expect_same_answer(
      here.report_of(command + "--set mesh.cells=[2,1,1] --set boundary.SYM.type=slip "
                               "--set fluid.dynamic_viscosity=0.1"),
      here.report_of(command + "--set mesh.elements=[2,1,1]"));
  here.expect_failure(with("mesh = {cells = [1, 1, 1], elements = [1, 1, 1]}"), 2, "given twice");
}

}  // namespace
}  // namespace tercet::testing
