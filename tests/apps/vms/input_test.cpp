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
