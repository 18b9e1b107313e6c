#include "apps/hydro/solver/solver.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "apps/hydro/deck/deck.h"
#include "apps/hydro/solver/snapshot.h"
#include "common/base/files.h"
#include "tests/support/devices.h"
#include "tests/support/program.h"

namespace tercet::hydro {
namespace {

using tercet::testing::open_cpu;
using tercet::testing::world;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string shipped_file(const std::string& path) {
  return read_file(tercet::testing::data_folder() / path, 1 << 20);
}

Problem shipped_problem(const std::string& name) {
  return parse_deck(shipped_file("inputs/hydro/" + name + ".in"), name).problem;
}

void run_to_end(Solver& solver) {
  while (!solver.finished()) solver.step();
}

// Everything that must have the same bits everywhere.
auto fingerprint(Solver& solver) {
  run_to_end(solver);
  const Totals totals = solver.totals();
  return std::tuple(checksum_of(solver.block(), solver.state(), world()), solver.time(),
                    totals.mass, totals.internal_energy, totals.kinetic_energy);
}

auto fingerprint(const Problem& problem, Kernels kernels, Device& device) {
  Solver solver(problem, kernels, device, world());
  return fingerprint(solver);
}

class HydroSolver : public tercet::testing::DeviceTest {
 protected:
  void expect_same_bits_as_cpu(const Problem& problem) {
    Solver fused(problem, Kernels::fused, device(), world());
    expect_same_bits_as_cpu(problem, fused);
  }

  void expect_same_bits_as_cpu(const Problem& problem, Solver& fused) {
    const auto expected = fingerprint(problem, Kernels::staged, *open_cpu());
    EXPECT_EQ(fingerprint(fused), expected);
    EXPECT_EQ(fingerprint(problem, Kernels::staged, device()), expected);
  }
};
TERCET_ON_EVERY_DEVICE(HydroSolver);

class HeavyHydroSolver : public HydroSolver {};
TERCET_ON_EVERY_DEVICE(HeavyHydroSolver);

TEST_P(HeavyHydroSolver, MatchesCloverLeafWithOneSetOfBits) {
  if (GetParam().team_size > 0 && device().shape().shuffle_width > 0)
    GTEST_SKIP() << "the march would have one warp, as in the device's plain case";
  for (const std::string name :
       {"circle", "cold_blast", "moving", "overlap", "point_blast", "prime_offset", "sod_x",
        "sod_y", "step_control", "test_problem_1", "thin", "through_walls", "two_state"}) {
    SCOPED_TRACE(name);
    const tercet::testing::FlatJson reference(
        shipped_file("reference_outputs/hydro/" + name + ".json"));
    Solver solver(shipped_problem(name), Kernels::fused, device(), world());
    run_to_end(solver);
    const Totals totals = solver.totals();
    EXPECT_EQ(solver.step_number(), reference.number("/steps"));
    for (const auto& [key, value] : {std::pair{"/time", solver.time()},
                                     {"/volume", totals.volume},
                                     {"/mass", totals.mass},
                                     {"/pressure", totals.pressure},
                                     {"/internal_energy", totals.internal_energy},
                                     {"/kinetic_energy", totals.kinetic_energy}}) {
      EXPECT_NEAR(value / reference.number(key), 1, reference.number("/rel_tol")) << key;
    }
    expect_same_bits_as_cpu(shipped_problem(name), solver);
  }
}

// Sizes round those of a pack, a halo, a strip and a band, with flow through every wall.
TEST_P(HydroSolver, GivesOneSetOfBitsOnMeshesOfAnyShape) {
  std::vector<std::pair<int, int>> sizes{{2, 2},   {2, 19},   {19, 2},  {3, 3},
                                         {241, 9}, {487, 17}, {9, 1030}};
  // A warp's strip is 23 columns. Walls lie at its edge and in its apron, and the rows that the low
  // and high walls mirror overlap.
  sizes.insert(sizes.end(), {{22, 4}, {23, 5}, {24, 6}, {27, 7}, {46, 16}, {47, 3}, {69, 25}});
  std::mt19937 random(3);
  while (sizes.size() < 27) {
    const auto nx = static_cast<int>(2 + random() % 40);
    sizes.emplace_back(nx, 2 + random() % 40);
  }
  Problem problem = shipped_problem("through_walls");
  problem.end_step = 4;
  for (const auto& [nx, ny] : sizes) {
    SCOPED_TRACE(std::to_string(nx) + " x " + std::to_string(ny));
    problem.x_cells = nx;
    problem.y_cells = ny;
    expect_same_bits_as_cpu(problem);
  }
}

// Tiles so narrow that a team's last strip is one column or none. Lanes are rounded up to warps.
TEST_P(HydroSolver, GivesOneSetOfBitsWithTeamsOfSeveralWarps) {
  const int warp = device().shape().shuffle_width;
  if (warp == 0) GTEST_SKIP() << "the device has no shuffles";
  Problem problem = shipped_problem("through_walls");
  problem.end_step = 4;
  problem.y_cells = 17;
  for (const int yx_lanes : {3 * warp, warp + 8}) {
    const TeamSizes sizes{{"step_xy", 2 * warp}, {"step_yx", yx_lanes}};
    const auto wide = open_device(device().info(), {.team_sizes = sizes});
    for (const int nx : {5, 24, 46, 47, 93}) {
      SCOPED_TRACE(std::to_string(nx) + " columns, " + std::to_string(yx_lanes) + " lanes");
      problem.x_cells = nx;
      EXPECT_EQ(fingerprint(problem, Kernels::fused, *wide),
                fingerprint(problem, Kernels::staged, *open_cpu()));
    }
  }
}

TEST_P(HydroSolver, NamesTheStepAndCellOfAFailure) {
  const auto failure = [&](const std::string& state, const std::string& message) {
    const Config config = parse_deck(
        "x_cells=40 y_cells=30 xmax=40 ymax=30\nstate 1 density=1 energy=1\n"
        "state 2 geometry=rectangle xmin=20 xmax=21 ymin=7 ymax=8 " +
            state,
        "deck");
    for (const Kernels kernels : {Kernels::fused, Kernels::staged}) {
      EXPECT_THAT(
          [&] {
            Solver solver(config.problem, kernels, device(), world());
            run_to_end(solver);
          },
          ThrowsMessage<SharedError>(HasSubstr(message)));
    }
  };
  failure("density=1 energy=2\ntimestep_rise=0.01",
          "step 5: small timestep: 1e-11 is less than 1e-07 of the first");
  failure("density=1e308 energy=10", "step 1: NaN or overflow in cell (");
  failure("density=1 energy=1 xvel=30",
          "step 2: negative energy, whose sound speed is NaN, in cell (22, 8)");
}

// The scheme's limiter keeps real decks from getting there, so the density is planted.
TEST_P(HydroSolver, StopsAtANegativeDensity) {
  Solver solver(parse_deck("state 1 density=1 energy=0", "deck").problem, Kernels::fused, device(),
                world());
  const Grid& grid = solver.block().grid();
  const_cast<Fields&>(solver.state())[density].write(std::array{-0.5},
                                                     grid.origin + 3 * grid.pitch + 6);
  EXPECT_THAT([&] { solver.step(); },
              ThrowsMessage<SharedError>(HasSubstr("step 1: negative density in cell (7, 4)")));
}

// The density at time t, at distance x from the diaphragm of Sod's tube.
double exact_sod_density(double x, double t) {
  constexpr double gamma = 1.4;
  constexpr double mu = (gamma - 1) / (gamma + 1);
  const double left_sound = std::sqrt(gamma);
  const auto fan_velocity = [&](double p) {
    return 2 * left_sound / (gamma - 1) * (1 - std::pow(p, (gamma - 1) / (2 * gamma)));
  };
  const auto shock_velocity = [&](double p) {
    return (p - 0.1) * std::sqrt((1 - mu) / (0.125 * (p + mu * 0.1)));
  };
  double p = 0.55;  // between the waves, by bisection
  for (int halvings = 2; halvings < 60; ++halvings) {
    p += std::ldexp(fan_velocity(p) > shock_velocity(p) ? 0.9 : -0.9, -halvings);
  }
  const double u = fan_velocity(p);
  const double shocked = 0.125 * (p + mu * 0.1) / (0.1 + mu * p);
  if (x > u * t) return x > u * t * shocked / (shocked - 0.125) ? 0.125 : shocked;
  const double fan = std::pow(1 - mu - mu * x / (t * left_sound), 2 / (gamma - 1));
  return std::clamp(fan, std::pow(p, 1 / gamma), 1.0);
}

// Integrals of the density's error along the tube.
struct SodErrors {
  double tube = 0;
  double fan = 0;  // over x < 0.45, which only the rarefaction reaches
};

SodErrors sod_errors(int cells, bool along_x) {
  Problem problem = shipped_problem("sod_x");
  problem.x_cells = cells;
  problem.ymax = 4.0 / cells;
  problem.states.at(2).ymax = 1;
  if (!along_x) {
    std::swap(problem.x_cells, problem.y_cells);
    std::swap(problem.xmax, problem.ymax);
    std::swap(problem.states.at(2).xmax, problem.states.at(2).ymax);
  }
  const auto device = open_cpu();
  Solver solver(problem, Kernels::fused, *device, world());
  run_to_end(solver);
  SodErrors errors;
  const Block& block = solver.block();
  for_each_point(block, solver.state(), block.cells(), [&](const Snapshot& state, int i, int j) {
    const double x = ((along_x ? i : j) + 0.5) / cells - 0.5;
    const double error = state.value(density, i, j) - exact_sod_density(x, solver.time());
    errors.tube += std::abs(error) / (4 * cells);
    if (x < -0.05) errors.fan += std::abs(error) / (4 * cells);
  });
  return errors;
}

// Discontinuities limit the mean error to first order, and a smeared contact to about 2/3. The
// scheme also loses 0.09% of the energy in the shock on any mesh, as CloverLeaf does, which puts a
// floor of 6e-4 under the whole tube's error. The rarefaction has no such floor.
TEST(HeavyHydroSod, ConvergesToTheExactSolutionInBothDirections) {
  const SodErrors coarse = sod_errors(100, true);
  const SodErrors middle = sod_errors(400, true);
  const SodErrors fine = sod_errors(1600, true);
  for (const SodErrors& errors : {coarse, middle, fine}) {
    std::printf("mean density error: tube %.2e, rarefaction %.2e\n", errors.tube, errors.fan);
  }
  EXPECT_GT(std::log(coarse.tube / middle.tube) / std::log(4), 2.0 / 3);
  EXPECT_LT(fine.tube, 1e-3);
  EXPECT_GT(std::log(coarse.fan / fine.fan) / std::log(16), 0.9);
  EXPECT_NEAR(sod_errors(400, false).tube / middle.tube, 1, 1e-9);
}

TEST(HydroMemory, FusedTakesAtMostEightyBytesPerCell) {
  const Block block(shipped_problem("clover_bm_short"), 0, 1);
  EXPECT_LE(Solver::memory_bytes(block, Kernels::fused), 80.0 * 960 * 960);
}

}  // namespace
}  // namespace tercet::hydro
