// Burn-ins on healthy hardware, and on the faulty kinds of tests/mocks/faults.cpp.
#include <fmt/format.h>

#include "tests/apps/all/runs.h"

namespace tercet::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// Other tests keep the cores busy.
const std::string any_speed = "--allow slow-rank,slow-link ";

class BurnIns : public AppFileTest {};
TERCET_ON_EVERY_APP(BurnIns);

TEST_P(BurnIns, HaveTheAnswerOfAPlainRunAndLeaveNoFiles) {
  const FlatJson burnt = here.report_of(mpirun(2) + app.to_step(3) + "--burn-in 0.01 " + any_speed);
  EXPECT_EQ(here.run("ls | grep -v json").out, "");
  EXPECT_GE(burnt.number("/burn_in/rounds"), 3);
  EXPECT_GE(burnt.number("/burn_in/shared_rounds"), burnt.number("/ranks") - 1);
  EXPECT_EQ(burnt.at("/verdict"), "passed");
  expect_same_answer(burnt, here.report_of(app.to_step(3)));
}

TEST_P(BurnIns, NameARankThatAlwaysDiffers) {
  if (mpirun(3).empty()) GTEST_SKIP() << "built without MPI";
  const std::string command = app.to_step(3) + "--burn-in 0.01 --json r.json --set " + app.varied;
  here.expect_failure(
      mpirun(1) + command + "=0.5 : -n 1 " + command + "=0.7 : -n 1 " + command + "=0.5", 1,
      "mismatch: rank 1 (");
  const FlatJson report(here.read("r.json"));
  EXPECT_EQ(report.at("/verdict"), "failed");
  EXPECT_EQ(report.number("/burn_in/mismatches/0/round"), 1);
  EXPECT_EQ(report.at("/burn_in/drain/0"), report.at("/per_rank/1/host"));
  EXPECT_FALSE(report.contains("/burn_in/corrupting_links/0/wrong_rounds"));
}

TEST_P(BurnIns, RefuseOptionsThatCannotWork) {
  here.expect_failure(app.command + "--burn-in 0", 2, "expected a number above 0");
  here.expect_failure(app.command + "--burn-in 1 --checkpoint-every 1", 2, "excludes");
  here.expect_failure(app.command + "--hang-limit 1", 2, "requires --burn-in");
}

TEST(HeavyBurnIn, KeepsItsFindingsWhenStopped) {
  const Workspace here;
  here.expect_failure("(" + hydro("sod_x") + any_speed +
                          "--burn-in 600 --json r.json 2>said & until grep -q done said; do sleep "
                          "0.1; done; kill $!; wait $!; s=$?; cat said >&2; exit $s)",
                      3, "stopped by SIGTERM");
  const FlatJson report(here.read("r.json"));
  EXPECT_GT(report.number("/burn_in/rounds"), 3);
  EXPECT_LT(report.number("/burn_in/seconds"), 300);
  EXPECT_EQ(report.at("/burn_in/cut_short"), "true");
  EXPECT_EQ(report.at("/verdict"), "unchecked");
}

// A rank that is frozen cannot say so itself. The shell of rank 1 stops it once it runs.
TEST(HeavyBurnIn, NamesARankThatHangs) {
  if (mpirun(3).empty()) GTEST_SKIP() << "built without MPI";
  const Workspace here;
  const std::string command = hydro("sod_x") + "--burn-in 2 --hang-limit 3 ";
  here.write("freeze",
             "(until [ -f tercet-*/1 ]; do sleep 0.1; done; kill -STOP $$; sleep 1; until ! [ -d "
             "tercet-* ]; do sleep 0.1; done; kill -KILL $$) >&- 2>&- &\nexec " +
                 command);
  const Outcome outcome = here.run(mpirun(1) + command + ": -n 1 sh freeze : -n 1 " + command);
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("error: rank 1 \\(.*\\) hangs"));
  EXPECT_EQ(count_occurrences(outcome.err, "hangs"), 1);
}

TEST_P(BurnIns, HoldTheBitsToAPublishedChecksumOnlyWhereItCanBeHad) {
  const auto reference = [&](const std::string& needs) {
    here.write("bits.json",
               R"({"steps": 1, "checksum": "0123456789abcdef", "checksum_needs": )" + needs + "}");
    return app.to_step(1) + "--backend cpu --burn-in 0.01 --reference bits.json " + any_speed;
  };
  here.expect_failure(reference(R"({"teams": "cpu"})"), 1,
                      "the published answer is 0123456789abcdef");
  here.expect_warning(reference(R"({"teams": "cpu", "maths": "other"})"), "another 'maths' trait");
  here.expect_failure(reference(R"({"teams": 1})"), 2, "'checksum_needs' must be");
}

class FaultyHardware : public AppFileTest {
 protected:
  void SetUp() override {
    const std::filesystem::path library = data_folder() / "../../mocks/faults.so";
    if (!exists(library)) GTEST_SKIP() << "the mock needs MPI, and no sanitizers";
    copy_file(library, here.folder() / "mock.so");
  }

  // The shipped deck, with the mock's variables.
  [[nodiscard]] std::string with(const std::string& faults, const std::string& options = "") const {
    const std::string deck = app.app == "hydro" ? hydro("benchmark_burn_in")
                             : app.app == "bdf" ? bdf("benchmark_burn_in")
                                                : vms("benchmark_burn_in");
    return fmt::format(
        "env LD_PRELOAD=./mock.so {} {}--backend cpu --json r.json --burn-in 0.01 {}", faults, deck,
        options);
  }

  [[nodiscard]] FlatJson failed(const std::string& command) const {
    const Outcome outcome = here.run(command);
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    return FlatJson(here.read("r.json"));
  }

  // Every other trial has a size with no published checksum.
  void expect_bad_core_named(int trial) const {
    const int threads = 2 + trial % 3, bad = trial / 3 % threads;
    const FlatJson report =
        failed(with(fmt::format("OMP_NUM_THREADS={} FAULTY_THREAD={}", threads, bad),
                    trial % 2 == 0 ? "" : app.limit(3)));
    EXPECT_EQ(report.number("/burn_in/causes/0/threads/0"), bad) << trial;
    EXPECT_FALSE(report.contains("/burn_in/causes/0/threads/1")) << trial;
    EXPECT_TRUE(report.contains("/burn_in/causes/0/cores/0"));
    // The first of each app that rounds.
    EXPECT_THAT(report.at("/burn_in/causes/0/kernel"),
                ::testing::AnyOf("add_noise", "gather_scatter", "element_step"));
  }

  // Each kind is a list of the report, and the mock's variables.
  void expect_bad_link_named(int trial, const std::string& list, const std::string& fault) const {
    const int from = trial % 4, to = (from + 1 + trial / 4 % 3) % 4;
    const FlatJson report =
        failed(mpirun(4) +
               with(fmt::format("FAULTY_RANK={} LINK_TO={} {}", from, to, fault), app.limit(2)));
    EXPECT_EQ(report.number("/burn_in/" + list + "/0/ends/0/rank"), std::min(from, to)) << trial;
    EXPECT_EQ(report.number("/burn_in/" + list + "/0/ends/1/rank"), std::max(from, to)) << trial;
    for (const std::string& other : {list + "/1/wrong_rounds", std::string("mismatches/0/rank"),
                                     std::string("slow_ranks/0"), std::string("sinking_ranks/0")})
      EXPECT_FALSE(report.contains("/burn_in/" + other)) << trial;
  }
};

class HeavyFaults : public FaultyHardware {};
class LongFaults : public FaultyHardware {};
TERCET_ON_EVERY_APP(HeavyFaults);
TERCET_ON_EVERY_APP(LongFaults);

TEST_P(HeavyFaults, ALoneNodeThatIsSteadilyWrongFails) {
  const FlatJson healthy = here.report_of(with("", any_speed));
  if (healthy.contains("/findings/0/code") && healthy.at("/findings/0/code") == "other-bits")
    GTEST_SKIP() << "this machine is not held to the published checksum";
  EXPECT_EQ(failed(with("FAULTY_THREAD=-1")).at("/burn_in/drain/0"),
            healthy.at("/per_rank/0/host"));
  // Nor is wrong rounding on the root taken for another maths library.
  const FlatJson report = failed(mpirun(2) + with("FAULTY_RANK=0 FAULTY_PROCESS=1", any_speed));
  EXPECT_EQ(report.number("/burn_in/mismatches/0/rank"), 0);
  EXPECT_FALSE(
      report.contains("/burn_in/mismatches/" + report.at("/burn_in/ranks/0/rounds") + "/rank"));
  EXPECT_EQ(failed(with("FAULTY_PROCESS=1")).at("/verdict"), "failed");
}

TEST_P(HeavyFaults, ABadCoreIsNamedWithItsKernel) {
  for (const int trial : {3, 4}) expect_bad_core_named(trial);
}

TEST_P(HeavyFaults, ABadRankIsNotTakenForItsLinks) {
  const FlatJson report = failed(mpirun(3) + with("FAULTY_RANK=2 FAULTY_THREAD=0", app.limit(2)));
  EXPECT_EQ(report.number("/burn_in/causes/0/rank"), 2);
  EXPECT_FALSE(report.contains("/burn_in/corrupting_links/0/wrong_rounds"));
}

TEST_P(HeavyFaults, ABadLinkIsNamedAsAPair) {
  expect_bad_link_named(5, "corrupting_links", "LINK_FLIP=64");
  if (app.app != "hydro") return;
  expect_bad_link_named(2, "slow_links", "LINK_DELAY=0.1");
  // This spares the known messages, so that only the shared problem can show it.
  const FlatJson report = failed(mpirun(2) + with("FAULTY_RANK=1 LINK_FLIP=64 LINK_SPARES=11"));
  EXPECT_EQ(report.number("/burn_in/corrupting_links/0/wrong_messages"), 0);
  EXPECT_GT(report.number("/burn_in/corrupting_links/0/wrong_rounds"), 0);
}

TEST_P(LongFaults, ABadCoreIsNamedInEveryTrial) {
  for (int trial = 0; trial < 20; ++trial) expect_bad_core_named(trial);
}

TEST_P(LongFaults, ABadLinkIsNamedInEveryTrial) {
  for (int trial = 0; trial < 20; ++trial) {
    expect_bad_link_named(trial, "corrupting_links", "LINK_FLIP=64");
    if (app.app == "hydro") expect_bad_link_named(trial, "slow_links", "LINK_DELAY=0.03");
  }
}

TEST_P(LongFaults, ADeepThrottleFailsUnlessItIsAllowed) {
  EXPECT_EQ(failed(with("SLOW_FROM=3", "--burn-in 6")).number("/burn_in/sinking_ranks/0"), 0);
  const Outcome allowed = here.run(with("SLOW_FROM=3", "--burn-in 6 " + any_speed));
  EXPECT_EQ(allowed.status, 0);
  EXPECT_THAT(allowed.err, HasSubstr("[slow-rank, allowed]"));
  EXPECT_THAT(allowed.err, Not(HasSubstr("drain")));
}

// One thread that rounds upward stands in for a faulty backend.
TEST_P(HeavyFaults, ATraceShowsWhereTwoRunsPart) {
  const auto trace_of = [&](const std::string& faults, const std::string& name) {
    std::string command = with("OMP_NUM_THREADS=2 " + faults, app.limit(2) + "--trace " + name);
    EXPECT_EQ(here.run(command.erase(command.find("--burn-in"), 14)).status, 0);
    return here.run("grep '^step ' " + name).out;
  };
  const std::string steps = trace_of("", "first");
  EXPECT_EQ(count_occurrences(steps, "\n"), 3);
  EXPECT_EQ(trace_of("", "again"), steps);
  EXPECT_NE(trace_of("FAULTY_THREAD=-1", "other"), steps);
  EXPECT_THAT(here.run("diff first other | grep -m 1 '^<'").out,
              ::testing::ContainsRegex("^< [a-z_]+ [0-9a-f]{16}"));
}

}  // namespace
}  // namespace tercet::testing
