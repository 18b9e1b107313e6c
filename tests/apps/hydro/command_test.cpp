// The command line, as a user meets it.
#include <gmock/gmock.h>

#include "tests/apps/hydro/commands.h"

namespace tercet::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class HydroCommand : public ::testing::Test {
 protected:
  void expect_failure(const std::string& command, int status, const std::string& message) const {
    const Outcome outcome = here.run(command);
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }

  Workspace here;
};

TEST_F(HydroCommand, ReportsARun) {
  const FlatJson report = here.report_of(hydro("thin") + "--output-dir 'new folder/below'");
  const std::map<std::string, std::string> expected{
      {"/schema", "1"}, {"/app", "hydro"}, {"/backend", "cpu"},
      {"/ranks", "1"},  {"/threads", "1"}, {"/first_step", "0"},
      {"/steps", "20"}, {"/work", "123"},  {"/verdict", "passed"}};
  for (const auto& [key, value] : expected) EXPECT_EQ(report.at(key), value) << key;
  for (const char* key :
       {"/time", "/step_seconds", "/setup_seconds", "/results/volume", "/results/mass",
        "/results/pressure", "/results/internal_energy", "/results/kinetic_energy"}) {
    EXPECT_GT(report.number(key), 0) << key;
  }
  EXPECT_THAT(report.at("/checksum"), ::testing::MatchesRegex("[0-9a-f]{16}"));
  EXPECT_NE(report.at("/device"), "");
  EXPECT_TRUE(here.exists("new folder/below/clover.out"));
  EXPECT_FALSE(here.exists("clover.out"));
}

TEST_F(HydroCommand, FindsAReferenceOnlyForAnUnchangedProblem) {
  ASSERT_EQ(here.run("cp " + shipped_deck("hydro/thin.in") + "clover.in").status, 0);
  EXPECT_EQ(here.report_of(hydro() + "--set kernels=staged").at("/verdict"), "passed");
  EXPECT_EQ(here.report_of(hydro() + "--set end_step=3").at("/verdict"), "unchecked");
  EXPECT_EQ(here.report_of(hydro("test_problem_1") + "--set x_cells=12").at("/verdict"),
            "unchecked");
}

TEST_F(HydroCommand, FailsAgainstAWrongReference) {
  here.write("wrong.json", R"({"mass": 1, "rel_tol": 1e-6})");
  expect_failure(hydro("thin") + "--reference wrong.json --quiet --json r.json", 1, "mass is ");
  EXPECT_EQ(FlatJson(here.read("r.json")).at("/verdict"), "failed");
  expect_failure(hydro("thin") + "--set test_problem=2", 1, "test_problem 2 gives 1.193");
  EXPECT_THAT(here.read("clover.out"), HasSubstr(" This test is considered NOT PASSED\n"));
}

TEST_F(HydroCommand, RefusesBadInputAndLosesNothing) {
  here.write("clover.out", "an earlier run");
  here.write("bad.in", "state 1 density=1 energy=1\n\nx_cels=4\n");
  here.write("huge.in", "state 1 density=1 energy=1\nx_cells=2000000\ny_cells=1000000\n");
  expect_failure(hydro() + "bad.in", 2, "bad.in:3: unknown keyword");
  expect_failure(hydro() + "absent.in", 2, "cannot read absent.in: No such file");
  expect_failure(hydro() + "huge.in", 2,
                 "huge.in:2: 2000000 x 1000000 cells with fused kernels "
                 "need 121.9 TiB of memory");
  expect_failure(hydro("thin") + "--reference absent.json", 2, "cannot read absent.json");
  expect_failure(hydro("thin") + "--team-size step_xz=8", 2, "did you mean 'step_xy'?");
  expect_failure(hydro("thin") + "--device 9", 2, "no cpu device matches");
  expect_failure(hydro("thin") + "--bogus", 2, "--bogus");
  here.write("good.in", "state 1 density=1 energy=1");
  expect_failure(hydro() + "good.in --json ./good.in", 2, "would overwrite the input good.in");
  EXPECT_EQ(here.read("clover.out"), "an earlier run");
}

TEST_F(HydroCommand, EndsAFailedRunWithStatusThree) {
  expect_failure(hydro("thin") + "--set max_timestep=1e-8", 3, "step 1: small timestep");
  EXPECT_THAT(here.read("clover.out"), Not(HasSubstr("Calculation complete")));
  here.write("file", "");
  expect_failure(hydro("thin") + "--output-dir file/below", 3,
                 "cannot write file/below/clover.out");
  expect_failure("ln -sf /dev/full clover.out && " + hydro("thin"), 3, "No space left");
}

TEST_F(HydroCommand, WarnsOnlyOfAStateThatPaintsNothing) {
  const Outcome blast = here.run(hydro("point_blast") + "--set end_step=1 --quiet");
  EXPECT_EQ(blast.out, "");
  EXPECT_THAT(blast.err, HasSubstr("point_blast.in:6: state 3 paints nothing"));
  EXPECT_EQ(count_occurrences(blast.err, "warning"), 1);
  // State 7 selects only ghost cells, but they paint vertices on the wall.
  EXPECT_EQ(here.run(hydro("overlap") + "--set end_step=1").err, "");
}

TEST_F(HydroCommand, AcceptsTheNameOfAFormerKernel) {
  EXPECT_EQ(here.run(hydro("thin") + "--team-size extrapolate=8").status, 0);
}

TEST_F(HydroCommand, ChecksADeckWithoutWriting) {
  const Outcome outcome = here.run(hydro("clover_bm4_short") + "--check");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, ContainsRegex("1920 x 1920 cells.* 24[0-9.]+ MiB"));
  EXPECT_FALSE(here.exists("clover.out"));
}

TEST_F(HydroCommand, ListsDevicesAndNeverFallsBack) {
  const std::string listing = here.run(hydro() + "--list-devices").out;
  EXPECT_THAT(listing, ContainsRegex("^cpu +0: .*\nopencl .*\ncuda "));
  expect_failure("CUDA_VISIBLE_DEVICES= " + hydro("thin") + "--backend cuda", 2, "no cuda device");
  EXPECT_THAT(here.run(hydro() + "--version").out, ContainsRegex("^tercet-hydro [0-9.]+\n$"));
}

TEST_F(HydroCommand, ProfilesEachKernel) {
  const FlatJson report = here.report_of(hydro("thin") + "--profile");
  EXPECT_EQ(report.number("/kernels/step_xy/calls"), 10);
  EXPECT_EQ(report.number("/kernels/step_xy/bytes"), 10 * 123 * 64);
  EXPECT_THAT(here.read("clover.out"),
              ContainsRegex("\nProfiler Output .*\nstep_xy +: +[0-9.]+ +[0-9.]+\n"));
}

TEST(HeavyHydroProgress, RedrawsOneLineOnATerminal) {
  const Workspace here;
  if (!here.has_program("script")) GTEST_SKIP() << "script is not installed";
  here.write("run", "exec timeout --foreground 4 " + hydro("clover_bm"));
  EXPECT_THAT(here.run("script -qc 'sh run' /dev/null").out,
              ContainsRegex("% done, [0-9a-z ]+ left\r\033\\[Kstep "));
}

void expect_published_energy(const std::string& deck, double energy, double tolerance) {
  const FlatJson report = Workspace().report_of("unset OMP_NUM_THREADS; " + hydro(deck));
  EXPECT_EQ(report.at("/verdict"), "passed") << deck;
  EXPECT_NEAR(report.number("/results/kinetic_energy") / energy, 1, tolerance) << deck;
}

// The energies are CloverLeaf's constants. Problems 168, 287 and 487 have only seven digits.
TEST(HeavyHydroProblems, MeetThePublishedEnergies) {
  expect_published_energy("test_problem_1", 1.82280367310258, 1e-10);
  expect_published_energy("clover_bm_short", 1.19316898756307, 1e-10);
  expect_published_energy("clover_bm16_very_short", 0.02465082, 3e-7);
  expect_published_energy("clover_bm2_short", 0.6062609, 1e-7);
}

TEST(LongHydroProblems, MeetThePublishedEnergies) {
  expect_published_energy("clover_bm16_short", 0.307475452287895, 1e-10);
  expect_published_energy("clover_bm4_short", 0.6088288, 1e-7);
  expect_published_energy("clover_bm16", 4.85350315783719, 1e-5);
}

// Problem 3 is ill-conditioned after t = 7, so CloverLeaf's own line says that it fails.
TEST(LongHydroProblems, PassProblem3OnWhatIsWellConditioned) {
  const Workspace here;
  const FlatJson report = here.report_of("unset OMP_NUM_THREADS; " + hydro("clover_bm"));
  EXPECT_EQ(report.at("/verdict"), "passed");
  EXPECT_THAT(here.read("report.json"), ::testing::HasSubstr("kinetic_energy_at_step_400"));
  EXPECT_THAT(here.read("clover.out"), ::testing::HasSubstr("This test is considered NOT PASSED"));
}

TEST(HydroProblems, FailProblem3OnAnotherMesh) {
  const Outcome outcome = Workspace().run(hydro("clover_bm") +
                                          "--set x_cells=16 --set y_cells=16 --set end_time=100 "
                                          "--set end_step=400 --set test_problem=3");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, ::testing::HasSubstr("kinetic_energy_at_step_400 is"));
  EXPECT_THAT(outcome.out,
              ::testing::HasSubstr("the verdict rests on the state before that, to 1e-12"));
}

TEST(LongHydroProblems, MatchCloverLeafOnTheLargestMeshes) {
  for (const char* deck : {"clover_bm8_short", "clover_bm32_short", "clover_bm64_short"}) {
    EXPECT_EQ(Workspace().report_of("unset OMP_NUM_THREADS; " + hydro(deck)).at("/verdict"),
              "passed");
  }
}

}  // namespace
}  // namespace tercet::testing
