// Flows with a known answer. The thresholds are those of docs/vms.md.
#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include "apps/vms/deck/deck.h"
#include "apps/vms/deck/mesh_source.h"
#include "apps/vms/setup/records.h"
#include "apps/vms/solver/solver.h"
#include "common/base/files.h"
#include "tests/apps/vms/commands.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

constexpr double flow_rate = std::numbers::pi / 4;

// Prints a measured figure, for the tables in the docs.
double shown(const std::string& name, double value) {
  std::cout << name << ": " << value << "\n";
  return value;
}

class VmsExact : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(VmsExact);

TEST_P(VmsExact, KeepsLinearFlowsToRounding) {
  for (const char* deck : {"uniform", "shear", "hydrostatic"}) {
    const FlatJson report = GetParam().report_of(vms(deck));
    EXPECT_EQ(report.at("/verdict"), "passed") << deck;
  }
}

struct Errors {
  double velocity;
  double pressure;
};

Errors errors_of(const std::string& deck, int n) {
  const FlatJson report = Workspace().report_of(vms(deck) + cube(n));
  const std::string name = deck + " " + std::to_string(n);
  return {shown(name + " velocity", report.number("/results/velocity_error")),
          shown(name + " pressure", report.number("/results/pressure_error"))};
}

TEST(HeavyVmsFlow, ConvergesAtSecondOrderToSteadyEthierSteinman) {
  const Errors coarse = errors_of("ethier_steady", 8);
  const Errors fine = errors_of("ethier_steady", 16);
  EXPECT_GE(std::log2(coarse.velocity / fine.velocity), 1.85);
  EXPECT_GE(std::log2(coarse.pressure / fine.pressure), 1.5);
  EXPECT_LT(fine.velocity, 7e-3);
  EXPECT_LT(fine.pressure, 7e-2);
}

TEST(HeavyVmsFlow, ConvergesToDecayingEthierSteinman) {
  const Errors coarse = errors_of("ethier_decaying", 8);
  const Errors fine = errors_of("ethier_decaying", 16);
  EXPECT_GE(std::log2(coarse.velocity / fine.velocity), 1.7);
  EXPECT_LT(fine.velocity, 8e-3);
  EXPECT_LT(fine.pressure, 5e-2);
}

TEST(LongVmsFlow, KeepsConvergingToDecayingEthierSteinman) {
  EXPECT_GE(std::log2(errors_of("ethier_decaying", 16).velocity /
                      errors_of("ethier_decaying", 32).velocity),
            1.7);
}

double pressure_drop(const FlatJson& report) {
  return report.number("/results/faces/inlet/pressure") -
         report.number("/results/faces/outlet/pressure");
}

TEST(HeavyVmsFlow, FollowsPoiseuillesLaw) {
  const Workspace here;
  const FlatJson report = here.report_of(vms("poiseuille"));
  EXPECT_LT(report.number("/results/velocity_error"), 3.5e-2);
  EXPECT_LT(report.number("/results/pressure_error"), 6e-2);
  EXPECT_NEAR(report.number("/results/faces/inlet/flow_rate"), -flow_rate, 1e-14);
  EXPECT_NEAR(report.number("/results/faces/outlet/flow_rate") / flow_rate, 1, 1e-3);
  EXPECT_NEAR(pressure_drop(report) / 6.4, 1, 0.05);

  auto wall = here.table("wall_shear.csv");
  double force = 0;
  double area = 0;
  for (std::size_t k = 0; k < wall["z"].size(); ++k) {
    if (std::abs(wall["z"][k] - 1) >= 0.5) continue;
    force += wall["area"][k] * wall["shear_z"][k];
    area += wall["area"][k];
  }
  EXPECT_NEAR(shown("mean shear", force / area) / 0.8, 1, 0.05);
}

// A liquid ten times as dense, against a back pressure, flows alike.
TEST(HeavyVmsFlow, ScalesWithDensityAndShiftsWithOutletPressure) {
  const Workspace here;
  const FlatJson plain = here.report_of(vms("pipe") + "--set time.steps=300");
  const FlatJson dense =
      here.report_of(vms("pipe") +
                     "--set time.steps=300 --set fluid.density=10 --set fluid.dynamic_viscosity=1 "
                     "--set boundary.outlet.pressure=50 --set initial.pressure=50");
  for (const char* key : {"/results/kinetic_energy", "/results/faces/wall/wall_shear"}) {
    EXPECT_NEAR(dense.number(key), 10 * plain.number(key), 1e-9) << key;
  }
  const char* inlet = "/results/faces/inlet/pressure";
  EXPECT_NEAR(dense.number(inlet), 10 * plain.number(inlet) + 50, 1e-9);
}

// No outlet lets the sound of the start out, and the flows are equal at every instant.
TEST(VmsFlow, FailsWhileItsPressuresRing) {
  const Workspace here;
  here.write("deck.toml", duct_deck("type = 'inflow', flow_rate = 1",
                                    "type = 'inflow', flow_rate = -1", "time.end = 1"));
  here.expect_failure(vms() + "deck.toml", 1, "[pressure-swing]");
  (void)here.report_of(vms() + "deck.toml --set time.steps=280");
}

TEST(HeavyVmsFlow, LetsSoundOutThroughAnOutlet) {
  const Workspace here;
  (void)here.report_of(vms("pipe") + "--set fluid.kinematic_viscosity=0.01 --set time.end=8");
  auto history = here.table("history.csv");
  for (std::size_t k = history["time"].size() * 7 / 8; k < history["time"].size(); ++k)
    ASSERT_NEAR(history["faces.outlet.flow_rate"][k] / flow_rate, 1, 1e-6);
}

// u_x on the vertical centre line, against Wong and Baker (2002).
double cavity_difference(const std::string& deck, const std::array<double, 10>& published) {
  constexpr std::array heights{0.9575, 0.8750, 0.7491, 0.6172, 0.5,
                               0.4592, 0.3472, 0.2509, 0.1701, 0.1050};
  const Workspace here;
  EXPECT_EQ(here.report_of(vms(deck) + "--set probe.centre.points=10001").at("/verdict"), "passed");
  const std::vector<double> speeds = here.table("probe_centre.csv").at("u_x");
  double largest = 0;
  for (std::size_t k = 0; k < heights.size(); ++k) {
    const double difference = std::abs(
        speeds.at(static_cast<std::size_t>(std::lround(heights[k] * 10000))) - published[k]);
    if (!(difference <= largest)) largest = difference;
  }
  return shown(deck, largest);
}

TEST(HeavyVmsFlow, MatchesTheCubicCavityAtReynolds100) {
  EXPECT_LT(cavity_difference("cavity_re100", {0.6947, 0.2583, -0.0301, -0.1648, -0.2135, -0.2154,
                                               -0.1897, -0.1469, -0.1061, -0.0708}),
            0.01);
}

TEST(LongVmsFlow, MatchesTheCubicCavityAtReynolds400) {
  EXPECT_LT(cavity_difference("cavity_re400", {0.5207, 0.1663, 0.0836, 0.0238, -0.0500, -0.0836,
                                               -0.1856, -0.2349, -0.2111, -0.1541}),
            0.012);
}

// The mass-weighted error at the nodes, over eight times in the third period.
double womersley_nodal_error() {
  using namespace tercet::vms;
  const std::filesystem::path deck = data_folder() / "inputs/vms/womersley.toml";
  Config config = parse_deck(read_file(deck, 1 << 20), deck);
  SharedMesh mesh{open_mesh(config)};
  const auto domain = make_domain(config, mesh, world());
  const std::unique_ptr<Device> device = open_cpu();
  Solver solver({{config, domain, {.speed = 2, .length = 2, .sound_speed = 80}}}, *device, world());
  const VectorFormula exact_velocity = config.problem.exact.velocity.value_or(VectorFormula());
  double error = 0;
  double size = 0;
  for (Index sample = 17; sample <= 24; ++sample) {
    while (solver.step_number() < sample * config.history_every.value_or(0)) solver.step();
    const std::vector<double> state = solver.stepper().state();
    for (std::size_t node = 0; node < domain->part.node_count(); ++node) {
      const Point exact = exact_velocity(domain->part.positions[node], solver.time());
      const Point difference = point_at(state, STATE_SIZE * node) - exact;
      error += solver.stepper().masses.lumped[node] * dot(difference, difference);
      size += solver.stepper().masses.lumped[node] * dot(exact, exact);
    }
  }
  return std::sqrt(error / size);
}

// The deck takes three periods, and writes its history eight times in each.
TEST(LongVmsFlow, FollowsWomersleysSolution) {
  const Workspace here;
  EXPECT_EQ(here.report_of(vms("womersley")).at("/verdict"), "passed");
  auto history = here.table("history.csv");
  ASSERT_EQ(history["time"].size(), 25);
  std::complex<double> outflow;
  std::complex<double> drop;
  for (std::size_t k = 17; k <= 24; ++k) {
    const std::complex<double> harmonic = std::polar(0.25, -4 * history["time"][k]);
    outflow += harmonic * history["faces.outlet.flow_rate"][k];
    drop += harmonic * (history["faces.inlet.pressure"][k] - history["faces.outlet.pressure"][k]);
  }
  const std::complex<double> exact_drop = 2.0 * std::complex(1.692616, 5.015847);
  EXPECT_LT(shown("velocity error", womersley_nodal_error()), 0.12);
  EXPECT_NEAR(shown("outflow amplitude", std::abs(outflow) / flow_rate), 1, 0.015);
  EXPECT_NEAR(shown("pressure drop amplitude", std::abs(drop / exact_drop)), 1, 0.16);
  EXPECT_NEAR(shown("its phase in degrees", std::arg(drop / exact_drop) * 180 / std::numbers::pi),
              0, 5);
}

}  // namespace
}  // namespace tercet::testing
