#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "common/reduce/checksum.h"
#include "common/reduce/reducer.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

using Limits = std::numeric_limits<double>;

class CollectiveReduce : public DeviceTest {
 protected:
  // This rank's share of values that all ranks list alike.
  Buffer<double> dealt(const std::vector<double>& values) {
    std::vector<double> mine;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (static_cast<int>(k) % world().size() == world().rank()) mine.push_back(values[k]);
    }
    return {device(), mine};
  }

  // As the host rounds it, which must be as the device does.
  double sum(const std::vector<double>& values) {
    Reducer reducer(device(), world());
    Buffer<double> on_device(device(), 1);
    reducer.sums_into(dealt(values), 1, on_device);
    const double total = reducer.sums(dealt(values)).front();
    EXPECT_THAT(on_device.to_vector().front(), ::testing::NanSensitiveDoubleNear(total, 0));
    return total;
  }
};
TERCET_ON_EVERY_DEVICE(CollectiveReduce);

TEST_P(CollectiveReduce, SumIsExactOverTheWholeRange) {
  std::mt19937_64 random(2);
  std::vector<double> values{-0.1};
  for (int k = 0; k < 20'000; ++k) {
    const double fraction = std::uniform_real_distribution<double>(0.5, 1)(random);
    values.push_back(std::ldexp(fraction, static_cast<int>(random() % 2090) - 1070));
    values.push_back(-values.back());
  }
  std::ranges::shuffle(values, random);
  EXPECT_EQ(sum(values), -0.1);
}

TEST_P(CollectiveReduce, SumRoundsOnceToNearestEven) {
  constexpr double half_ulp = Limits::epsilon() / 2;
  EXPECT_EQ(sum({1, half_ulp}), 1);
  EXPECT_EQ(sum({1, half_ulp, Limits::denorm_min()}), 1 + 2 * half_ulp);
  EXPECT_EQ(sum({-1, -half_ulp, -half_ulp, -half_ulp}), -1 - 4 * half_ulp);
  EXPECT_EQ(sum({Limits::denorm_min(), Limits::denorm_min()}), 2 * Limits::denorm_min());
  EXPECT_EQ(sum({Limits::max(), Limits::max(), -Limits::max()}), Limits::max());
  EXPECT_EQ(sum({}), 0);
}

// The hardware's own addition of two doubles is their exact sum, rounded once.
TEST_P(CollectiveReduce, SumOfTwoIsTheirRoundedSumAtAnyExponent) {
  constexpr int pairs = 32;
  std::mt19937_64 random(4);
  std::uniform_real_distribution<double> fraction(-1, 1);
  Reducer reducer(device(), world());
  Buffer<double> results(device(), pairs);
  for (int lowest = -1074; lowest < 950; lowest += 97) {
    std::vector<double> values, expected;
    for (int k = 0; k < pairs; ++k) {
      const double a = std::ldexp(fraction(random), lowest + k);
      const double b = std::ldexp(fraction(random), lowest + static_cast<int>(random() % 100));
      values.insert(values.end(), {world().is_root() ? a : 0, world().is_root() ? b : 0});
      expected.push_back(a + b);
    }
    reducer.sums_into({device(), values}, pairs, results);
    EXPECT_EQ(results.to_vector(), expected) << lowest;
  }
}

TEST_P(CollectiveReduce, SumKeepsWhatIsNotFinite) {
  EXPECT_EQ(sum({1, -Limits::infinity()}), -Limits::infinity());
  EXPECT_EQ(sum({Limits::max(), Limits::max()}), Limits::infinity());
  EXPECT_TRUE(std::isnan(sum({Limits::infinity(), -Limits::infinity()})));
  EXPECT_TRUE(std::isnan(sum({1, Limits::quiet_NaN(), 2})));
}

TEST_P(CollectiveReduce, SumsEachPartApart) {
  const std::vector<double> values{1, 2, 10, 20, 100, 200};
  const double ranks = world().size();
  EXPECT_THAT(Reducer(device(), world()).sums({device(), values}, 3),
              ::testing::ElementsAre(3 * ranks, 30 * ranks, 300 * ranks));
}

TEST_P(CollectiveReduce, FindsExtremesAndNeverLosesANaN) {
  std::vector<double> values(30'011, -5);
  values[17'001] = -2;
  values.back() = -9;
  Reducer reducer(device(), world());
  EXPECT_EQ(reducer.max(dealt(values)), -2);
  EXPECT_EQ(reducer.min(dealt(values)), -9);
  values[4] = Limits::quiet_NaN();
  EXPECT_EQ(reducer.max(dealt(values)), Limits::infinity());
  EXPECT_EQ(reducer.min(dealt(values)), -Limits::infinity());
}

TEST(Checksum, DependsOnFieldPlaceAndBitsButNotOnOrder) {
  struct Entry {
    int field;
    Index index;
    double value;
  };
  const auto of = [](std::initializer_list<Entry> entries) {
    Checksum checksum;
    for (const Entry& entry : entries) checksum.add(entry.field, entry.index, entry.value);
    return checksum.over_all_ranks(world());
  };
  const std::string original = of({{0, 0, 0.0}, {0, 1, 2.0}});
  EXPECT_EQ(original, of({{0, 1, 2.0}, {0, 0, -0.0}}));
  EXPECT_NE(original, of({{0, 0, 2.0}, {0, 1, 0.0}}));
  EXPECT_NE(original, of({{0, 0, 0.0}, {1, 1, 2.0}}));
  EXPECT_NE(original, of({{0, 0, 0.0}, {0, 1, std::nextafter(2.0, 3.0)}}));
}

}  // namespace
}  // namespace tercet::testing
