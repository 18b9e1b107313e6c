// That "passed", and the exit statuses 0 and 1, can be believed.
#include <fmt/format.h>

#include "tests/apps/all/runs.h"
#include "tests/support/text.h"

namespace tercet::testing {
namespace {

class Verdicts : public AppFileTest {};
TERCET_ON_EVERY_APP(Verdicts);

TEST_P(Verdicts, HoldARunToAChecksum) {
  const std::string command = app.to_step(2) + "--reference r.json ";
  const std::string checksum = here.report_of(app.to_step(2)).at("/checksum");
  const std::string report = here.read("report.json");
  const std::string other = (checksum[0] == '0' ? "1" : "0") + checksum.substr(1);

  here.write("r.json", R"({"checksum": ")" + checksum + R"("})");
  EXPECT_EQ(here.report_of(command).at("/verdict"), "passed");
  here.write("r.json", R"({"steps": 2, "checksum": ")" + other + R"("})");
  here.expect_failure(command, 1, "the bits differ");

  here.write("r.json", report);
  EXPECT_EQ(here.report_of(command + "--same-bits").at("/verdict"), "passed");
  here.write("r.json", replaced(report, checksum, other));
  EXPECT_EQ(here.report_of(command).at("/verdict"), "passed");
  here.expect_failure(command + "--same-bits", 1, "the bits differ");

  here.write("r.json", R"({"steps": 2})");
  here.expect_failure(command + "--same-bits", 2, "needs a checksum");
  here.expect_failure(app.to_step(2) + "--same-bits", 2, "needs a --reference");
}

TEST_P(Verdicts, OfAnEarlierRunDoNotOutliveAFailure) {
  (void)here.report_of(app.to_step(1));
  const std::string earlier = here.read("report.json");
  here.expect_failure(app.to_step(1) + "--json report.json --set nonsense=1", 2, "unknown key");
  EXPECT_FALSE(here.exists("report.json"));
  EXPECT_EQ(here.read("report.json.previous"), earlier);
  (void)here.report_of(app.to_step(1));
  EXPECT_FALSE(here.exists("report.json.previous"));
  here.expect_failure(app.to_step(1) + "--samples 0 --json report.json", 2, "error");
  EXPECT_FALSE(here.exists("report.json"));
}

// The loop ends only once the pipe has no reader.
TEST_P(Verdicts, AreWrittenThoughNobodyReadsTheMessages) {
  const Outcome outcome = here.run(fmt::format(
      "(while (echo x) 2>/dev/null; do :; done; {} --json r.json; echo $? >&2) | head -1",
      app.to_step(2)));
  EXPECT_THAT(outcome.err, ::testing::EndsWith("0\n"));
  EXPECT_EQ(FlatJson(here.read("r.json")).number("/steps"), 2);
}

TEST_P(Verdicts, NeedNoTemporaryFolder) {
  expect_same_answer(here.report_of("TMPDIR=/dev/null/absent " + app.to_step(1)),
                     here.report_of(app.to_step(1)));
}

TEST(ExitStatus, IsNot1WhenALibraryGivesUp) {
  const Outcome outcome =
      Workspace().run("OMP_NUM_THREADS=2 OMP_STACKSIZE=1000000G " + hydro("sod_x"));
  EXPECT_EQ(outcome.status, 3) << outcome.err;
}

// The built-in deck is test problem 1, whose second state has a density of 1.
class EnsembleVerdict : public ::testing::Test {
 protected:
  EnsembleVerdict() {
    here.write("case.in",
               "state 1 density=0.2 energy=1\n"
               "state 2 density=1 energy=2.5 geometry=rectangle xmin=0 xmax=5 ymin=0 ymax=2\n"
               "x_cells=10 y_cells=2 xmax=10 ymax=2 initial_timestep=0.04 max_timestep=0.04\n"
               "end_time=3 test_problem=1\n");
  }

  Workspace here;
  const std::string command = hydro() + "case.in ";
};

// A folder in place of a sample's log stops the run there.
TEST_F(EnsembleVerdict, StaysFailedAfterARestart) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const std::string run =
      command + "--set test_problem=1 --vary state.2.density=5,1,1 --checkpoint-every 1 ";
  ASSERT_EQ(here.run("mkdir -p samples/00002/clover.out").status, 0);
  here.expect_failure(run, 3, "cannot write");
  ASSERT_EQ(here.run("rm -r samples").status, 0);
  here.expect_failure(run + "--restart checkpoint.h5", 1, "sample 0: kinetic_energy is");
}

TEST_F(EnsembleVerdict, KeepsTheWarningsOfItsSamplesThroughARestart) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  const std::string run = command + "--vary end_time=1e-4,1 --checkpoint-every 0 ";
  for (const char* options : {"", "--restart checkpoint.h5"})
    here.expect_warning(run + options, "sample 0: the last step is not shortened");
}

TEST_F(EnsembleVerdict, IsPassedOnlyIfEverySampleIs) {
  EXPECT_EQ(here.report_of(command + "--vary state.2.density=1,1").at("/verdict"), "passed");
  EXPECT_EQ(here.report_of(command + "--vary state.2.density=1,5").at("/verdict"), "unchecked");
  here.expect_failure(command + "--vary state.2.density=1,1e308", 1, "[lost-sample]");
}

}  // namespace
}  // namespace tercet::testing
