#include "common/reduce/reducer.h"

#include "common/base/arithmetic.h"
#include "common/device/launch.h"
#include "modules/reduce.h"

namespace tercet {
namespace {

template <class T>
void reserve(Device& device, Buffer<T>& buffer, Index size) {
  if (buffer.size() < size) buffer = Buffer<T>(device, size);
}

}  // namespace

Reducer::Reducer(Device& device, const Communicator& world)
    : device_(device), world_(world), maximum_(device, 1), largest_(device) {}

template <class T>
void Reducer::start_signed_max(const Buffer<T>& values, double sign) {
  constexpr Index most_for_one_team = 4096;
  const Teams one_team{.count = 1, .size = 256, .points = values.size()};
  if (values.size() <= most_for_one_team) {
    launch<reduce_max, T>(device_, one_team, values.size(), sign, values, maximum_);
  } else {
    const Teams teams = teams_sharing(device_, values.size());
    reserve(device_, team_maxima_, teams.count);
    launch<reduce_max, T>(device_, teams, values.size(), sign, values, team_maxima_);
    launch<reduce_max>(device_, Teams{.count = 1}, teams.count, 1.0, team_maxima_, maximum_);
  }
  largest_.request(maximum_);
}

double Reducer::finish_max() {
  return world_.max(largest_.value() + 0.0);  // adding 0 makes the two zeros one
}

Reducer::SumLaunch Reducer::launch_for_sums(Index size, int parts) {
  const bool many_lanes = device_.shape().many_lanes;
  const int lanes = many_lanes ? GPU_SUM_LANES : 1;
  const Index count = size / parts;
  const Index shares = std::max<Index>(teams_sharing(device_, count).count, 1);
  reserve(device_, tally_, 1 + Index{parts} * SUM_ENTRIES);
  // A thread takes its share of every part. A GPU has a team to spare for each.
  return {{.count = many_lanes ? shares * parts : shares,
           .size = lanes,
           .is_size_fixed = true,
           .scratch = Index{std::max(lanes | 1, parts)} * SUM_ENTRIES + 1,
           .points = size},
          {count, divide_up(count, shares), parts, static_cast<int>(shares)},
          tally_};
}

template <class T>
std::vector<double> Reducer::sums(const Buffer<T>& values, int parts) {
  const auto [teams, shape, tally] = launch_for_sums(values.size(), parts);
  std::vector<Index> limbs(static_cast<std::size_t>(parts) * SUM_ENTRIES);
  reserve(device_, limbs_, std::ssize(limbs));
  Buffer<double> not_rounded;
  launch<reduce_sum, T>(device_, teams, shape, values, tally, limbs_, Index{0}, not_rounded);
  limbs_.read(limbs);
  world_.sum(limbs);
  std::vector<double> results(static_cast<std::size_t>(parts));
  for (int part = 0; double& result : results) {
    result = rounded_sum({limbs.data(), std::ssize(limbs)}, part++);
  }
  return results;
}

template <class T>
void Reducer::sums_into(const Buffer<T>& values, int parts, Buffer<double>& results, Index first) {
  if (world_.size() > 1) return results.write(sums(values, parts), first);
  const auto [teams, shape, tally] = launch_for_sums(values.size(), parts);
  Buffer<Index> no_limbs;
  launch<reduce_sum, T>(device_, teams, shape, values, tally, no_limbs, first, results);
}

template void Reducer::start_signed_max(const Buffer<double>&, double);
template std::vector<double> Reducer::sums(const Buffer<double>&, int);
template void Reducer::sums_into(const Buffer<double>&, int, Buffer<double>&, Index);
template void Reducer::start_signed_max(const Buffer<float>&, double);
template std::vector<double> Reducer::sums(const Buffer<float>&, int);
template void Reducer::sums_into(const Buffer<float>&, int, Buffer<double>&, Index);

}  // namespace tercet
