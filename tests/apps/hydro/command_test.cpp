// The command line, as a user meets it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "common/io/hdf5_file.h"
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
      {"/schema", "2"}, {"/app", "hydro"}, {"/backend", "cpu"},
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
  EXPECT_EQ(here.report_of(hydro() + "--set end_step=3 --allow drift").at("/verdict"), "unchecked");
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
                 "need 151.0 TiB of memory");
  expect_failure(hydro("thin") + "--reference absent.json", 2, "cannot read absent.json");
  expect_failure(hydro("thin") + "--team-size step_xz=8", 2, "did you mean 'step_xy'?");
  expect_failure(hydro("thin") + "--device 9", 2, "no cpu device matches");
  expect_failure(hydro("thin") + "--bogus", 2, "--bogus");
  here.write("good.in", "state 1 density=1 energy=1");
  expect_failure(hydro() + "good.in --json ./good.in", 2, "would overwrite the input good.in");
  EXPECT_EQ(here.read("clover.out"), "an earlier run");
}

TEST_F(HydroCommand, EndsAFailedRunWithStatusThree) {
  expect_failure(hydro("thin") + "--set timestep_rise=0.01", 3, "step 5: small timestep");
  EXPECT_THAT(here.read("clover.out"), Not(HasSubstr("Calculation complete")));
  here.write("file", "");
  expect_failure(hydro("thin") + "--output-dir file/below", 3,
                 "cannot write file/below/clover.out");
  expect_failure("ln -sf /dev/full clover.out && " + hydro("thin"), 3, "No space left");
}

TEST_F(HydroCommand, RefusesAStateThatPaintsNothing) {
  for (const std::string shape : {"point xmin=0 ymin=0", "circle xmin=20 ymin=20 radius=1",
                                  "rectangle xmin=111 xmax=120 ymin=0 ymax=9"}) {
    here.write("clover.in", "state 1 density=1 energy=1\nstate 2 density=1 geometry=" + shape);
    for (const char* options : {"", "--check"})
      expect_failure(hydro() + options, 2, "clover.in:2: state 2 paints nothing");
    EXPECT_FALSE(here.exists("clover.out"));
  }
  // State 7 selects only ghost cells, but they paint vertices on the wall.
  EXPECT_EQ(here.run(hydro("overlap") + "--set end_step=1").err, "");
}

// By the Riemann solution, 0.495 of the kinetic energy is left at t = 0.2.
TEST_F(HydroCommand, StopsGasThatStartsInMotionAtAWall) {
  for (const std::string deck : {"xvel=0.5\nx_cells=400 y_cells=4 xmax=1 ymax=0.01",
                                 "yvel=-0.5\nx_cells=4 y_cells=400 xmax=0.01 ymax=1"}) {
    here.write("clover.in", "end_time=0.2\nstate 1 density=1 energy=2.5 " + deck);
    const FlatJson report = here.report_of(hydro());
    EXPECT_NEAR(report.result("kinetic_energy") / 0.00125, 0.495, 0.005);
    EXPECT_NEAR(report.result("mass_drift"), 0, 1e-12);
    EXPECT_NEAR(here.report_of(hydro() + "--set open_walls=true").result("kinetic_energy"), 0.00125,
                1e-12);
  }
}

TEST_F(HydroCommand, RefusesAColdGasInMotion) {
  here.write("clover.in",
             "state 1 density=1 xvel=-1\nx_cells=200 y_cells=2 xmax=1 ymax=0.01 end_step=2");
  expect_failure(hydro(), 2, "clover.in:1: state 1 moves with no internal energy");
  EXPECT_EQ(here.run(hydro() + "--set state.1.energy=1e-6").status, 0);
}

TEST_F(HydroCommand, ContinuesNoOutFileOfAnotherRun) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  (void)here.report_of(hydro("sod_x") +
                       "--output-dir p --out p.out --set end_step=2 --checkpoint-every 0");
  (void)here.report_of(hydro("sod_x") +
                       "--output-dir q --out q.out --set end_step=5 --set state.2.density=2");
  const std::string other = here.read("q.out");
  const std::string command =
      hydro("sod_x") + "--output-dir p --restart p/checkpoint.h5 --set end_step=3 --out ";
  for (const auto& [name, steps] : {std::pair<std::string, int>{"p.out", 3}, {"q.out", 1}}) {
    (void)here.report_of(command + name);
    EXPECT_EQ(count_occurrences(here.read(name), " control "), steps);
  }
  EXPECT_EQ(here.read("earlier-1/q.out"), other);
}

TEST_F(HydroCommand, FailsForDriftUnlessAReferenceCoversIt) {
  const FlatJson covered = here.report_of(hydro("point_blast"));
  EXPECT_LT(covered.result("energy_drift"), -0.1);
  const std::string command = hydro("point_blast") + "--set end_step=149 ";
  expect_failure(command + "--json r.json", 1, "the total energy changed by -14");
  const FlatJson failed(here.read("r.json"));
  EXPECT_EQ(failed.at("/verdict"), "failed");
  EXPECT_EQ(failed.at("/findings/0/code"), "drift");
  EXPECT_THAT(here.read("clover.out"), HasSubstr("Calculation complete"));
  EXPECT_EQ(here.report_of(command + "--allow drift").at("/findings/0/allowed"), "true");
}

// Powers of two scale every operation exactly.
TEST_F(HydroCommand, TakesTheSameStepsInAnyUnitOfTime) {
  const auto run = [&](double length) {
    here.write(
        "clover.in",
        fmt::format(
            "state 1 density=0.125 energy=2\nx_cells=100 y_cells=2 xmax={0} ymax={0} end_time={1} "
            "initial_timestep={0}\n"
            "state 2 density=1 energy=2.5 geometry=rectangle xmin=0 xmax={2} ymin=0 ymax={0}",
            length, 0.2 * length, 0.5 * length));
    const FlatJson report = here.report_of(hydro());
    return std::pair(report.number("/steps"), report.result("kinetic_energy") / (length * length));
  };
  for (const double length : {0x1p-30, 0x1p17}) {
    EXPECT_EQ(run(length).first, run(1).first);
    EXPECT_NEAR(run(length).second / run(1).second, 1, 1e-6);
  }
}

TEST_F(HydroCommand, TakesCheckpointsAndTheDeviceFromItsDeck) {
  if (hdf5_is_built_in()) {
    (void)here.report_of(hydro("sod_x") + "--set checkpoint_frequency=50 --set cuda_device=7");
    EXPECT_TRUE(here.exists("checkpoint.h5"));
  }
  if (count_occurrences(here.run(hydro() + "--list").out, "opencl 0") == 0) return;
  const std::string command =
      hydro("sod_x") + "--backend opencl --set opencl_device=77 --team-size no=1 ";
  expect_failure(command, 2, "no opencl device matches");
  expect_failure(command + "--device 0", 2, "has no kernel 'no'");
}

TEST_F(HydroCommand, SaysWhereItsReferencesCannotBeFound) {
  ASSERT_EQ(here.run("mkdir bin && cp " + program("tercet-hydro") + "bin").status, 0);
  const Outcome outcome =
      here.run("bin/tercet-hydro --backend cpu " + shipped_deck("hydro/sod_x.in"));
  if (outcome.status == 127) GTEST_SKIP() << "the copy cannot find its libraries";
  EXPECT_THAT(outcome.out, HasSubstr("unchecked (the program cannot find its references)"));
  EXPECT_THAT(here.run(hydro("benchmark_burn_in")).out, HasSubstr("against regression values in"));
}

TEST_F(HydroCommand, ChecksADeckWithoutWriting) {
  const Outcome outcome = here.run(hydro("clover_bm4_short") + "--check");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out,
              ContainsRegex("1920 x 1920 cells.* (29|30|31)[0-9.]+ MiB"));  // by the padding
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
  EXPECT_EQ(report.number("/kernels/step_xy/bytes"), 10 * 123 * 80);
  EXPECT_THAT(here.read("clover.out"),
              ContainsRegex("\nProfiler Output .*\nstep_xy +: +[0-9.]+ +[0-9.]+\n"));
}

TEST(HydroUnits, AreRefusedIfTheyWouldSwitchOffTheViscosity) {
  const Workspace here;
  const std::string command = hydro("sod_x") + "--check --set state.1.density=1e-24 ";
  here.expect_failure(command + "--set state.2.density=8e-24", 2, "Multiply every density by 1e2");
  here.expect_no_warning(command);
  here.expect_no_warning(command + "--set state.2.density=8e-24 --precision single");
}

// Each limit, from both sides. The tube's two states have an energy of 2 and 2.5.
TEST_F(HydroCommand, RefusesInSingleWhatFloatsCannotHold) {
  const std::string tube = hydro("sod_x") + "--check ";
  const std::string level = "--set state.1.density=1 --set state.1.energy=2.5 ";
  const std::string contact =
      "--set state.1.density=0.1 --set state.1.energy=25 --set open_walls=1 ";
  const auto moving_at = [](const std::string& speed) {
    return "--set state.1.xvel=" + speed + " --set state.2.xvel=" + speed + " ";
  };
  const std::vector<std::array<std::string, 3>> cases{
      {"weak-waves", level + "--set state.2.energy=2.501", level + "--set state.2.energy=2.52"},
      {"weak-waves", level + "--set state.2.xvel=1e-4", level + "--set state.2.xvel=1e-2"},
      {"weak-waves", level + "--set noise=1e-4", level},
      {"weak-waves", contact + moving_at("1e-4"), contact + moving_at("1e-2")},
      {"short-steps", contact + moving_at("1e-2") + "--set max_timestep=1e-7", contact},
      {"density-contrast", "--set state.1.density=1e-6", "--set state.1.density=1e-4"},
      {"short-steps", "--set max_timestep=1e-8", "--set max_timestep=1e-6"},
      {"short-steps", "--set ymax=1e-7", "--set ymax=1e-5"}};
  for (const auto& [code, beyond, within] : cases) {
    here.expect_failure(tube + beyond + " --precision single", 2, "[" + code + "]");
    here.expect_no_warning(tube + beyond);
    here.expect_no_warning(tube + within + " --precision single");
  }
}

TEST_F(HydroCommand, JudgesInSingleOnlyTheStatesAndDirectionsThatCount) {
  const auto halves = [&](const std::string& right, const std::string& more) {
    here.write("deck.in",
               "state 1 density=1e-9 energy=1\n"
               "state 2 density=1 energy=2.5 geometry=rectangle xmin=0 xmax=.5 ymin=0 ymax=1\n"
               "state 3 density=1 energy=" +
                   right + " geometry=rectangle xmin=.5 xmax=1 ymin=0 ymax=1\nxmax=1 ymax=1 " +
                   more);
    return hydro() + "deck.in --check --precision single";
  };
  here.expect_failure(halves("2.5000001", ""), 2, "[weak-waves]");
  here.expect_no_warning(halves("2.525", "x_cells=1000 y_cells=2"));
}

TEST_F(HydroCommand, FailsInSingleOnceAWaveHasSpreadIntoTheRounding) {
  here.write("deck.in",
             "state 1 density=1 energy=2.5\n"
             "state 2 density=1 energy=2.51 geometry=rectangle xmin=0 xmax=.01 ymin=0 ymax=.01\n"
             "x_cells=100 y_cells=100 xmax=1 ymax=1 initial_timestep=1e-3 end_time=0.7");
  const std::string run = hydro() + "deck.in --precision single ";
  EXPECT_EQ(here.run(run + "--set end_step=3").status, 0);
  here.expect_failure(run, 1, "[weak-waves]");
}

// On a mesh that the device holds as it is, and on one that it turns.
TEST_F(HydroCommand, RestartsInEitherPrecision) {
  if (!hdf5_is_built_in()) GTEST_SKIP() << "built without HDF5";
  for (const char* mesh : {"", "--set x_cells=6 "}) {
    const auto run = [&](const char* precision, int steps, const char* option) {
      return here.report_of(hydro("through_walls") + mesh + option + " --precision " + precision +
                            " --set end_step=" + std::to_string(steps));
    };
    for (const auto& [first, other] : {std::pair{"single", "double"}, {"double", "single"}}) {
      const FlatJson unbroken = run(first, 7, "--output-dir whole");
      (void)run(first, 3, "--checkpoint-every 0");
      expect_same_answer(run(first, 7, "--restart checkpoint.h5 --output-dir same"), unbroken);
      const FlatJson mixed = run(other, 7, "--restart checkpoint.h5 --output-dir mixed");
      EXPECT_NE(mixed.at("/checksum"), unbroken.at("/checksum"));
      EXPECT_NEAR(mixed.result("kinetic_energy") / unbroken.result("kinetic_energy"), 1, 1e-6);
    }
  }
}

TEST(HeavyHydroDecks, PassTheirReferencesInSingle) {
  for (const char* deck :
       {"benchmark_burn_in", "circle", "clover_bm_short", "cold_blast", "moving", "overlap",
        "point_blast", "prime_offset", "sod_x", "sod_y", "step_control", "test_problem_1", "thin",
        "through_walls", "two_state"}) {
    EXPECT_EQ(Workspace().report_of(hydro(deck) + "--precision single").at("/verdict"), "passed")
        << deck;
  }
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

TEST(LongHydroProblems, PassInSingle) {
  for (const char* deck : {"benchmark", "benchmark_tiles", "clover_bm", "clover_bm2_short",
                           "clover_bm4_short", "clover_bm8_short", "clover_bm16_very_short",
                           "clover_bm16_short", "clover_bm32_short", "clover_bm64_short"}) {
    const std::string command = "unset OMP_NUM_THREADS; " + hydro(deck) + "--precision single";
    EXPECT_EQ(Workspace().report_of(command).at("/verdict"), "passed") << deck;
  }
}

TEST(LongHydroProblems, MatchCloverLeafOnTheLargestMeshes) {
  for (const char* deck : {"clover_bm8_short", "clover_bm32_short", "clover_bm64_short"}) {
    EXPECT_EQ(Workspace().report_of("unset OMP_NUM_THREADS; " + hydro(deck)).at("/verdict"),
              "passed");
  }
}

}  // namespace
}  // namespace tercet::testing
