#include "apps/hydro/deck/deck.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "common/base/error.h"
#include "tests/support/text.h"

namespace tercet::hydro {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using testing::replaced;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

const std::string clean =
    "*clover\n"
    "state 1 density=0.2 energy=1.0\n"
    "state 2 density=1.0 energy=2.5 geometry=circle xmin=-1.5 ymin=2 radius=3\n"
    "x_cells=96\n"
    "xmax=10.0\n"
    "initial_timestep=0.0001\n"
    "*endclover\n";

Config read(const std::string& text, const std::vector<Override>& overrides = {}) {
  Config config = parse_deck(text, "deck.in");
  apply_overrides(config, overrides);
  validate(config);
  return config;
}

TEST(HydroDeck, ReadsValuesAndKeepsDefaults) {
  const Problem expected{.states = {{1, {.density = 0.2, .energy = 1}},
                                    {2,
                                     {.density = 1,
                                      .energy = 2.5,
                                      .geometry = Geometry::circle,
                                      .xmin = -1.5,
                                      .ymin = 2,
                                      .radius = 3}}},
                         .x_cells = 96,
                         .y_cells = 10,
                         .xmin = 0,
                         .xmax = 10,
                         .ymin = 0,
                         .ymax = 100,
                         .initial_timestep = 1e-4,
                         .timestep_rise = 1.5,
                         .end_time = 10,
                         .end_step = 640000};
  EXPECT_EQ(read(clean).problem, expected);
  EXPECT_EQ(read(clean).controls.summary_frequency, 10);
}

TEST(HydroDeck, ReadsDecksAsPeopleTypeAndSaveThem) {
  const std::vector<std::pair<std::string, std::string>> edits{
      {"\n", "\r\n"},
      {"\n", "\r"},
      {"\n", " \t\n\n"},
      {" ", "\t"},
      {" ", "\u00a0"},
      {" ", ", "},
      {"=", " "},
      {"=", " = "},
      {"x_cells=96", "x_cells,96"},
      {"=", "=" + std::string(5000, ' ')},
      {"*clover", "\xEF\xBB\xBF*CLOVER"},
      {"*clover\n", ""},
      {"*clover\n", "Any text, state 7 = 1,5\n*clover\n"},
      {"*endclover\n", "*endclover"},
      {"*endclover\n", "*endclover\nx_cells=5 and more"},
      {"\n*endclover\n", ""},
      {"xmax=10.0", "xmax=20/2"},
      {"xmax=10.0", "xmax=10 use_cuda_kernels use_opencl_kernels checkpoint_frequency=0"},
      {"xmax=10.0", "xmax=10 profiler_on=1\ntiles_per_task=2"},
      {"geometry=circle", "GEOMETRY=Circle"},
      {" geometry", " \\\n geometry"},
      {"x_cells=96\n", "x_cells=\n96\n"},
      {"x_cells=96\n", "x_cells=7 x_cells=+96.0,"},
      {"x_cells=96", "x_cells=96 ! x_cells=1"},
      {"x_cells=96", "x_cells=96; it's 1,5"},
      {"x_cells=96", "# caf\xE9\nx_cells=96#a"},
      {"x_cells=96", "x_cells=96 use_c_kernels opencl_vendor=Nvidia tiles_per_chunk=4"},
      {"0.0001", "1e-4"},
      {"0.0001", "1.0d-4"},
      {"0.0001", "1.D-04"},
      {"0.0001", ".0001"},
      {"-1.5", "\u22121.5"}};
  for (const auto& [old_text, new_text] : edits) {
    EXPECT_EQ(read(replaced(clean, old_text, new_text)).problem, read(clean).problem) << new_text;
  }
}

TEST(HydroDeck, NamesTheLineAndTheCauseOfEachMistake) {
  struct Mistake {
    std::string old_text, new_text;
    int line;
    std::string cause;
  };
  const std::vector<Mistake> mistakes{
      {"x_cells", "x_cels", 4, "unknown keyword 'x_cels'; did you mean 'x_cells'?"},
      {"radius", "radios", 3, "did you mean 'radius'?"},
      {"circle", "cirle", 3, "did you mean 'circle'?"},
      {"2.5", "2,5", 3, "comma in '2,5'"},
      {"10.0", "10,0", 5, "comma in '10,0'"},
      {"0.2", ",2", 2, "not ',2'"},
      {"96", "96.5", 4, "whole number"},
      {"96", "0", 4, "at least 2"},
      {"96", "-96", 4, "at least 2"},
      {"96", "1", 4, "at least 2"},
      {"96", "99999999999", 4, "at most 1000000000"},
      {"96", "96 7", 4, "stray number '7'"},
      {"96", "", 4, "x_cells is missing its value"},
      {"0.0001", "", 6, "initial_timestep is missing its value"},
      {"0.0001", "0", 6, "must be positive"},
      {"0.0001", "nan", 6, "finite number"},
      {"0.0001", "1e999", 6, "finite number"},
      {"energy=1.0", "energy", 2, "energy is missing its value"},
      {"state 1 density=0.2 energy=1.0", "", 3, "no state 1"},
      {"state 2", "state 1", 3, "already given at deck.in:2"},
      {"state 2", "state 0", 3, "at least 1"},
      {"density=0.2", "density=0", 2, "density must be positive"},
      {"density=0.2", "", 2, "needs a positive density"},
      {"energy=2.5", "energy=-2.5", 3, "energy must not be negative"},
      {" radius=3", "", 3, "needs a radius"},
      {" radius", "\nradius", 4, "belongs to a state"},
      {"radius=3\n", "radius=3 ", 3, "a state takes the rest of its line"},
      {"geometry=circle", "", 3, "needs a geometry"},
      {"circle", "rectangle", 3, "needs xmax"},
      {"circle", "rectangle xmax=-2 ymax=3", 3, "not less than its xmin"},
      {"10.0", "0", 5, "xmax (0) must be greater than xmin (0)"},
      {"xmax=10.0", "ymin=200", 5, "ymax (100) must be greater than ymin (200)"},
      {"xmax=10.0", "test_problem 6", 5, "168, 287 or 487"},
      {"xmax=10.0", "kernels=fast", 5, "fused or staged"},
      {"xmax", std::string("x\0m", 3), 5, "UTF-16"}};
  for (const Mistake& mistake : mistakes) {
    EXPECT_THAT([&] { read(replaced(clean, mistake.old_text, mistake.new_text)); },
                ThrowsMessage<InputError>(
                    AllOf(StartsWith("deck.in:" + std::to_string(mistake.line) + ": "),
                          HasSubstr(mistake.cause))));
  }
}

TEST(HydroDeck, SaysOfADeckThatItIs3DOrInUtf16) {
  EXPECT_THAT([] { read(replaced(clean, "xmax=10.0", "z_cells=4")); },
              ThrowsMessage<InputError>(AllOf(StartsWith("deck.in:5"), HasSubstr("a 3D deck"))));
  EXPECT_THAT([] { read(clean, {{"z_cells", "4"}}); },
              ThrowsMessage<InputError>(HasSubstr("a 3D deck")));
  EXPECT_THAT([] { read("\xff\xfe" + clean); }, ThrowsMessage<InputError>(HasSubstr("UTF-16")));
}

TEST(HydroDeck, TakesOverrides) {
  const Config config = read(clean, {{"X_cells", "1_000"},
                                     {"kernels", "\"staged\""},
                                     {"profiler_on", "true"},
                                     {"state.2.density", "4"}});
  EXPECT_EQ(config.problem.x_cells, 1000);
  EXPECT_EQ(config.controls.kernels, Kernels::staged);
  EXPECT_TRUE(config.controls.profiler_on);
  EXPECT_EQ(config.problem.states.at(2).density, 4);
  for (const Override& bad : std::vector<Override>{
           {"x_cels", "4"}, {"xmax", "1,5"}, {"xmax", "-1"}, {"xmax", ""}, {"density", "1"}}) {
    EXPECT_THAT([&] { read(clean, {bad}); },
                ThrowsMessage<InputError>(StartsWith("--set " + bad.key)));
  }
}

TEST(HydroDeck, ReadsBackWhatItWrites) {
  EXPECT_TRUE(rc::check([](double xvel, double xmin, std::uint16_t number, bool flag) {
    Config config = read(clean);
    config.problem.states[number + 2] = config.problem.states.at(2);
    config.problem.states[1].xvel = xvel;
    config.problem.xmin = xmin;
    config.controls = {.tiles_per_problem = number, .profiler_on = flag};
    const Config again = parse_deck(format_deck(config), "echo");
    RC_ASSERT(again.problem == config.problem && again.controls == config.controls);
  }));
}

TEST(HydroDeck, AcceptsOrClearlyRefusesAnyDamage) {
  EXPECT_TRUE(rc::check([](const std::string& noise, std::uint16_t place, std::uint8_t length) {
    std::string text = clean;
    text.replace(place % text.size(), length % 8, noise.substr(0, 4));
    try {
      RC_ASSERT(read(text).problem.states.contains(1));
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).starts_with("deck.in"));
    }
  }));
}

}  // namespace
}  // namespace tercet::hydro
