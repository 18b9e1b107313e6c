#include "common/reduce/reducer.h"

#include <cmath>
#include <limits>

#include "common/device/launch.h"
#include "modules/reduce.h"

namespace tercet {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Leaves every limb but the last, which keeps the sign, in [0, 2^32).
void carry(std::span<Index> sum) {
  for (std::size_t k = 0; k + 1 < VALUE_LIMBS; ++k) {
    sum[k + 1] += sum[k] >> LIMB_BITS;
    sum[k] &= (Index{1} << LIMB_BITS) - 1;
  }
}

// The nearest double.
double rounded(std::span<Index> sum) {
  if (sum[NOT_NUMBERS] > 0 || (sum[PLUS_INFINITIES] > 0 && sum[MINUS_INFINITIES] > 0)) return NAN;
  if (sum[PLUS_INFINITIES] > 0) return infinity;
  if (sum[MINUS_INFINITIES] > 0) return -infinity;
  carry(sum);
  const bool negative = sum[VALUE_LIMBS - 1] < 0;
  if (negative) {
    for (Index& limb : sum.first(VALUE_LIMBS)) limb = -limb;
    carry(sum);
  }
  // At least 65 leading bits, and in the lowest of them whether anything follows, round correctly.
  std::size_t top = VALUE_LIMBS - 1;
  while (top > 2 && sum[top] == 0) --top;
  __uint128_t leading = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    leading = leading << LIMB_BITS | static_cast<std::uint64_t>(sum[top - k]);
  }
  for (const Index limb : sum.first(top - 2)) leading |= limb != 0 ? 1U : 0U;
  const int exponent = static_cast<int>(top - 2) * LIMB_BITS - 1074;
  const double magnitude = std::ldexp(static_cast<double>(leading), exponent);
  return negative ? -magnitude : magnitude;
}

template <class T>
void reserve(Device& device, Buffer<T>& buffer, Index size) {
  if (buffer.size() < size) buffer = Buffer<T>(device, size);
}

}  // namespace

Reducer::Reducer(Device& device, const Communicator& world)
    : device_(device), world_(world), maximum_(device, 1) {}

double Reducer::signed_max(const Buffer<double>& values, double sign) {
  double largest = -infinity;
  if (values.size() > 0) {
    const Teams teams = teams_sharing(device_, values.size());
    if (teams.count == 1) {
      launch<reduce_max>(device_, teams, values.size(), sign, values, maximum_);
    } else {
      reserve(device_, team_maxima_, teams.count);
      launch<reduce_max>(device_, teams, values.size(), sign, values, team_maxima_);
      launch<reduce_max>(device_, Teams{.count = 1}, teams.count, 1.0, team_maxima_, maximum_);
    }
    maximum_.read({&largest, 1});
  }
  return world_.max(largest + 0.0);  // adding 0 makes the two zeros one
}

std::vector<double> Reducer::sums(const Buffer<double>& values, int parts) {
  constexpr int most_lanes = 32;  // each has a whole sum in scratch
  const Index count = values.size() / parts;
  Teams teams = teams_sharing(device_, count);
  teams.size_limit = device_.shape().many_lanes ? most_lanes : 1;
  teams.scratch = Index{teams.size_limit} * SUM_ENTRIES;
  std::vector<Index> totals(static_cast<std::size_t>(parts) * SUM_ENTRIES);
  reserve(device_, team_sums_, teams.count * SUM_ENTRIES);
  reserve(device_, totals_, std::ssize(totals));
  if (count > 0) {
    for (Index part = 0; part < parts; ++part) {
      launch<reduce_sum>(device_, teams, part * count, count, values, team_sums_);
      launch<reduce_sum_teams>(device_, Teams{.count = 1}, teams.count, part, team_sums_, totals_);
    }
    totals_.read(totals);
  }
  const auto sum_of = [&](std::size_t part) {
    return std::span(totals).subspan(part * SUM_ENTRIES, SUM_ENTRIES);
  };
  std::vector<double> results(static_cast<std::size_t>(parts));
  for (std::size_t part = 0; part < results.size(); ++part) carry(sum_of(part));
  world_.sum(totals);
  for (std::size_t part = 0; part < results.size(); ++part) results[part] = rounded(sum_of(part));
  return results;
}

}  // namespace tercet
