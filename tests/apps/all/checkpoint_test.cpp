// Stopping and continuing, in every app.
#include <fmt/format.h>

#include <random>

#include "tests/apps/all/runs.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

const std::string save = "--checkpoint-every 0 ";
const std::string restart = "--restart checkpoint.h5 ";

std::string restart_from(const std::string& stored) {
  return "--restart '" + (data_folder() / "reference_outputs/checkpoints" / stored).string() + "' ";
}

class Restart : public AppFileTest {
 protected:
  void expect_continues(int step, const std::string& before, const std::string& after,
                        const std::string& options = "") const {
    const Workspace unbroken;
    const FlatJson expected = unbroken.report_of(app.to_step(9));
    if (step == 0 &&
        app.app ==
            "hydro") {  // which always takes a step, so stop it by a file that it cannot write
      here.expect_failure(
          "mkdir -p dump/0_1_state.txt; " + app.command + "--checkpoint-every 5 --dump dump", 3,
          "cannot write");
    } else {
      (void)here.report_of(before + app.to_step(step) + save);
    }
    const FlatJson report = here.report_of(after + app.to_step(9) + restart + options);
    EXPECT_EQ(report.number("/first_step"), step);
    expect_same_answer(report, expected);
    const char* logs = "cat *.csv; grep -h '^ Step  ' clover.out";
    EXPECT_EQ(here.run(logs).out, unbroken.run(logs).out);
  }

  // Each kill comes at a random moment after the first checkpoint, which every step replaces.
  void expect_survives_kills(int kills) const {
    std::mt19937 random(1);
    for (int kill = 0; kill < kills; ++kill) {
      const Outcome killed = here.run(
          fmt::format("rm -f checkpoint.h5; {} --checkpoint-every 1 & while [ ! -e checkpoint.h5 ] "
                      "&& kill -0 $!; do sleep 0.01; done; sleep {}; kill -9 $!; wait $!",
                      app.endless(), std::uniform_real_distribution(0.0, 0.1)(random)));
      ASSERT_EQ(killed.status, 128 + 9) << killed.err;
      expect_continues_rightly();
    }
  }

  void expect_continues_rightly() const {
    const auto step =
        std::lround(here.report_of(app.endless() + app.limit(0) + restart).number("/first_step"));
    const std::string command = app.endless() + app.limit(step + 2);
    expect_same_answer(here.report_of(command + restart), here.report_of(command));
  }
};
TERCET_ON_EVERY_APP(Restart);

class HeavyRestart : public Restart {};
TERCET_ON_EVERY_APP(HeavyRestart);

class LongRestart : public Restart {};
TERCET_ON_EVERY_APP(LongRestart);

TEST_P(Restart, GivesTheUnbrokenRunsBitsAndLogs) { expect_continues(5, "", ""); }

TEST_P(HeavyRestart, WorksAtTheFirstAndLastSteps) {
  for (const int step : {0, 1, 2, 9}) expect_continues(step, "", "");
}

TEST_P(HeavyRestart, GoesFromTwoRanksToThree) {
  if (mpirun(2).empty()) GTEST_SKIP() << "built without MPI";
  expect_continues(5, mpirun(2), mpirun(3));
}

TEST_P(HeavyRestart, GoesFromCpuToOpencl) {
  if (list_devices(Backend::opencl, {}).devices.empty())
    GTEST_SKIP() << "there is no OpenCL device";
  expect_continues(5, "", "", "--backend opencl");
}

TEST_P(HeavyRestart, GoesFromCpuToCudaAndBack) {
  if (list_devices(Backend::cuda, {}).devices.empty()) GTEST_SKIP() << "there is no CUDA device";
  const FlatJson expected = Workspace().report_of(app.to_step(6) + "--backend cpu");
  (void)here.report_of(app.to_step(2) + save + "--backend cpu");
  const FlatJson middle = here.report_of(app.to_step(4) + restart + save + "--backend cuda");
  EXPECT_EQ(middle.at("/backend"), "cuda");
  EXPECT_EQ(middle.number("/first_step"), 2);
  const FlatJson report = here.report_of(app.to_step(6) + restart + "--backend cpu");
  EXPECT_EQ(report.number("/first_step"), 4);
  app.app == "bdf" ? expect_close(report, expected) : expect_same_answer(report, expected);
}

TEST_P(HeavyRestart, SurvivesAFewKills) { expect_survives_kills(3); }
TEST_P(LongRestart, SurvivesAHundredKills) { expect_survives_kills(100); }

TEST_P(HeavyRestart, FollowsASchedulersSignal) {
  for (const std::string signal : {"TERM", "INT", "USR1"}) {
    here.expect_failure(
        fmt::format("rm -f checkpoint.h5; {} --checkpoint-every 100000000 & while [ ! -e "
                    "checkpoint.h5 ] && kill -0 $!; do sleep 0.01; done; kill -{} $!; wait $!",
                    app.endless(), signal),
        3, "stopped by SIG" + signal);
    expect_continues_rightly();
  }
}

// The files are in reference_outputs/checkpoints, and must never be made again.
TEST_P(Restart, OpensEveryFormatVersion) {
  const std::string command = app.stored + app.limit(6);
  const FlatJson unbroken = Workspace().report_of(command);
  // Of commits 86b6102 and cd4a2de, and of release 0.2.0.
  for (const char* release : {"_v1.h5", "_v1_with_physics.h5", "_v2.h5"}) {
    const FlatJson report = here.report_of(command + restart_from(app.app + release));
    EXPECT_EQ(report.number("/first_step"), 3);
    if (app.app == "vms" && release[2] == '1') continue;  // see VmsInput: its outflow has changed
    for (const auto& [key, value] : unbroken) {
      if (key.starts_with("/results/")) {
        EXPECT_NEAR(report.number(key), std::stod(value), 1e-10 * std::abs(std::stod(value)))
            << key;
      }
    }
  }
}

// Commit cd4a2de ran the first two samples.
TEST(EnsembleRestart, OpensFormatVersion1) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const FlatJson report = Workspace().report_of(
      hydro("test_problem_1") + "--vary state.2.density=1,1,1 " + restart_from("ensemble_v1.h5"));
  EXPECT_EQ(report.at("/verdict"), "passed");
  EXPECT_EQ(report.at("/steps_taken"), report.at("/steps"));
  EXPECT_EQ(report.at("/samples/0/checksum"), report.at("/samples/1/checksum"));
  EXPECT_NEAR(report.number("/samples/0/results/kinetic_energy"),
              report.number("/samples/2/results/kinetic_energy"), 1e-13);
}

TEST_P(Restart, ChangesThePhysicsOnlyIfAsked) {
  (void)here.report_of(app.to_step(2) + "--set " + app.varied + "=0.5 " + save);
  const std::string command = app.to_step(3) + restart + "--set " + app.varied;
  EXPECT_EQ(count_occurrences(here.run(command + "=0.5").err, "other physics"), 0);
  here.expect_failure(app.to_step(3) + restart, 2, app.varied + " was 0.5, and is now");
  here.expect_warning(command + "=0.7", app.varied + " was 0.5, and is now 0.7");
  here.expect_warning(app.to_step(3) + restart + "--allow unasked-physics",
                      app.varied + " was 0.5");
}

TEST_P(Restart, ListsThePhysicsThatDiffersFromFormatVersion1) {
  const std::string command = app.stored + app.limit(4) + restart_from(app.app + "_v1.h5");
  EXPECT_EQ(count_occurrences(here.run(command + "--output-dir same").err, "other physics"), 0);
  here.expect_warning(command + "--set " + app.varied + "=0.7", ", and is now 0.7");
}

TEST_P(HeavyRestart, RefusesADamagedOrForeignCheckpoint) {
  (void)here.report_of(app.to_step(2) + save);
  const std::string whole = here.read("checkpoint.h5");
  here.expect_failure(app.to_step(4) + app.other_mesh + restart, 2, "another mesh");
  here.expect_failure((app.app == "hydro" ? vms() : hydro()) + restart, 2,
                      "it is from tercet-" + app.app);
  here.expect_failure(app.to_step(4) + "--restart absent.h5", 2, "absent.h5");
  for (const std::size_t place :
       {std::size_t{9}, std::size_t{300}, whole.size() / 2, whole.size() - 9}) {
    here.write("checkpoint.h5", whole.substr(0, place));
    here.expect_failure(app.to_step(4) + restart, 2, "damaged");
    std::string altered = whole;
    altered[place] ^= 1;
    here.write("checkpoint.h5", altered);
    here.expect_failure(mpirun(2) + app.to_step(4) + restart, 2, "damaged");
  }
}

// A limit on the size of files stands in for a full disk.
TEST_P(HeavyRestart, KeepsTheEarlierCheckpointIfItCannotWrite) {
  (void)here.report_of(app.to_step(2) + save);
  const std::string earlier = here.read("checkpoint.h5");
  here.write("limited", "rm -f wall_shear.csv; ulimit -f 20; exec \"$@\"");
  here.expect_failure("sh limited " + app.to_step(4) + restart + save, 3,
                      "cannot write ./checkpoint.h5: File too large");
  EXPECT_EQ(here.read("checkpoint.h5"), earlier);
  EXPECT_EQ(here.run("ls | grep partial").out, "");
  here.expect_failure(mpirun(2) + app.endless() + save + "--output-dir checkpoint.h5/out", 3,
                      "cannot write checkpoint.h5/out");
}

class VmsRestart : public AppFileTest {};
INSTANTIATE_TEST_SUITE_P(, VmsRestart, ::testing::Values(app_runs().back()),
                         ::testing::PrintToStringParamName());

TEST_P(VmsRestart, ReachesALaterEndWithAnotherStep) {
  (void)here.report_of(app.command + "--allow flow-imbalance --set time.end=0.01 " + save);
  const std::string later = app.command + "--allow flow-imbalance --set time.end=0.0257 ";
  const FlatJson expected = here.report_of(later + restart);
  EXPECT_NEAR(expected.number("/time"), 0.0257, 1e-16);
  (void)here.report_of(later + restart + save + app.limit(13));
  expect_same_answer(here.report_of(later + restart), expected);
}

}  // namespace
}  // namespace tercet::testing
