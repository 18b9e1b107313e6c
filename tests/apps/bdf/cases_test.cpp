// The shipped cases with named faces or a mesh file, and the variants whose answers are known.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "common/base/files.h"
#include "tests/apps/bdf/commands.h"
#include "tests/support/devices.h"
#include "tests/support/text.h"

namespace tercet::testing {
namespace {

class BdfCases : public ::testing::Test {
 protected:
  // The deck must find its own reference.
  void expect_verifies_itself(const std::string& deck, const std::string& options = "") const {
    const Outcome outcome = here.run(bdf(deck) + options);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, ::testing::ContainsRegex("verdict: +passed .*" + deck + ".json"));
    EXPECT_EQ(count_occurrences(outcome.err, "warning"), 0) << outcome.err;
  }

  // A .re2 file has numbers where the Gmsh file has names.
  void expect_verified_from_re2(const std::string& deck,
                                const std::map<std::string, int>& numbers) const {
    const auto shipped = [](const std::string& name) {
      return read_file(data_folder() / name, 1 << 20);
    };
    std::string text =
        replaced(shipped("inputs/bdf/" + deck + ".toml"), deck + ".msh", deck + ".re2");
    std::string reference = shipped("reference_outputs/bdf/" + deck + ".json");
    for (const auto& [name, number] : numbers) {
      text =
          replaced(text, fmt::format("[boundary.{}]", name), fmt::format("[boundary.{}]", number));
      reference =
          replaced(reference, fmt::format("faces.{}.", name), fmt::format("faces.{}.", number));
    }
    here.write(deck + ".re2", shipped("inputs/bdf/" + deck + ".re2"));
    here.write("deck.toml", text);
    here.write("reference.json", reference);
    EXPECT_EQ(here.report_of(bdf() + "deck.toml --reference reference.json").at("/verdict"),
              "passed");
  }

  // The errors come from a separate implementation, which is not in the repository, and hold to 2%.
  void expect_errors(const std::string& deck, int degree,
                     const std::map<std::string, double>& errors) const {
    const FlatJson report = here.report_of(bdf(deck) + fmt::format("--set mesh.degree={}", degree));
    for (const auto& [field, error] : errors)
      EXPECT_NEAR(report.number("/results/" + field + "_error") / error, 1, 0.02) << degree;
  }

  // The counts come from a separate implementation, which is not in the repository, and hold to
  // 10%.
  void expect_kershaw_iterations(const std::string& smoother, int smoothing,
                                 const std::map<double, int>& by_eps) const {
    for (const auto& [eps, iterations] : by_eps) {
      const std::string options = fmt::format(
          "--set bps5.solves=1 --set define.eps={} --set solver.smoother={} --set "
          "solver.smoothing={}",
          eps, smoother, smoothing);
      const FlatJson report = here.report_of(bdf("kershaw") + options);
      EXPECT_NEAR(report.number("/results/iterations"), iterations, 0.1 * iterations) << options;
    }
  }

  Workspace here;
};

class HeavyBdfCases : public BdfCases {};
class LongBdfCases : public BdfCases {};

TEST_F(BdfCases, Kovasznay) { expect_verifies_itself("kovasznay"); }
TEST_F(HeavyBdfCases, Cylinder) { expect_verifies_itself("cylinder"); }
TEST_F(HeavyBdfCases, Heated) { expect_verifies_itself("heated"); }
TEST_F(HeavyBdfCases, Kershaw) { expect_verifies_itself("kershaw", "--set bps5.solves=1"); }
TEST_F(HeavyBdfCases, Pipe) { expect_verifies_itself("pipe"); }
TEST_F(HeavyBdfCases, Poiseuille) { expect_verifies_itself("poiseuille"); }
TEST_F(LongBdfCases, Cavity) { expect_verifies_itself("cavity"); }
TEST_F(LongBdfCases, Turek2d) { expect_verifies_itself("turek2d"); }
TEST_F(LongBdfCases, Turek3d) { expect_verifies_itself("turek3d"); }
TEST_F(LongBdfCases, Shedding) { expect_verifies_itself("shedding"); }
TEST_F(LongBdfCases, Channel) { expect_verifies_itself("channel"); }

TEST_F(HeavyBdfCases, CylinderFromRe2) {
  expect_verified_from_re2(
      "cylinder",
      {{"inlet", 1}, {"outlet", 2}, {"walls", 3}, {"cylinder", 4}, {"back", 5}, {"front", 6}});
}

TEST_F(HeavyBdfCases, PipeFromRe2) { expect_verified_from_re2("pipe", {{"wall", 3}}); }

TEST_F(HeavyBdfCases, KovasznayAtOtherDegrees) {
  expect_errors("kovasznay", 5, {{"velocity", 1.6669e-4}, {"pressure", 2.7054e-3}});
  expect_errors("kovasznay", 9, {{"velocity", 7.3433e-9}, {"pressure", 7.6938e-8}});
}

TEST_F(HeavyBdfCases, PoiseuilleAtOtherDegrees) {
  expect_errors("poiseuille", 3, {{"velocity", 3.2304e-5}});
  expect_errors("poiseuille", 5, {{"velocity", 6.1739e-8}});
}

TEST_F(HeavyBdfCases, KershawIterationsUnderMildShear) {
  expect_kershaw_iterations("element_schwarz", 1, {{1, 8}, {0.3, 85}});
  expect_kershaw_iterations("element_schwarz", 2, {{1, 5}, {0.3, 47}});
  expect_kershaw_iterations("element_schwarz", 3, {{1, 5}, {0.3, 33}});
  expect_kershaw_iterations("jacobi", 4, {{1, 7}, {0.3, 72}});
}

TEST_F(LongBdfCases, KershawIterationsUnderExtremeShear) {
  expect_kershaw_iterations("element_schwarz", 1, {{0.05, 366}});
  expect_kershaw_iterations("element_schwarz", 2, {{0.05, 230}});
  expect_kershaw_iterations("element_schwarz", 3, {{0.05, 147}});
  expect_kershaw_iterations("element_schwarz", 6, {{0.05, 69}});
  expect_kershaw_iterations("jacobi", 4, {{0.05, 153}});
}

}  // namespace
}  // namespace tercet::testing
