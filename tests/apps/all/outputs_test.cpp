// That no run loses a file, or leaves one that misleads.
#include <fmt/format.h>

#include <iterator>
#include <random>
#include <set>
#include <sstream>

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

TEST_P(Outputs, InALinkedFolderOutliveARerunThatFails) {
  ASSERT_EQ(here.run("mkdir scratch out && ln -s ../scratch out/fields").status, 0);
  const std::string options = "--fields-every 1 --output-dir out ";
  (void)here.report_of(app.to_step(1) + options);
  const std::string frame = here.read("scratch/step_00000001.h5");
  ASSERT_EQ(here.run("mkdir scratch/step_00000002.h5").status, 0);
  here.expect_failure(app.to_step(2) + options + "--set " + app.varied + "=0.7", 3, "cannot write");
  EXPECT_EQ(here.run("cat $(find . -path '*earlier-1*' -name step_00000001.h5)").out, frame);
  EXPECT_EQ(here.run("test -L out/fields").status, 0);
}

TEST_P(Outputs, OfARerunLeaveNoStaleSamples) {
  const std::string command = app.to_step(1) + "--vary " + app.varied;
  (void)here.report_of(command + "=0.5,0.7,0.9");
  (void)here.report_of(command + "=0.5,0.7");
  EXPECT_EQ(here.run("ls samples").out, "00000\n00001\n");
  here.expect_warning(app.to_step(1), "ensemble.csv is of an earlier run");
  here.expect_warning(command + "=0.5,0.7", " is of an earlier run");
  EXPECT_FALSE(here.exists(app.log()));
}

TEST_P(Outputs, OfAnotherRunAreNotJoinedToARestart) {
  const std::string other = "--set " + app.varied + "=0.7 ";
  (void)here.report_of(app.to_step(2) + "--checkpoint-every 0 --output-dir first");
  (void)here.report_of(app.to_step(4) + other + "--checkpoint-every 0 --output-dir second");
  const std::string earlier = here.read("second/checkpoint.h5");
  for (const char* folder : {"second", "third"})
    (void)here.report_of(app.to_step(4) +
                         "--restart first/checkpoint.h5 --checkpoint-every 0 --output-dir " +
                         folder);
  const auto steps_in = [&](const std::string& folder) {
    return here.run(fmt::format("grep -E '^( Step  |[0-9])' {}/{}", folder, app.log())).out;
  };
  EXPECT_EQ(steps_in("second"), steps_in("third"));
  EXPECT_EQ(here.read("second/earlier-1/checkpoint.h5"), earlier);
}

class HeavyOutputs : public Outputs {
 protected:
  // The checksums of the files below the folder that match a name.
  [[nodiscard]] std::set<std::string> contents(const std::string& name) const {
    std::istringstream sums(
        here.run("find out -type f -name '" + name + "' -exec cksum {} + | cut -d ' ' -f 1").out);
    return {std::istream_iterator<std::string>(sums), {}};
  }
};
TERCET_ON_EVERY_APP(HeavyOutputs);

// Runs, restarts, refusals, failures and signals in one folder. A result may go only once a later
// one is whole, and a checkpoint only to its own continuation.
TEST_P(Outputs, OutliveARerunWhoseAnswerDoesNotStand) {
  const std::string command = app.to_step(2) + "--fields-every 0 ";
  (void)here.report_of(command);
  const std::string log = here.read(app.log());
  here.write("wrong.json", R"({"source": "made up", "steps": 3})");
  here.expect_failure(command + "--reference wrong.json", 1, "steps is 2");
  EXPECT_EQ(here.read("earlier-1/" + app.log()), log);
  EXPECT_TRUE(here.exists("earlier-1/fields.xdmf"));
}

TEST_P(Outputs, OfOtherPhysicsDoNotStayBesideARestarts) {
  (void)here.report_of(app.to_step(2) + "--checkpoint-every 0");
  const std::string resumed = app.to_step(4) + "--restart checkpoint.h5 ";
  (void)here.report_of(resumed + "--fields-every 0");
  here.expect_warning(resumed + "--set " + app.varied + "=0.7", "is of an earlier run");
  EXPECT_FALSE(here.exists("fields.xdmf"));
}

TEST_P(HeavyOutputs, OutliveEveryRunThatDoesNotFinish) {
  std::mt19937 random(5);
  std::set<std::string> results, checkpoints;
  std::string physics;  // of out/checkpoint.h5
  long saved_step = 0;
  for (int turn = 0; turn < 30; ++turn) {
    const bool restarts = saved_step > 0 && random() % 2 == 0;
    if (!restarts) physics = fmt::format("--set {}=0.{} ", app.varied, 5 + random() % 3);
    const long last = (restarts ? saved_step : 0) + 2;
    const std::string options = physics + "--output-dir out --fields-every 2 " +
                                (restarts ? "--restart out/checkpoint.h5 " : "");
    const auto way = random() % 4;
    SCOPED_TRACE(fmt::format("turn {}, way {}, {}", turn, way, options));
    if (way == 0) {
      if (restarts)
        checkpoints.erase(here.run("printf %s $(cksum <out/checkpoint.h5 | cut -d ' ' -f 1)").out);
      const std::string command = app.to_step(last) + options + "--checkpoint-every 0";
      const std::string checksum = here.report_of(command).at("/checksum");
      const Workspace unbroken;
      EXPECT_EQ(checksum, unbroken.report_of(app.to_step(last) + physics).at("/checksum"));
      const std::string steps = "grep -hE '^( Step  |[0-9])' ";
      EXPECT_EQ(here.run(steps + "out/" + app.log()).out, unbroken.run(steps + app.log()).out);
      std::istringstream sums(
          here.run("cksum out/" + app.log() + " out/fields/* | cut -d ' ' -f 1").out);
      results = {std::istream_iterator<std::string>(sums), {}};
      checkpoints.merge(contents("checkpoint.h5"));
      saved_step = last;
    } else if (way == 1) {
      here.expect_failure(app.to_step(last) + options + "--set nonsense=1", 2, "unknown key");
    } else if (way == 2) {  // a folder in place of the last frame
      const std::string frame = fmt::format("out/fields/step_{:08}.h5", last + 1);
      here.expect_failure(fmt::format("mkdir -p {0}; {1}; s=$?; rmdir {0}; exit $s", frame,
                                      app.to_step(last + 1) + options),
                          3, "cannot write");
    } else if (!restarts) {
      const Outcome stopped = here.run(
          fmt::format("{} --checkpoint-every 100000000 2>said & while ! grep -q running "
                      "out/.tercet.run && kill -0 $!; do sleep 0.01; done; kill $!; wait $!",
                      app.endless() + options + "--fields-every 0"));
      EXPECT_NE(stopped.status, 0);
    }
    if (way != 0 && !restarts) saved_step = 0;
    EXPECT_THAT(contents("*"), ::testing::IsSupersetOf(results));
    EXPECT_THAT(contents("checkpoint.h5"), ::testing::IsSupersetOf(checkpoints));
  }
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
