// The kernel language gives the bits of plain C++ in both precisions, on every device.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "common/device/launch.h"
#include "common/reduce/reducer.h"
#include "modules/language.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

class Language : public DeviceTest {
 protected:
  static constexpr int count = 64;

  template <class T>
  std::vector<T> any_values(std::size_t size) {
    std::vector<T> values(size);
    for (T& value : values) value = std::uniform_real_distribution<T>(-9, 9)(random_);
    return values;
  }

  template <class T>
  void expect_operations() {
    const std::vector<T> left = any_values<T>(count), right = any_values<T>(count);
    const Buffer<T> lefts(device(), left), rights(device(), right);
    Buffer<T> results(device(), OPERATIONS * count);
    launch<apply_operations, T>(device(), Teams{.count = 1},
                                OperandsOf<T>{.count = count, .left = lefts, .right = rights},
                                TableOf<T>(device(), {1, 2, 0.3}), results);
    const std::vector<T> found = results.to_vector();
    for (std::size_t k = 0; k < count; ++k) {
      const T a = left[k], b = right[k];
      const std::array<T, OPERATIONS> expected{a * b + a,
                                               std::fma(a, b, a),
                                               std::fma(a, b, -a),
                                               std::fma(-a, b, a),
                                               a / b,
                                               1 / b,
                                               std::copysign(std::sqrt(std::abs(a)), b),
                                               std::min(a, b),
                                               std::max(a, b),
                                               k >= 3 && k < 21 ? a : T(k),
                                               T(0.1) * a + T(0.3),
                                               std::fma(a, a, std::fma(b, b, a * b))};
      for (std::size_t m = 0; m < OPERATIONS; ++m)
        ASSERT_EQ(found[k + m * count], expected[m]) << k << " " << m;
    }
  }

  template <class T>
  void expect_rows() {
    const std::vector<T> values = any_values<T>(ROW_SIZE * count + ROW_OVERHANG);
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random_);
    Buffer<T> columns(device(), ROW_SIZE * count);
    Buffer<double> largest(device(), 1);
    launch<gather_columns, T>(device(), Teams{.count = 1}, count, Buffer<int>(device(), order),
                              Buffer<T>(device(), values), columns, largest);
    const std::vector<T> found = columns.to_vector();
    T most = -9;
    for (std::size_t k = 0; k < found.size(); ++k) {
      ASSERT_EQ(found[k], values[static_cast<std::size_t>(order[k % count]) * ROW_SIZE + k / count])
          << k;
      if (k < count) most = std::max(most, found[k]);
    }
    EXPECT_EQ(largest.to_vector().front(), most);
  }

 private:
  std::mt19937 random_{25};  // NOLINT(cert-msc32-c, cert-msc51-cpp): a fixed seed
};
TERCET_ON_EVERY_DEVICE(Language);

TEST_P(Language, ComputesInDoubles) {
  expect_operations<double>();
  expect_rows<double>();
}

TEST_P(Language, ComputesInFloats) {
  expect_operations<float>();
  expect_rows<float>();
}

TEST_P(Language, SumsFloatsExactly) {
  const Buffer<float> values(device(), std::vector{1e30F, 1.0F, 0x1p-40F, -1e30F});
  Reducer reducer(device(), world());
  EXPECT_EQ(reducer.sums(values).front(), 1 + 0x1p-40);
  EXPECT_EQ(reducer.min(values), -1e30F);
}

}  // namespace
}  // namespace tercet::testing
