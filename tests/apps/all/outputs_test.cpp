// That no run loses a file, or leaves one that misleads.
#include <fmt/format.h>

#include "tests/apps/all/runs.h"

namespace tercet::testing {
namespace {

class Outputs : public AppFileTest {};
TERCET_ON_EVERY_APP(Outputs);

TEST_P(Outputs, NeverReplaceEachOther) {
  const std::string command = app.to_step(1) + "--checkpoint-every 0 --fields-every 0 --json ";
  ASSERT_EQ(here.run("ln -s checkpoint.h5 link").status, 0);
  for (const std::string& name :
       {app.log(), std::string("./checkpoint.h5"), std::string("link"), std::string("fields.xdmf"),
        std::string("fields/step_00000001.h5")}) {
    here.expect_failure(command + name, 2, "would overwrite the output");
  }
}

TEST_P(Outputs, NeverReplaceAnInput) {
  (void)here.report_of(app.to_step(1) + "--checkpoint-every 0");
  ASSERT_EQ(here.run("mv checkpoint.h5 old.h5 && ln report.json twin.json && mkdir before && cp "
                     "old.h5 report.json before")
                .status,
            0);
  for (const char* options :
       {"--restart old.h5 --json old.h5", "--reference report.json --json report.json",
        "--reference report.json --json twin.json"}) {
    here.expect_failure(app.to_step(1) + options, 2, "would overwrite the input");
  }
  EXPECT_EQ(here.run("cmp old.h5 before/old.h5 && cmp twin.json before/report.json && cmp "
                     "report.json twin.json")
                .status,
            0);
}

TEST_P(Outputs, OfASecondRunInOneFolderGoToASubfolder) {
  const Outcome both = here.run(
      fmt::format("{} --checkpoint-every 100000000 2>/dev/null & while [ ! -e checkpoint.h5 ] && "
                  "kill -0 $!; do sleep 0.01; done; {}; kill -9 $!; wait",
                  app.endless(), app.to_step(2)));
  EXPECT_THAT(both.err,
              ::testing::HasSubstr("another run is writing to ., so this one writes to ./run-2"));
  EXPECT_TRUE(here.exists("run-2/" + app.log()));
  const std::string after_the_kill = here.run(app.to_step(2)).err;
  EXPECT_EQ(count_occurrences(after_the_kill, "another run"), 0);
}

TEST_P(Outputs, OfARerunLeaveNoStaleFrames) {
  (void)here.report_of(app.to_step(4) + "--fields-every 1");
  here.write("fields/notes.txt", "mine");
  (void)here.report_of(app.to_step(2) + "--fields-every 2");
  EXPECT_EQ(here.run("ls fields").out, "mesh.h5\nnotes.txt\nstep_00000000.h5\nstep_00000002.h5\n");
  here.expect_warning(app.to_step(1), "fields.xdmf is of an earlier run");
}

TEST_P(Outputs, OfARerunLeaveNoStaleSamples) {
  const std::string command = app.to_step(1) + "--vary " + app.varied;
  (void)here.report_of(command + "=0.5,0.7,0.9");
  (void)here.report_of(command + "=0.5,0.7");
  EXPECT_EQ(here.run("ls samples").out, "00000\n00001\n");
  here.expect_warning(app.to_step(1), "ensemble.csv is of an earlier run");
  here.expect_warning(command + "=0.5,0.7", app.log() + " is of an earlier run");
}

TEST_P(Outputs, OfAnotherRunEarnARestartAWarning) {
  (void)here.report_of(app.to_step(1) + "--checkpoint-every 0 --output-dir first");
  const std::string command = app.to_step(2) + "--restart first/checkpoint.h5 --output-dir ";
  for (const char* folder : {"first", "second"}) {
    EXPECT_EQ(count_occurrences(here.run(command + folder).err, "already holds"), 0) << folder;
  }
  here.expect_warning(command + "second", "second already holds output");
}

// Linux counts a process's written bytes, and adds them to its parent's when it ends.
TEST(HeavyFieldSeries, WritesBytesInProportionToItsFrames) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const Workspace here;
  if (!here.exists("/proc/self/io")) GTEST_SKIP() << "this system does not count bytes";
  const auto bytes_for = [&](int frames) {
    here.write("counted", "\"$@\"; sed -n 's/^wchar: //p' /proc/$$/io; true");
    return std::stod(here.run(fmt::format("sh counted {} --set x_cells=2 --set y_cells=2 --set "
                                          "end_time=1e9 --set end_step={} --fields-every 1 --quiet",
                                          hydro("sod_x"), frames))
                         .out);
  };
  EXPECT_LT(bytes_for(100), 2.1 * bytes_for(50));
}

}  // namespace
}  // namespace tercet::testing
