// The example app.
#include <cmath>
#include <numbers>

#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

// The example is built, but not installed.
bool has_heat() { return Workspace().run("test -x " + program("tercet-heat")).status == 0; }

// No Pack divides 43.
std::string small_heat() { return program("tercet-heat") + " --set nodes=43 --set steps=20 "; }

class HeatDevices : public DeviceTest {};
TERCET_ON_OTHER_DEVICES(HeatDevices);

TEST_P(HeatDevices, GiveTheClosedFormAndOneChecksum) {
  if (!has_heat()) GTEST_SKIP() << "the example is not installed";
  for (const std::string precision : {"double", "single"}) {
    const std::string command = small_heat() + "--precision " + precision + " ";
    const FlatJson report = GetParam().report_of(command);
    EXPECT_EQ(report.at("/verdict"), "passed");
    EXPECT_EQ(report.at("/precision"), precision);
    EXPECT_EQ(report.result("hottest") == static_cast<float>(report.result("hottest")),
              precision == "single");
    expect_same_answer(report, reference_of(command + "--backend cpu"));
  }
}

class HeavyHeatMpi : public MpiTest {};

TEST_F(HeavyHeatMpi, GivesOneChecksumOnAnyRankCount) {
  if (!has_heat()) GTEST_SKIP() << "the example is not installed";
  expect_same_on({2, 4}, small_heat());
  expect_same_on({3}, small_heat() + "--set nodes=21 --precision single ");
}

TEST(Heat, ConvergesAtSecondOrderToTheExactSolution) {
  if (!has_heat()) GTEST_SKIP() << "the example is not installed";
  const auto error_with = [](const std::string& options) {
    const FlatJson report = Workspace().report_of(program("tercet-heat") + options);
    return report.result("hottest") -
           std::exp(-2 * std::pow(std::numbers::pi, 2) * report.number("/time"));
  };
  EXPECT_NEAR(
      error_with(" --set nodes=15 --set steps=50") / error_with(" --set nodes=31 --set steps=200"),
      4, 0.1);
}

}  // namespace
}  // namespace tercet::testing
