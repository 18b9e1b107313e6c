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

  double sum(const std::vector<double>& values) {
    return Reducer(device(), world()).sums(dealt(values)).front();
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
