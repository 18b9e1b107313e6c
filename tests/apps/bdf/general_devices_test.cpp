// The kernels of faces, filters, averages and multigrid on every device.
#include <gmock/gmock.h>

#include "tests/apps/bdf/duct.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

// Some forces are 0 but for rounding, and another order of sums may take an iteration more.
void expect_same_flow(const FlatJson& report, const FlatJson& expected, double tolerance) {
  int compared = 0;
  for (const auto& [key, value] : expected) {
    if (!key.starts_with("/results/") || key.ends_with("iterations")) continue;
    EXPECT_NEAR(report.number(key), std::stod(value), tolerance * (1 + std::abs(std::stod(value))))
        << key;
    ++compared;
  }
  EXPECT_GT(compared, 50);
}

const char* const other_kernels = "--set filter.type=relaxation --set solver.smoother=jacobi ";

class HeavyBdfGeneralDevices : public DeviceTest {};
TERCET_ON_OTHER_DEVICES(HeavyBdfGeneralDevices);

TEST_P(HeavyBdfGeneralDevices, AgreeToElevenDigits) {
  const Workspace here;
  const std::string duct =
      duct_from_file(here, duct_mesh({2, 2, 2})) + "--set mesh.degree=3 --set time.steps=3 ";
  for (const std::string& command : {duct, duct + other_kernels})
    expect_same_flow(here.report_of(GetParam().command_line(command)), reference_of(command, here),
                     1e-11);
}

// Chosen steps, on a plane mesh whose outflow lets fluid in and holds a layered scalar.
TEST_P(HeavyBdfGeneralDevices, AgreeWithDefaultSettings) {
  const Workspace here;
  Re2Mesh mesh = re2_box({2, 2, 1}, {2, 1, 1}, {"O", "W", "W", "SYM", "", ""});
  mesh.dimension = 2;
  here.write("plane.re2", re2_bytes(mesh));
  here.write("deck.toml", R"toml(
    mesh = {file = "plane.re2", degree = 3}
    fluid.buoyancy = [0, 1, 0]
    initial = {velocity = ["(2 - x)*sin(2*pi*y)", "-(cos(2*pi*y) - 1)/(2*pi)", 0], scalar = "y"}
    probe = {a.at = [0.1, 0.2, 0], b.at = [1, 0.9, 0], c.at = [1.5, 0.5, 0], d.at = [0, 0.7, 0]}
    average.from = 0
    time = {dt_max = 10, steps = 5})toml");
  const std::string command = bdf() + "deck.toml ";
  expect_same_flow(here.report_of(GetParam().command_line(command)), reference_of(command, here),
                   1e-10);
}

TEST(LongOclgrind, FindsNothingInTheKernelsOfGeneralMeshes) {
  const Workspace here;
  if (!here.has_oclgrind()) GTEST_SKIP() << "needs Oclgrind and a build with OpenCL";
  const std::string duct =
      duct_from_file(here, duct_mesh({2, 1, 1})) +
      "--set mesh.degree=2 --set filter.modes=1 --set time.steps=1 --set average.from=0 --set "
      "solver.pressure_tolerance=1e-5 --set solver.velocity_tolerance=1e-5 --set "
      "solver.scalar_tolerance=1e-5 ";
  for (const std::string& command : {duct, duct + other_kernels, duct + "--set kernels=plain "})
    expect_same_flow(here.report_under_oclgrind(command + "--team-size 32"),
                     here.report_of(command), 1e-8);
}

}  // namespace
}  // namespace tercet::testing
