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
  const Definitions definitions = read_definitions(deck, "define");
  return Formula(*deck.take("fluid.force"), definitions)({1, 2, 3}, 4);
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
  const auto expect_refused = [](const std::string& text, const char* message) {
    EXPECT_THAT([&] { force_in(text); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
  };
  expect_refused("[fluid]\ndensty = 1", "d.toml:2: unknown key 'fluid.densty'");
  expect_refused("[fluid]\ndensty = 1", "density");
  expect_refused("\nfluid.force = 1,5", "d.toml:2:");
  expect_refused("fluid.force = '1,5'", "write a decimal point");
  expect_refused("fluid.force = 'sin(x'", "d.toml:1: fluid.force is not a valid formula");
  expect_refused("fluid.force = 'w'", "uses 'w'");
  expect_refused("define.a = 'a'\nfluid.force = 'a'", "in terms of itself");
  expect_refused("fluid.force = '1/(x - 1)'", "is not finite at (1, 2, 3), t = 4");
}

}  // namespace
}  // namespace tercet::testing
