// tercet-bdf as a user meets it.
#include <gmock/gmock.h>

#include "apps/bdf/flow/coefficients.h"
#include "tests/apps/bdf/commands.h"

namespace tercet::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

class BdfCommand : public ::testing::Test {
 protected:
  void expect_verified(std::initializer_list<const char*> decks) const {
    for (const char* deck : decks)
      EXPECT_EQ(here.report_of(bdf(deck)).at("/verdict"), "passed") << deck;
  }

  Workspace here;
};

class HeavyBdfCommand : public BdfCommand {};
class LongBdfCommand : public BdfCommand {};

TEST(BdfCoefficients, HoldForUnevenSteps) {
  const tercet::bdf::Coefficients step(3, {1, 2, 4});
  EXPECT_DOUBLE_EQ(step.bd1, 31.0 / 21);
  EXPECT_THAT(step.lags, Pointwise(DoubleNear(1e-15), {7.0 / 4, -7.0 / 24, 1.0 / 56}));
  EXPECT_THAT(step.ab, Pointwise(DoubleNear(1e-15), {7.0 / 4, -7.0 / 8, 1.0 / 8}));
}

TEST_F(BdfCommand, RefusesAnEmptyDeck) {
  here.write("empty.toml", "\r\n");
  here.expect_failure(bdf() + "empty.toml", 2, "empty.toml: the deck is empty");
}

TEST_F(HeavyBdfCommand, VerifiesTheShippedDecks) {
  expect_verified({"tgv", "tgv_timed", "tgv_deformed", "tgv_walls", "walsh", "ethier", "kelvin",
                   "forced", "bp5"});
  EXPECT_EQ(here.report_of(bdf()).at("/verdict"), "passed");
}

TEST_F(LongBdfCommand, VerifiesTheLongDecks) { expect_verified({"eddy", "update", "tgv_re1600"}); }

// Nek5000's values after steps 1, 2 and 3, where the order ramps up.
TEST_F(HeavyBdfCommand, WritesAHistoryThatFollowsNek5000) {
  (void)here.report_of(bdf("tgv") + "--set time.steps=3 --set output.history_every=1");
  auto history = here.table("history.csv");
  const auto expect = [&](const char* name, const std::vector<double>& values) {
    ASSERT_EQ(history[name].size(), 4);
    for (std::size_t k = 0; k < 3; ++k)
      EXPECT_NEAR(history[name][k + 1] / values[k], 1, 1e-10) << name;
  };
  expect("kinetic_energy", {0.1249960938036, 0.1249916668254, 0.1249870030421});
  expect("enstrophy", {0.3749921872703, 0.3749906232747, 0.3749961588855});
  expect("scalar_energy", {0.06250234350339, 0.06250156261815, 0.06249935972267});
  expect("pressure_rms", {0.1325825214729, 0.1325727728543, 0.1325556598626});
  EXPECT_NEAR(history["cfl"][1], 0.1985, 1e-4);
}

TEST_F(BdfCommand, RunsADecksOwnFields) {
  here.write("channel.toml", R"toml(
    mesh = {elements = [1, 2, 1], degree = 3, boundary = ["periodic", "dirichlet", "periodic"]}
    fluid = {kinematic_viscosity = 0.5, force = ["2*nu + 1", 0, 0]}
    initial.velocity = ["y*(1 - y)", 0, 0]
    walls.velocity = ["t", 0, 0]
    exact.velocity = ["y*(1 - y) + t", 0, 0]
    time = {dt = 0.01, steps = 5})toml");
  const FlatJson report = here.report_of(bdf() + "channel.toml");
  EXPECT_LT(report.number("/results/velocity_error"), 1e-12);
  EXPECT_EQ(report.at("/verdict"), "unchecked");
}

TEST_F(BdfCommand, RefusesABadDeck) {
  const auto expect_refused = [&](const char* options, const char* message) {
    here.expect_failure(bdf() + options, 2, message);
  };
  expect_refused("--set mesh.degree=14", "from 1 to 13");
  expect_refused("--set mesh.deformation=0.2 --set mesh.degree=3", "folded");
  expect_refused("--set case=tvg", "must be one of");
  expect_refused("--set time.order=4", "from 1 to 3");
  expect_refused("--set time.start=exact", "only with an exact velocity");
  expect_refused("--set mesh.elements=[150,150,150]", "memory");
  expect_refused("--set mode=update --set time.dt=1", "has no effect");
  EXPECT_FALSE(here.exists("history.csv"));
}

TEST_F(BdfCommand, SaysWhatToChangeWhenARunFails) {
  const std::string small = bdf() + "--set mesh.elements=[2,2,2] --set mesh.degree=3 ";
  here.expect_failure(small + "--set time.dt=20", 3, "lower time.dt");
  here.expect_failure(small + "--set solver.max_iterations=1", 3, "solver.max_iterations");
  here.expect_failure(small + "--set 'initial.scalar=1e200*sin(x)'", 3,
                      "the scalar residual is not finite");
}

}  // namespace
}  // namespace tercet::testing
