#include <gtest/gtest.h>

#include "common/halo/halo_exchange.h"
#include "tests/support/devices.h"

namespace tercet::testing {
namespace {

class CollectiveHalo : public DeviceTest {};
TERCET_ON_EVERY_DEVICE(CollectiveHalo);

// The ranks form a ring. Each sends its first half, reversed, to the second half of the next.
TEST_P(CollectiveHalo, DeliversEachField) {
  constexpr Index half = 5000;
  const int next = (world().rank() + 1) % world().size();
  const int previous = (world().rank() + world().size() - 1) % world().size();
  const auto label = [](int rank, Index field, Index k) {
    return static_cast<double>((Index{rank} * 2 + field) * half + k);
  };
  std::array links{HaloLink{.rank = next}, HaloLink{.rank = previous}};
  for (Index k = 0; k < half; ++k) {
    links[0].send.push_back(half - 1 - k);
    links[1].receive.push_back(half + k);
  }
  std::vector<Buffer<double>> fields;
  std::vector<std::vector<double>> expected(2);
  for (std::vector<double>& values : expected) {
    const Index field = std::ssize(fields);
    for (Index k = 0; k < half; ++k) values.push_back(label(world().rank(), field, k));
    fields.emplace_back(device(), 2 * half).write(values);
    for (Index k = 0; k < half; ++k) values.push_back(label(previous, field, half - 1 - k));
  }

  HaloExchange exchange(device(), world(), links, 2);
  exchange.start(fields);
  exchange.finish(fields);
  EXPECT_EQ(fields[0].to_vector(), expected[0]);
  EXPECT_EQ(fields[1].to_vector(), expected[1]);
}

// Neighbours start two exchanges in opposite orders, which one tag would mix up.
TEST_P(CollectiveHalo, KeepsExchangesApart) {
  const int next = (world().rank() + 1) % world().size();
  const int previous = (world().rank() + world().size() - 1) % world().size();
  const std::array links{HaloLink{.rank = next, .send = {0}},
                         HaloLink{.rank = previous, .receive = {1}}};
  std::vector<HaloExchange> exchanges;
  std::vector<Buffer<double>> fields;
  for (const double label : {10.0, 20.0}) {
    exchanges.emplace_back(device(), world(), links, 1);
    fields.emplace_back(device(), std::array{label + world().rank(), 0.0});
  }
  const auto first = static_cast<std::size_t>(world().rank() % 2);
  for (const std::size_t k : {first, 1 - first}) exchanges[k].start({&fields[k], 1});
  for (const std::size_t k : {0U, 1U}) exchanges[k].finish({&fields[k], 1});
  EXPECT_EQ(fields[0].to_vector()[1], 10 + previous);
  EXPECT_EQ(fields[1].to_vector()[1], 20 + previous);
}

}  // namespace
}  // namespace tercet::testing
