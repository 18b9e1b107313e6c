// Meshes, faces and probes that do not fit together, and what the user is told of them.
#include <gmock/gmock.h>

#include "tests/apps/bdf/duct.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

class BdfRefuses : public ::testing::Test {
 protected:
  // Both a run and --check must refuse it, before they write anything.
  void expect_refused(const std::string& command, const std::string& cause) const {
    for (const char* options : {"", " --check"}) here.expect_failure(command + options, 2, cause);
    EXPECT_FALSE(here.exists("history.csv"));
  }

  Workspace here;
};

TEST_F(BdfRefuses, AFaceThatTheDeckLacks) {
  const Re2Mesh mesh = re2_box({2, 2, 1}, {2, 1, 1}, {"v", "O", "W", "SYM", "W", "lid"});
  const std::string command = duct_from_file(here, mesh);
  expect_refused(command, "the deck has no [boundary.lid]");
  expect_refused(command, "first on element 1");
  expect_refused(duct_as_box(here) + R"(--set 'mesh.sides=["v","O","W","SYM","W","lid"]')",
                 "at the upper end of z");
}

TEST_F(BdfRefuses, ATableThatTheMeshLacks) {
  expect_refused(bdf("pipe") + "--set boundary.walls.type=wall", "the mesh has no face 'walls'");
}

TEST_F(BdfRefuses, ATiltedSymmetryFace) {
  expect_refused(duct_from_file(here) + R"(--set 'mesh.map=["x","y+0.1*x","z"]')",
                 "the symmetry face 'SYM' must be normal to x, y or z");
}

// The second point is within the mesh's bounds, but beyond the pipe's wall.
TEST_F(BdfRefuses, AProbeOutsideTheMesh) {
  for (const char* place : {"at=[0,0,9]", "against=[0.36,0.36,1]"})
    expect_refused(bdf("pipe") + "--set probe.inner." + place, "'inner' lies outside the mesh");
}

TEST_F(BdfRefuses, AMapThatFoldsTheMesh) {
  expect_refused(duct_as_box(here) + R"map(--set 'mesh.map=["x+sin(3*x)","y","z"]')map",
                 "mesh.map leaves the mesh folded");
}

TEST_F(BdfRefuses, AMapThatBreaksPeriodicity) {
  expect_refused(duct_as_box(here) + R"(--set 'mesh.map=["x+0.2*x*z","y","z"]')",
                 "two sides of a periodic face different shapes");
}

// It takes a solve to find this out, which --check does not make.
TEST_F(BdfRefuses, AMeanVelocityThatWallsBlock) {
  here.expect_failure(bdf("pipe") + "--set fluid.mean_velocity=[1,0,0]", 2,
                      "no flow can pass along fluid.mean_velocity");
}

TEST_F(BdfRefuses, AMeanVelocityWithAnOutflow) {
  expect_refused(duct_as_box(here) + "--set fluid.mean_velocity=[0,0,1]", "'O' is an outflow");
}

TEST_F(BdfRefuses, TheFastDiagonalisationWhereItCannotServe) {
  const std::string fdm = "--set solver.preconditioner=fdm";
  expect_refused(duct_from_file(here) + fdm, "takes only a box");
  expect_refused(duct_as_box(here) + fdm, "takes no outflow");
  expect_refused(bdf("tgv") + "--set mesh.elements=[300,1,1] " + fdm, "at most 2048 nodes");
  here.expect_no_warning(bdf("tgv") + "--set mesh.elements=[300,1,1] --check");
}

TEST_F(BdfRefuses, ATruncatedMesh) {
  for (const std::string name : {"pipe.re2", "pipe.msh"}) {
    ASSERT_EQ(
        here.run(fmt::format("head -c 9000 {}> cut_{}", shipped_deck("bdf/" + name), name)).status,
        0);
    expect_refused(bdf("pipe") + "--set mesh.file=cut_" + name, "cut_" + name);
  }
}

class HeavyBdfMessages : public MpiTest {};

TEST_F(HeavyBdfMessages, SuggestMultigridOnSixteenRanks) {
  const std::string check = bdf("tgv") + "--set mesh.degree=3 --check ";
  here.expect_warning(mpirun(16) + check, "\"multigrid\" may be faster");
  here.expect_no_warning(mpirun(16) + check + "--set solver.preconditioner=multigrid");
  here.expect_no_warning(mpirun(2) + check);
}

// Only some ranks have the face at fault.
TEST_F(HeavyBdfMessages, ComeOnceFromSeveralRanks) {
  here.expect_failure(
      mpirun(3) + duct_from_file(here) + R"(--set 'mesh.map=["x","x > 1.6 ? y*x/1.6 : y","z"]')", 2,
      "must be normal to x, y or z");
}

}  // namespace
}  // namespace tercet::testing
