#include <gmock/gmock.h>

#include <cmath>

#include "common/base/error.h"
#include "common/run/console.h"
#include "common/run/options.h"
#include "common/run/report.h"
#include "tests/support/program.h"

namespace tercet::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Options parse(std::vector<const char*> arguments) {
  arguments.insert(arguments.begin(), "bin/app");
  return parse_options({}, static_cast<int>(arguments.size()), arguments.data());
}

std::string_view verdict(const std::string& reference, double mass, double steps = 3) {
  const Workspace here;
  here.write("reference.json", reference);
  const std::vector<Quantity> values{{"mass", mass}, {"steps", steps}, {"time", 1}};
  const std::array<std::string, 1> names{"mass"};
  return verdict_of({.checks = Reference(here.folder() / "reference.json", names, false)
                                   .compare(values, "0123456789abcdef")});
}

TEST(Options, RepeatAndLeaveTheDeckAlone) {
  const Options options = parse({"--set", "a=[1,2]", "--team-size", "64", "--team-size", "k=8",
                                 "--set", "b=x=y", "deck.in", "--backend", "cuda"});
  EXPECT_EQ(options.deck, "deck.in");
  EXPECT_EQ(options.backend, Backend::cuda);
  EXPECT_EQ(options.team_sizes, (TeamSizes{{"", 64}, {"k", 8}}));
  ASSERT_EQ(options.overrides.size(), 2);
  EXPECT_EQ(options.overrides[0].value, "[1,2]");
  EXPECT_EQ(options.overrides[1].value, "x=y");
  EXPECT_EQ(parse({"--in", "a b.in"}).deck, "a b.in");
  EXPECT_EQ(parse({"--file=c"}).deck, "c");
}

TEST(Options, TakeAValueOrADeckAfterProfile) {
  EXPECT_EQ(parse({"--profile", "true"}).profile, true);
  EXPECT_EQ(parse({"--profile", "false", "a.in"}).profile, false);
  EXPECT_EQ(parse({"--profile", "a.in"}).profile, true);
  EXPECT_EQ(parse({"--profile", "a.in"}).deck, "a.in");
  EXPECT_EQ(parse({"a.in"}).profile, std::nullopt);
}

TEST(Options, RefuseBadUsage) {
  const std::vector<std::vector<const char*>> commands{
      {"--nonsense"}, {"--backend", "metal"}, {"--set", "a"},           {"--set", "=1"},
      {"a", "b"},     {"--team-size", "0"},   {"--team-size", "k=2.5"}, {"--json"}};
  for (const auto& command : commands) EXPECT_THROW(parse(command), InputError) << command[0];
}

TEST(Reference, AppliesItsTolerances) {
  const std::string reference = R"({"source": "s", "steps": 3, "mass": 100, "rel_tol": 1e-3})";
  EXPECT_EQ(verdict(reference, 100.09), "passed");
  EXPECT_EQ(verdict(reference, 100.11), "failed");
  EXPECT_EQ(verdict(reference, NAN), "failed");
  EXPECT_EQ(verdict(R"({"steps": 3, "rel_tol": 1})", 100, 4), "failed");
  EXPECT_EQ(verdict(R"({"mass": 0, "abs_tol": 1e-6})", 1e-7), "passed");
  EXPECT_EQ(verdict(R"({"app": "a", "steps": 3, "results": {"mass": 2}})", 2.001), "failed");
  EXPECT_EQ(verdict(R"({"mass": 3, "results": {"steps": 3}})", 2), "failed");
}

TEST(Reference, RefusesAFileThatCannotFail) {
  const std::map<std::string, std::string> causes{
      {R"({"source": "s"})", "no value"},
      {R"({"mas": 1})", "did you mean 'mass'"},
      {R"({"mass": "1"})", "must be a number"},
      {"{\n\"mass\": 1,}", "line 2"},
      {R"({"results": {"mass": 1}, "reltol": 1})", "did you mean 'rel_tol'"},
      {R"({"mass": {"value": 1, "reltol": 1}})", "did you mean 'rel_tol'"},
      {R"({"checksum": 12})", "16 hexadecimal digits"},
      {std::string(100'000, '['), "limit of 32"},
      {"\xff\xfe{", "UTF-16"},
      {"[1]", "JSON object"}};
  for (const auto& entry : causes) {
    EXPECT_THAT([&] { verdict(entry.first, 1); },
                ThrowsMessage<InputError>(HasSubstr(entry.second)));
  }
}

TEST(Progress, GivesTheTimeLeftOnPlainLinesInALog) {
  ::testing::internal::CaptureStderr();
  {
    Console console(true, false);
    console.show_progress({1, 0.1, 0.01}, 1);
    console.show_progress({25, 0.5, 0.25}, 30);
    console.show_progress({26, 0.6, 0.26}, 31);
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "step 25, time 0.5: 25% done, 1 min 30 s left\n");
}

}  // namespace
}  // namespace tercet::testing
