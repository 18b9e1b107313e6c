#include "apps/hydro/solver/solver.h"

#include <fmt/format.h>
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
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

constexpr Method fused{Kernels::fused}, staged{Kernels::staged};
constexpr Method in_single{Kernels::fused, Precision::in_single};

std::string shipped_file(const std::string& path) {
  return read_file(tercet::testing::data_folder() / path, 1 << 20);
}

Problem shipped_problem(const std::string& name) {
  return parse_deck(shipped_file("inputs/hydro/" + name + ".in"), name).problem;
}

Problem transposed(Problem problem) {
  std::swap(problem.x_cells, problem.y_cells);
  std::swap(problem.xmin, problem.ymin);
  std::swap(problem.xmax, problem.ymax);
  for (auto& [number, state] : problem.states) {
    std::swap(state.xvel, state.yvel);
    std::swap(state.xmin, state.ymin);
    std::swap(state.xmax, state.ymax);
  }
  return problem;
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

auto fingerprint(const Problem& problem, Method method, Device& device) {
  Solver solver(problem, method, device, world());
  return fingerprint(solver);
}

class HydroSolver : public tercet::testing::DeviceTest {
 protected:
  void expect_same_bits_as_cpu(const Problem& problem, Method method = fused) {
    Solver marched(problem, method, device(), world());
    expect_same_bits_as_cpu(problem, marched, method.precision);
  }

  void expect_same_bits_as_cpu(const Problem& problem, Solver& marched,
                               Precision precision = Precision::in_double) {
    const Method plain{Kernels::staged, precision};
    const auto expected = fingerprint(problem, plain, *open_cpu());
    EXPECT_EQ(fingerprint(marched), expected);
    EXPECT_EQ(fingerprint(problem, plain, device()), expected);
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
    Solver solver(shipped_problem(name), fused, device(), world());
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
  std::vector<std::pair<int, int>> sizes{{2, 2},   {2, 7},    {19, 2},  {3, 3},
                                         {209, 9}, {487, 17}, {9, 300}, {43, 170}};
  // A warp's strip is 22 columns. Walls lie at its edge and in its apron, and the rows that the low
  // and high walls mirror overlap.
  sizes.insert(sizes.end(), {{21, 4}, {22, 5}, {23, 6}, {27, 7}, {44, 16}, {45, 3}, {66, 25}});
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

// Packs and strips of floats are twice as wide. The cold gas has subnormal numbers ahead of its
// wave.
TEST_P(HeavyHydroSolver, GivesOneSetOfBitsInSingle) {
  expect_same_bits_as_cpu(shipped_problem("cold_blast"), in_single);
  Problem problem = shipped_problem("through_walls");
  problem.end_step = 4;
  problem.noise = 0.1;
  for (const auto& [nx, ny] : {std::pair{2, 2}, {16, 7}, {47, 18}, {3, 33}, {881, 5}}) {
    SCOPED_TRACE(std::to_string(nx) + " x " + std::to_string(ny));
    problem.x_cells = nx;
    problem.y_cells = ny;
    expect_same_bits_as_cpu(problem, in_single);
  }
}

// A state of over 8 MiB for each core is stored past the caches.
TEST_P(HeavyHydroSolver, GivesOneSetOfBitsPastTheCaches) {
  if (device().shape().many_lanes) GTEST_SKIP() << "only one lane streams its stores";
  Problem problem = shipped_problem("through_walls");
  problem.end_step = 2;
  problem.x_cells = 501;
  problem.y_cells = 220 * device().shape().units;
  expect_same_bits_as_cpu(problem);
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
    for (const int nx : {5, 23, 44, 45, 89}) {
      SCOPED_TRACE(std::to_string(nx) + " columns, " + std::to_string(yx_lanes) + " lanes");
      problem.x_cells = nx;
      EXPECT_EQ(fingerprint(problem, fused, *wide), fingerprint(problem, staged, *open_cpu()));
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
    for (const Method method : {fused, staged}) {
      EXPECT_THAT(
          [&] {
            Solver solver(config.problem, method, device(), world());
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
  Solver solver(parse_deck("state 1 density=1 energy=0", "deck").problem, fused, device(), world());
  const_cast<Flow&>(solver.state()).write(density, {6, 7, 3, 4}, std::array{-0.5});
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
  if (!along_x) problem = transposed(problem);
  const auto device = open_cpu();
  Solver solver(problem, fused, *device, world());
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

std::vector<double> values_of(const Flow& flow, Field field, Box box) {
  std::vector<double> values(static_cast<std::size_t>(area(box)));
  flow.read(field, box, values);
  return values;
}

// The device holds 9 x 35 cells as they are, which shows that the scheme is symmetric, and turns
// 9 x 36.
TEST(HydroFrame, GivesAThinMeshTheFlowOfItsTranspose) {
  const auto device = open_cpu();
  for (const int ny : {35, 36}) {
    Problem tall = shipped_problem("through_walls");
    tall.x_cells = 9;
    tall.y_cells = ny;
    ASSERT_EQ(frame_for(tall, Precision::in_double).is_turned, ny == 36);
    const auto flow = make_flow(tall, fused, *device, world());
    const auto wide = make_flow(transposed(tall), fused, *device, world());
    EXPECT_NEAR(flow->survey() / wide->survey(), 1, 1e-14);
    for (const int axis : {AXIS_X, AXIS_Y, AXIS_X})
      EXPECT_NEAR(flow->advance(0.01, axis) / wide->advance(0.01, 1 - axis), 1, 1e-12);
    for (const auto& [field, image] :
         {std::pair{density, density}, {energy, energy}, {xvel, yvel}, {yvel, xvel}}) {
      for (int j = 0; j < ny; ++j) {
        EXPECT_THAT(values_of(*flow, field, {0, 9, j, j + 1}),
                    Pointwise(DoubleNear(1e-13), values_of(*wide, image, {j, j + 1, 0, 9})));
      }
    }
  }
}

TEST(HydroFrame, KeepsTheNoiseOfEachCell) {
  const auto device = open_cpu();
  const auto first_cells = [&](int ny) {
    const Problem problem{
        .states = {{1, {.density = 1, .energy = 1}}}, .x_cells = 5, .y_cells = ny, .noise = 0.5};
    return values_of(*make_flow(problem, fused, *device, world()), density, {0, 5, 0, 8});
  };
  EXPECT_EQ(first_cells(40), first_cells(8));
}

// The vertices on the tube's sides are weighed by other formulas than those between them.
TEST(HydroTube, StaysUniformAcrossToTheBit) {
  const auto device = open_cpu();
  for (const Method method : {fused, in_single}) {
    for (const double light : {0.125, 1e-4}) {
      Problem problem = shipped_problem("sod_x");
      problem.x_cells = 40;
      problem.states.at(1).density = light;
      problem.end_time = 1;
      Solver solver(problem, method, *device, world());
      run_to_end(solver);
      EXPECT_THAT(values_of(solver.state(), yvel, solver.block().vertices()), ::testing::Each(0));
      EXPECT_EQ(values_of(solver.state(), xvel, {0, 41, 0, 1}),
                values_of(solver.state(), xvel, {0, 41, 2, 3}));
    }
  }
}

Problem in_units(Problem problem, double length, double mass, double speed) {
  for (double* value : {&problem.xmin, &problem.xmax, &problem.ymin, &problem.ymax})
    *value *= length;
  problem.initial_timestep *= length / speed;
  problem.end_time *= length / speed;
  for (auto& [number, state] : problem.states) {
    state.density *= mass;
    state.energy *= speed * speed;
    state.xvel *= speed;
    state.yvel *= speed;
    for (std::optional<double>* value :
         {&state.xmin, &state.xmax, &state.ymin, &state.ymax, &state.radius})
      *value = value->value_or(0) * length;
  }
  return problem;
}

// Units from 2^-100 to 2^100, whose products no float holds. Powers of two change no bit.
TEST(HydroSingle, GivesOneAnswerInAnyUnits) {
  const auto device = open_cpu();
  Problem problem = shipped_problem("through_walls");
  problem.end_step = 6;
  const auto energy_and_time = [&](double length, double mass, double speed) {
    Solver solver(in_units(problem, length, mass, speed), in_single, *device, world());
    run_to_end(solver);
    return std::array{solver.totals().kinetic_energy / (length * length * mass * speed * speed),
                      solver.time() / (length / speed)};
  };
  const auto expected = energy_and_time(1, 1, 1);
  std::mt19937 random(26);
  const auto unit = [&] { return std::ldexp(1, static_cast<int>(random() % 201) - 100); };
  for (int trial = 0; trial < 20; ++trial) {
    const double length = unit(), mass = unit(), speed = unit();
    SCOPED_TRACE(::testing::PrintToString(std::array{length, mass, speed}));
    EXPECT_EQ(energy_and_time(length, mass, speed), expected);
    const auto rounded = energy_and_time(1.3 * length, 1.7 * mass, 1.1 * speed);
    for (const std::size_t k : {0U, 1U}) EXPECT_NEAR(rounded[k] / expected[k], 1, 1e-6);
  }
}

// The two halves part, each at eight times its sound speed.
TEST(HydroSingle, StopsAtAVacuumThatDoubleHolds) {
  const Config config = parse_deck(
      "x_cells=200 y_cells=2 xmax=1 ymax=0.01 initial_timestep=1e-6 end_step=200\n"
      "state 1 density=1 energy=1 xvel=6\n"
      "state 2 density=1 energy=1 xvel=-6 geometry=rectangle xmin=0 xmax=0.5 ymin=0 ymax=1",
      "deck");
  const auto device = open_cpu();
  EXPECT_NO_THROW(fingerprint(config.problem, fused, *device));
  EXPECT_THAT([&] { fingerprint(config.problem, in_single, *device); },
              ThrowsMessage<SharedError>(HasSubstr("a vacuum that floats cannot hold")));
}

// Gas of one pressure runs into gas of another density. Its floats leave a jump in the pressure of
// about one rounding, to which a viscosity without a relative floor answers in full, with q/rho
// = 2.
TEST(HydroSingle, TakesNoRoundingForAPressureGradient) {
  const auto device = open_cpu();
  double largest = 0;
  for (int heavy = 3; heavy < 50; ++heavy) {
    const Config config = parse_deck(
        fmt::format("x_cells=8 y_cells=2 xmax=8 ymax=2\nstate 1 density=1 energy=1.3\n"
                    "state 2 density={0} energy=1.3/{0} xvel=1 geometry=rectangle xmin=0 xmax=4 "
                    "ymin=0 ymax=2",
                    heavy),
        "deck");
    const Solver solver(config.problem, in_single, *device, world());
    largest = std::max(largest, values_of(solver.state(), viscosity_per_density, {4, 5, 0, 1})[0]);
  }
  EXPECT_GT(largest, 1e-9);
  EXPECT_LT(largest, 1e-2);
}

// Two copies of five fields, and the columns of the totals.
TEST(HydroMemory, FusedTakesAtMostNinetyBytesPerCell) {
  Problem problem = shipped_problem("clover_bm_short");
  EXPECT_LE(flow_bytes(problem, fused, 0, 1), 90.0 * 960 * 960);
  EXPECT_LE(flow_bytes(problem, in_single, 0, 1), 48.0 * 960 * 960);
  problem.x_cells = 2;
  problem.y_cells = 100000;
  EXPECT_EQ(flow_bytes(problem, fused, 0, 1), flow_bytes(transposed(problem), fused, 0, 1));
}

}  // namespace
}  // namespace tercet::hydro
