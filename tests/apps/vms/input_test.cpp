// The files that tercet-vms reads: which it takes, and when it doubts them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "common/io/hdf5_file.h"
#include "tests/apps/vms/commands.h"

namespace tercet::testing {
namespace {

class VmsInput : public ::testing::Test {
 protected:
  static std::string stored_mesh(const std::string& name) {
    return fmt::format("--set 'mesh.file={}' ",
                       (data_folder() / "reference_outputs/meshes" / (name + ".msh")).string());
  }

  Workspace here;
  const std::string pipe = vms("pipe") + "--set time.steps=5 --set time.ramp=0 ";
};

TEST_F(VmsInput, GivesOneAnswerForEveryFormOfAMesh) {
  const FlatJson expected = here.report_of(pipe + stored_mesh("tube_41"));
  for (const char* form : {"tube_40", "tube_22_parametric", "tube_41_parametric"}) {
    expect_same_answer(here.report_of(pipe + stored_mesh(form)), expected);
  }
  for (const char* form : {"tube_22_partitioned", "tube_41_partitioned_binary"}) {  // renumbered
    EXPECT_NEAR(here.report_of(pipe + stored_mesh(form)).number("/results/kinetic_energy") /
                    expected.number("/results/kinetic_energy"),
                1, 1e-10)
        << form;
  }
}

TEST_F(VmsInput, RefusesAFlowWithNoWayOut) {
  for (const std::string& launcher : {std::string(), mpirun(2)}) {
    here.expect_failure(
        launcher + pipe + stored_mesh("unjoined_boxes"), 2,
        "2 unjoined pieces, and the one with the faces 'inlet', 'wall' has no outlet");
  }
  here.expect_failure(
      vms() + cube(4) +
          R"(--set 'mesh.sides=["box","box","box","box","box","box"]' --set boundary.box.type=velocity --set 'boundary.box.velocity=[x,0,0]' --check)",
      2, "the mesh has no outlet");
  for (const char* deck : {"cavity_re100", "ethier_decaying", "shear", "uniform", "pipe"}) {
    here.expect_no_warning(vms(deck) + "--check");
  }
}

TEST_F(VmsInput, NeedsAnInnerFaceExplained) {
  here.write("two.msh",
             "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 "
             "1\n5 0 0 -1\n$EndNodes\n"
             "$Elements\n9\n1 4 2 9 9 1 2 3 4\n2 4 2 9 9 1 3 2 5\n3 2 2 2 2 1 2 3\n4 2 2 1 1 1 2 "
             "4\n5 2 2 1 1 2 3 4\n6 2 2 1 1 3 1 4\n"
             "7 2 2 1 1 1 2 5\n8 2 2 1 1 2 3 5\n9 2 2 1 1 3 1 5\n$EndElements\n");
  const std::string command = vms() + "--set mesh.file=two.msh --set boundary.1.type=wall --check ";
  here.expect_failure(command, 2, "[inner-face]");
  here.expect_no_warning(command + "--set boundary.2.type=interior");
  here.expect_failure(command + "--set boundary.3.type=interior", 2, "no face '3' lies inside");
}

// The values are those that commit cd4a2de gave, with the options that wrote each file.
TEST_F(VmsInput, ContinuesTheCheckpointsOfRelease01) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const auto from = [](const char* name) {
    return fmt::format("--restart '{}' ",
                       (data_folder() / "reference_outputs/checkpoints" / name).string());
  };
  for (const char* name : {"vms_v1.h5", "vms_v1_with_physics.h5"}) {
    const std::string duct = vms("duct") + "--set mesh.cells=[3,2,4] " + from(name);
    const FlatJson opened = here.report_of(duct + "--set time.steps=3");
    EXPECT_NEAR(opened.result("kinetic_energy") / 3.753510794066337e-07, 1, 1e-12);
    EXPECT_NEAR(opened.result("faces.inlet.pressure") / 0.011714016971355946, 1, 1e-12);
    here.expect_warning(duct + "--set time.steps=6", "[changed-method]");
  }
  // A lumped outlet is treated as it was, and gravity along its normal only moves out of the state.
  const FlatJson lumped = here.report_of(
      vms("duct") +
      "--set mesh.cells=[2,2,2] --set fluid.force=[0,0,-3] --set boundary.wall.type=wall --set "
      "boundary.inlet.type=inflow --set boundary.inlet.flow_rate=1 --set "
      "boundary.outlet.type=resistance --set boundary.outlet.resistance=100 --set "
      "boundary.outlet.backflow=false --set time.steps=60 " +
      from("vms_v1_with_gravity.h5"));
  EXPECT_NEAR(lumped.result("kinetic_energy") / 1.0897928363631393, 1, 1e-10);
  EXPECT_NEAR(lumped.result("faces.inlet.pressure") / 137.78362669088392, 1, 1e-10);
}

TEST_F(VmsInput, TakesAPathOnTheCommandLineFromTheWorkingDirectory) {
  here.write("pipe_v41_binary.msh", "not a mesh");
  for (const char* path : {"./pipe_v41_binary.msh", "pipe_v41_binary.msh"}) {
    here.expect_failure(pipe + "--set mesh.file=" + path, 2, "pipe_v41_binary.msh:1:");
  }
  here.expect_failure(pipe + "--set mesh.file=./pipe_v22_ascii.msh", 2, "pipe_v22_ascii.msh");
}

TEST_F(VmsInput, IsNotReplacedByTheReport) {
  here.write("in.flow", "0 -1\n1 -1\n");
  ASSERT_EQ(here.run("cp " + shipped_deck("vms/pipe.toml") +
                     shipped_deck("vms/pipe_v41_binary.msh") + ".")
                .status,
            0);
  for (const std::string name : {"pipe.toml", "pipe_v41_binary.msh", "in.flow"}) {
    const std::string before = here.read(name);
    here.expect_failure(vms() + "pipe.toml --set boundary.inlet.waveform=in.flow --json " + name, 2,
                        "would overwrite the input");
    EXPECT_EQ(here.read(name), before);
  }
}

TEST_F(VmsInput, MustNotChangeUnderAnEnsemble) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const std::string command =
      pipe + "--set boundary.inlet.waveform=in.flow --vary fluid.density=1,2 ";
  here.write("in.flow", "0 -1\n1 -1\n");
  (void)here.report_of(command + "--checkpoint-every 1");
  (void)here.report_of(command + "--restart checkpoint.h5");
  here.write("in.flow", "0 -2\n1 -2\n");
  here.expect_failure(command + "--restart checkpoint.h5", 2, "in.flow changed");
}

TEST_F(VmsInput, WarnsOfAnEarlierRunsProbe) {
  const std::string probed =
      vms("duct") + cube(3) + "--set time.steps=1 --set 'probe.a={from=[0,0,0],to=[0,0,1]}'";
  for (int run = 0; run < 2; ++run) here.expect_no_warning(probed);
  here.expect_warning(vms("duct") + cube(3) + "--set time.steps=1",
                      "probe_a.csv is of an earlier run");
}

TEST_F(VmsInput, SuggestsBothViscosities) {
  here.expect_failure(pipe + "--set fluid.viscosity=1", 2,
                      "'fluid.kinematic_viscosity' or 'fluid.dynamic_viscosity'");
}

}  // namespace
}  // namespace tercet::testing
