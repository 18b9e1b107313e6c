// That tercet-bdf's answers depend on the flow, and not on its units or a lucky first step.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tests/apps/bdf/commands.h"

namespace tercet::testing {
namespace {

struct Units {
  double length = 1, speed = 1, density = 1, scalar = 1;
};

class BdfScales : public ::testing::Test {
 protected:
  // A Taylor-Green vortex at Re = 100 that carries a scalar.
  [[nodiscard]] std::string vortex(Units units) const {
    here.write("vortex.toml", fmt::format(R"toml(
define = {{L = {}, U = {}, S = {}}}
mesh = {{elements = [2, 2, 2], degree = 4, lower = [0, 0, 0], upper = ["2*pi*L", "2*pi*L", "2*pi*L"]}}
fluid = {{density = {}, kinematic_viscosity = "U*L/100"}}
scalar.enabled = true
initial.velocity = ["U*sin(x/L)*cos(y/L)*cos(z/L)", "-U*cos(x/L)*sin(y/L)*cos(z/L)", 0]
initial.scalar = "S*sin(x/L)*cos(y/L)"
time = {{dt = "0.02*L/U", steps = 10}}
)toml",
                                          units.length, units.speed, units.scalar, units.density));
    return bdf() + "vortex.toml ";
  }

  [[nodiscard]] std::string cavity(const std::string& wall_speed) const {
    here.write("cavity.toml", fmt::format(R"toml(
mesh = {{elements = [3, 3, 1], degree = 6, upper = [1, 1, 0.25], boundary = ["dirichlet", "dirichlet", "periodic"]}}
fluid.kinematic_viscosity = 0.02
walls.velocity = ["{}", 0, 0]
time = {{cfl = 0.5, end = 0.12}}
)toml",
                                          wall_speed));
    return bdf() + "cavity.toml ";
  }

  Workspace here;
};

class HeavyBdfScales : public BdfScales {};

TEST_F(BdfScales, GiveOneFlowInAnyUnits) {
  const FlatJson plain = here.report_of(vortex({}));
  for (const Units units : {Units{.speed = 1e-6},
                            {.scalar = 1e-15},
                            {.density = 1e-9},
                            {1e-6, 1e-3, 1e3, 300},
                            {1e5, 1e4, 1e6, 1e12}}) {
    const FlatJson scaled = here.report_of(vortex(units));
    const double pressure = units.density * units.speed * units.speed;
    const std::map<std::string, double> factors{{"kinetic_energy", units.speed * units.speed},
                                                {"pressure_rms", pressure},
                                                {"scalar_energy", units.scalar * units.scalar}};
    for (const auto& [name, factor] : factors) {
      EXPECT_NEAR(scaled.number("/results/" + name) / (factor * plain.number("/results/" + name)),
                  1, 1e-9)
          << name;
    }
  }
}

TEST_F(BdfScales, FailForAGivenToleranceThatStopsASolve) {
  const std::string tolerance = "--set solver.velocity_tolerance=1e-12";
  here.expect_no_warning(vortex({}) + tolerance);
  here.expect_failure(vortex({.speed = 1e-6}) + tolerance, 1,
                      "error: at step 1, solver.velocity_tolerance = 1e-12 stopped the solve");
}

TEST_F(HeavyBdfScales, HeedAWallOrAForceThatStartsLate) {
  for (const std::string& command :
       {std::string("--set 'walls.velocity=[\"y > 1-1e-9 ? 16*x^2*(1-x)^2*(0.05 + "
                    "8*sin(10*pi*t)^2*(t > 0.1)) : 0\", 0, 0]' "),
        std::string(
            "--set 'fluid.force=[\"t > 0.1 ? 200*sin(10*pi*t)^2*sin(2*pi*y) : 0\", 0, 0]' ")}) {
    const auto energy = [&](const char* options) {
      return here
          .report_of(cavity("0") + command + "--set time.end=0.2 --set mesh.degree=4 " + options)
          .number("/results/kinetic_energy");
    };
    EXPECT_NEAR(energy("") / energy("--set time.dt=5e-4"), 1, 0.02) << command;
  }
}

TEST_F(BdfScales, TakeAVeryShortStepByCfl) {
  EXPECT_EQ(here.report_of(vortex({.length = 1e-6, .speed = 1e3}) + "--set time.cfl=0.3")
                .number("/steps"),
            10);
}

TEST_F(BdfScales, FailForWallsThatLetInMoreThanTheyLetOut) {
  const std::string inlet = "(x < 1e-9)*4*y*(1-y)", cause = "the walls let in 0.1667 and let out 0";
  here.expect_failure(cavity(inlet), 2, cause);
  here.expect_failure(cavity(inlet + "*(t > 0)") + "--set time.steps=2", 1, cause);
  here.expect_no_warning(cavity("4*y*(1-y)") + "--set time.steps=2");
}

}  // namespace
}  // namespace tercet::testing
