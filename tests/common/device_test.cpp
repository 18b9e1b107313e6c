#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "common/base/error.h"
#include "common/device/launch.h"
#include "common/device/pinned.h"
#include "modules/probe.h"
#include "tests/support/devices.h"
#include "tests/support/program.h"

namespace tercet::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Devices : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(Devices);

TEST_P(Devices, BuffersStartAtZeroAndCopyInParts) {
  Buffer<double> buffer(device(), 400'000);
  EXPECT_THAT(buffer.to_vector(), Each(0.0));
  buffer.write(std::array{1.0, 2.0}, 399'998);
  std::array<double, 3> tail{};
  buffer.read(tail, 399'997);
  EXPECT_THAT(tail, ElementsAre(0.0, 1.0, 2.0));
}

TEST_P(Devices, WritesFreeTheirSourceAtOnceHoweverMuchIsQueued) {
  constexpr Index piece = 100'000, pieces = 7;
  Buffer<double> buffer(device(), piece * pieces);
  std::vector<double> values(piece), expected(piece * pieces);
  for (Index first = 0; first < buffer.size(); first += piece) {
    std::iota(values.begin(), values.end(), first);
    buffer.write(values, first);
  }
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(buffer.to_vector(), expected);
}

TEST_P(Devices, ReadbackGivesTheValueAsOfItsRequest) {
  Buffer<double> value(device(), 1);
  const Range point(device(), Box{0, 1, 0, 1});
  Readback<double> readback(device());
  launch<mark_points>(device(), point, 1, value);
  readback.request(value);
  launch<mark_points>(device(), point, 1, value);
  EXPECT_EQ(readback.value(), 1);
  EXPECT_THAT(value.to_vector(), ElementsAre(2.0));
}

TEST_P(Devices, GraphFollowsChangesOfArgumentsAndLength) {
  Buffer<double> values(device(), 6);
  const std::unique_ptr<Graph> graph = device().make_graph();
  for (const std::vector<Index>& places : {std::vector<Index>{0}, {0}, {2}, {3, 5}}) {
    graph->run([&] {
      for (const Index place : places)
        launch<store_one>(device(), Teams{.count = 1}, place, values);
    });
  }
  EXPECT_THAT(values.to_vector(), ElementsAre(1.0, 0.0, 1.0, 1.0, 0.0, 1.0));
}

TEST_P(Devices, HoldsAPreferredTeamSizeToTheKernelsLimit) {
  Buffer<double> value(device(), 1);
  launch<store_one>(device(), Teams{.count = 1, .size = 1 << 20}, 0, value);
  EXPECT_THAT(value.to_vector(), ElementsAre(1.0));
}

TEST(HeavyOpencl, NamesItsLimitOnOneArray) {
  const Workspace here;
  const std::string hydro = "POCL_MEMORY_LIMIT=1 " + program("tercet-hydro");
  if (count_occurrences(here.run(hydro + "--list-devices").out, "pthread") == 0) {
    GTEST_SKIP() << "needs PoCL";
  }
  here.expect_failure(
      hydro + "--backend opencl --device pthread --set x_cells=7000 --set y_cells=7000", 2,
      "allows 256.0 MiB in one");
}

TEST_P(Devices, RangeVisitsEachPointOnceAndCountsItsBytes) {
  constexpr Box whole{0, 300, 0, 37};
  constexpr Box hole{5, 170, 3, 30};
  Buffer<double> values(device(), area(whole));
  const Range frame(device(), subtract(whole, hole));
  device().restart_timers(true);
  launch<mark_points>(device(), frame, width(whole), values);

  std::vector<double> expected;
  for (int j = 0; j < whole.j1; ++j) {
    for (int i = 0; i < whole.i1; ++i) {
      expected.push_back(is_empty(intersect(hole, {i, i + 1, j, j + 1})) ? 1 + i + 1000 * j : 0);
    }
  }
  EXPECT_EQ(values.to_vector(), expected);
  const KernelTimer timer = device().timers().at("mark_points");
  EXPECT_EQ(timer.calls, 1);
  EXPECT_EQ(timer.bytes, 16 * (area(whole) - area(hole)));
  EXPECT_GT(timer.seconds, 0);
}

TEST_P(Devices, ArithmeticRoundsAsWritten) {
  constexpr std::size_t count = 512;
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> real(-3, 3);
  std::vector<double> left(count);
  std::vector<double> right(count);
  std::vector<double> expected(4 * count);
  for (std::size_t k = 0; k < count; ++k) {
    const double a = left[k] = real(random) * (k % 16 == 0 ? 1e-310 : 1);  // subnormals too
    const double b = right[k] = real(random);
    expected[k] = a * b + a;
    expected[k + count] = std::fma(a, b, a);
    expected[k + 2 * count] = a / b;
    expected[k + 3 * count] = std::copysign(std::sqrt(std::abs(a)), b);
  }
  Buffer<double> results(device(), std::ssize(expected));
  launch<arithmetic>(device(), Teams{.count = 1}, static_cast<int>(count),
                     Buffer<double>(device(), left), Buffer<double>(device(), right), results);
  EXPECT_EQ(results.to_vector(), expected);
}

// The hardest divisors to round for lie just below a power of two.
TEST_P(Devices, ReciprocalsAndQuotientsHaveTheBitsOfDivision) {
  constexpr std::size_t count = 4096;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> mantissa(1, 2);
  std::uniform_int_distribution exponent(-480, 480);
  std::vector<double> left(count), right(count), expected(2 * count);
  for (std::size_t k = 0; k < count; ++k) {
    const double digits = k < 64 ? 2 - static_cast<double>(k % 16) * 0x1p-52 : mantissa(random);
    left[k] = k % 7 == 6 ? 0 : std::ldexp(mantissa(random), exponent(random));
    right[k] = std::ldexp(k % 2 == 0 ? digits : -digits, exponent(random));
    expected[k] = 1 / right[k];
    expected[k + count] = left[k] / right[k];
  }
  Buffer<double> results(device(), std::ssize(expected));
  launch<divide_in_range>(device(), Teams{.count = 1}, static_cast<int>(count),
                          Buffer<double>(device(), left), Buffer<double>(device(), right), results);
  EXPECT_EQ(results.to_vector(), expected);
}

TEST_P(Devices, RefusesMoreScratchThanATeamHas) {
  Buffer<double> values(device(), 1);
  const Teams greedy{.count = 1, .scratch = device().shape().max_team_scratch + 1};
  EXPECT_THROW(launch<store_one>(device(), greedy, 0, values), InputError);
}

TEST(BoundsChecks, StopAStoreBeyondTheEnd) {
#ifdef TERCET_CHECK_BOUNDS
  const auto device = open_cpu();
  Buffer<double> values(*device, 10);
  EXPECT_DEATH(launch<store_one>(*device, Teams{.count = 1}, 10, values),
               "index 10 is out of bounds");
#else
  GTEST_SKIP() << "only the debug preset checks bounds";
#endif
}

TEST(HostDevice, RefusesKernelsThatWereCompiledForOtherVectors) {
  const HostKernel kernel{.pack_bytes = 2 * TERCET_PACK_BYTES};
  KernelModule module = probe_module();
  module.host_kernels = &kernel;
  EXPECT_THAT([&] { open_cpu()->prepare(module); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("compile both for one processor")));
}

// Oclgrind's own test starts these, to show that a clean log means something.
class DISABLED_Planted : public DeviceTest {};
INSTANTIATE_TEST_SUITE_P(, DISABLED_Planted,
                         ::testing::Values(DeviceCase{"opencl", Backend::opencl, 1, 8}));

TEST_P(DISABLED_Planted, Faults) {
  Buffer<double> values(device(), 8);
  launch<planted_race>(device(), Teams{.count = 1}, values);
  launch<store_one>(device(), Teams{.count = 1}, 8, values);
  EXPECT_EQ(values.to_vector().size(), 8);
}

TEST(HeavyOclgrind, FindsAPlantedRaceAndOverrun) {
  const Workspace here;
  if (!here.has_program("oclgrind")) GTEST_SKIP() << "oclgrind is not installed";
  const Outcome outcome =
      here.run("oclgrind --data-races --log found " + program("tercet-tests") +
               "--gtest_also_run_disabled_tests --gtest_filter='*Planted.Faults*'");
  if (outcome.out.find("SKIPPED") != std::string::npos) GTEST_SKIP() << "built without OpenCL";
  EXPECT_THAT(here.read("found"), HasSubstr("data race"));
  EXPECT_THAT(here.read("found"), HasSubstr("Invalid write"));
}

}  // namespace
}  // namespace tercet::testing
