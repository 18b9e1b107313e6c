#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "common/base/error.h"
#include "common/deck/formula.h"

namespace tercet::testing {
namespace {

constexpr auto known =
    std::to_array<std::string_view>({"define.*", "fluid.density", "fluid.force"});

double force_in(const std::string& text, const std::vector<Override>& overrides = {}) {
  TomlDeck deck(text, "d.toml", overrides, known);
  deck.check_definitions();
  return Formula(*deck.take("fluid.force"))({1, 2, 3}, 4);
}

void expect_deck_refused(const std::string& text, const char* message) {
  EXPECT_THAT([&] { force_in(text); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
}

// The force is x + links.
std::string chain_of_definitions(int links) {
  std::string text = fmt::format("fluid.force = 'a{}'\n[define]\na0 = 'x'\n", links);
  for (int k = 1; k <= links; ++k) text += fmt::format("a{} = 'a{}+1'\n", k, k - 1);
  return text;
}

TEST(TomlDeck, EvaluatesFormulasWithDefinitions) {
  EXPECT_EQ(force_in("fluid.force = 'x + 10*y + 100*z + 1000*t'"), 4321);
  EXPECT_EQ(force_in("fluid.force = 'pi'"), std::numbers::pi);
  EXPECT_EQ(force_in("define = {a = 'b + 1', b = 'y'}\nfluid.force = 'a^2'"), 9);
  EXPECT_EQ(force_in("\xef\xbb\xbf[fluid]\r\nforce = 2\r\n"), 2);
  // Abramowitz and Stegun, table 9.12.
  EXPECT_NEAR(force_in("fluid.force = 'ber(5)'"), -6.230082479, 1e-9);
  EXPECT_NEAR(force_in("fluid.force = 'bei(5)'"), 0.116034382, 1e-9);
}

TEST(TomlDeck, TakesAnOverrideAsAValueOrABareString) {
  EXPECT_EQ(force_in("fluid.force = 1", {{"fluid.force", "2.5"}}), 2.5);
  EXPECT_EQ(force_in("", {{"fluid.force", "2*z"}}), 6);
}

TEST(TomlDeck, NamesTheLineOfAFault) {
  expect_deck_refused("[fluid]\ndensty = 1", "d.toml:2: unknown key 'fluid.densty'");
  expect_deck_refused("[fluid]\ndensty = 1", "density");
  expect_deck_refused("\nfluid.force = 1,5", "d.toml:2:");
  expect_deck_refused("fluid.force = '1,5'", "write a decimal point");
  expect_deck_refused("fluid.force = 'sin(x'", "d.toml:1: fluid.force is not a valid formula");
  expect_deck_refused("fluid.force = 'w'", "uses 'w'");
  expect_deck_refused("define.a = 'a'\nfluid.force = 'a'", "in terms of itself");
  expect_deck_refused("fluid.force = '1/(x - 1)'", "is not finite at (1, 2, 3), t = 4");
  expect_deck_refused("fluid.force = 'y=1 ? 1 : 0'", "a comparison is written ==");
  expect_deck_refused("define.a = 't=0'\nfluid.force = 1", "d.toml:1: define.a has a single =");
  expect_deck_refused("fluid.force = '0 < x <= 1'", "chains two comparisons");
  expect_deck_refused("define._e = 2", "is a built-in name");
  expect_deck_refused("fluid.force = 'sine(x)'", "unknown function 'sine'");
  expect_deck_refused("fluid.force = 'pow(x, 2)'", "a power is written a^b");
  expect_deck_refused(std::string("\xff\xfe[\0f\0", 6), "UTF-16");
  expect_deck_refused("[fluid]\rforce = 1\r", "carriage return");
}

TEST(TomlDeck, KeepsEveryComparison) {
  EXPECT_EQ(force_in("fluid.force = '(x==1) + 2*(y>=2) + 4*(z<=3) + 8*(t!=4)'"), 7);
  EXPECT_EQ(force_in("fluid.force = '0 < x && x < 2 ? y > 1 : y < 1'"), 1);
}

TEST(TomlDeck, TakesAConstantFormulaForANumber) {
  const auto density_in = [](const std::string& text, const std::vector<Override>& overrides = {}) {
    return TomlDeck(text, "d.toml", overrides, known).take("fluid.density")->number();
  };
  EXPECT_EQ(density_in("define.Re = 180\nfluid.density = '1/Re'"), 1.0 / 180);
  EXPECT_EQ(density_in("", {{"fluid.density", "1/180"}}), 1.0 / 180);
  EXPECT_EQ(density_in("", {{"fluid.density", ".01"}}), 0.01);
  EXPECT_THROW(density_in("fluid.density = '2*t'"), InputError);
  const std::vector<Override> list{{"fluid.force", "[.5, 1/4, 2.]"}};
  EXPECT_EQ(TomlDeck("", "d.toml", list, known).take("fluid.force")->point(),
            (Point{0.5, 0.25, 2}));
}

TEST(TomlDeck, RefusesWhatIsBeyondItsLimits) {
  EXPECT_EQ(force_in(chain_of_definitions(900)), 901);
  expect_deck_refused(chain_of_definitions(2000), "the limit of");
  expect_deck_refused(chain_of_definitions(100'000), "limit of 10000 keys");
  std::string dotted = "a";
  for (int k = 0; k < 200'000; ++k) dotted += ".a";
  expect_deck_refused(dotted + " = 1", "d.toml:1: this is beyond the limit of 64 parts");
  expect_deck_refused("a = " + std::string(100'000, '['), "limit of 32 nested");
  expect_deck_refused(fmt::format("define.{0} = 1\nfluid.force = '{0}'", std::string(120, 'a')),
                      "limit of 100 letters");
}

}  // namespace
}  // namespace tercet::testing
