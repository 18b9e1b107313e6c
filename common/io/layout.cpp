#include "common/io/layout.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/base/arithmetic.h"

namespace tercet {
namespace {

using Mail = std::vector<std::vector<double>>;  // by rank

std::vector<ArrayLayout::Run> runs_of(std::span<const Index> globals) {
  std::vector<ArrayLayout::Run> runs;
  Index local = 0;
  for (Index previous = -1; const Index global : globals) {
    if (previous >= 0 && global == previous + 1) {
      ++runs.back().count;
    } else if (global >= 0) {
      runs.push_back({global, local, 1});
    }
    previous = global;
    ++local;
  }
  return runs;
}

// The slabs of all ranks, by round and then by rank.
std::vector<std::vector<Slab>> rounds_of(const ArrayShape& shape, int ranks) {
  std::vector<std::vector<Slab>> rounds;
  for (int rank = 0; rank < ranks; ++rank) {
    const std::vector<Slab> slabs = slabs_of(shape, rank, ranks);
    rounds.resize(slabs.size());
    for (std::size_t round = 0; round < slabs.size(); ++round)
      rounds[round].push_back(slabs[round]);
  }
  return rounds;
}

// A run travels as its place in the slab and its length, both in values.
void add_heading(std::vector<double>& message, Index offset, Index count) {
  message.insert(message.end(), {static_cast<double>(offset), static_cast<double>(count)});
}

std::span<double> take_heading(std::vector<double>::const_iterator& next, std::span<double> slab) {
  const auto offset = static_cast<std::size_t>(*next++);
  return slab.subspan(offset, static_cast<std::size_t>(*next++));
}

}  // namespace

Index size_of(const ArrayShape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

std::vector<Slab> slabs_of(const ArrayShape& shape, int rank, int ranks) {
  constexpr Index slab_values = 1 << 19;
  if (size_of(shape) == 0) return {};
  const Index length = shape.front();
  const Index share = divide_up(length, ranks);
  const Index step = divide_up(slab_values, size_of(shape) / length);
  const Index end = std::min((rank + 1) * share, length);
  std::vector<Slab> slabs;
  for (Index first = rank * share; first < (rank + 1) * share; first += step) {
    slabs.push_back({std::min(first, end), std::min(first + step, end)});
  }
  return slabs;
}

ArrayLayout::ArrayLayout(ArrayShape shape, std::vector<Run> runs)
    : shape_(std::move(shape)), runs_(std::move(runs)) {
  std::ranges::sort(runs_, {}, &Run::global);
  for (const Run& run : runs_) longest_run_ = std::max(longest_run_, run.count);
}

ArrayLayout ArrayLayout::scattered(Index size, std::span<const Index> globals) {
  return {{size}, runs_of(globals)};
}

ArrayShape ArrayLayout::shape(Index width) const {
  ArrayShape shape = shape_;
  if (width > 1) shape.push_back(width);
  return shape;
}

Index ArrayLayout::first_item(Index index) const {
  return size_of(shape_) / shape_.front() * index;
}

// Their global indices count from the start of the slab.
std::vector<ArrayLayout::Run> ArrayLayout::runs_in(Slab slab) const {
  const Index first = first_item(slab.first);
  const Index end = first_item(slab.end);
  std::vector<Run> inside;
  for (auto run = std::ranges::upper_bound(runs_, first - longest_run_, {}, &Run::global);
       run != runs_.end() && run->global < end; ++run) {
    const Index from = std::max(run->global, first);
    const Index count = std::min(run->global + run->count, end) - from;
    if (count > 0) inside.push_back({from - first, run->local + from - run->global, count});
  }
  return inside;
}

void ArrayLayout::to_slabs(const Communicator& world, Index width, const Source& source,
                           const Transfer& write) const {
  for (const std::vector<Slab>& slabs : rounds_of(shape(width), world.size())) {
    Mail outgoing;
    for (const Slab slab : slabs) {
      std::vector<double>& message = outgoing.emplace_back();
      const std::vector<Run> runs = runs_in(slab);
      message.reserve(std::transform_reduce(
          runs.begin(), runs.end(), std::size_t{0}, std::plus(),
          [&](const Run& run) { return static_cast<std::size_t>(2 + run.count * width); }));
      for (const Run& run : runs) {
        add_heading(message, run.global * width, run.count * width);
        const auto count = static_cast<std::size_t>(run.count * width);
        message.resize(message.size() + count);
        source(run.local * width, std::span(message).last(count));
      }
    }
    const Slab mine = slabs[static_cast<std::size_t>(world.rank())];
    std::vector<double> slab(static_cast<std::size_t>(first_item(mine.end - mine.first) * width));
    for (const std::vector<double>& message : world.exchange(std::move(outgoing))) {
      for (auto next = message.begin(); next != message.end();) {
        for (double& value : take_heading(next, slab)) value = *next++;
      }
    }
    if (!slab.empty()) write(mine, slab);
  }
}

void ArrayLayout::from_slabs(const Communicator& world, Index width, std::span<double> values,
                             const Transfer& read) const {
  for (const std::vector<Slab>& slabs : rounds_of(shape(width), world.size())) {
    const Slab mine = slabs[static_cast<std::size_t>(world.rank())];
    std::vector<double> slab(static_cast<std::size_t>(first_item(mine.end - mine.first) * width));
    world.together([&] {
      if (!slab.empty()) read(mine, slab);
    });
    std::vector<std::vector<Run>> wanted;
    Mail requests;
    for (const Slab theirs : slabs) {
      std::vector<double>& request = requests.emplace_back();
      for (const Run& run : wanted.emplace_back(runs_in(theirs))) {
        add_heading(request, run.global * width, run.count * width);
      }
    }
    Mail replies;
    for (const std::vector<double>& request : world.exchange(std::move(requests))) {
      std::vector<double>& reply = replies.emplace_back();
      for (auto next = request.begin(); next != request.end();) {
        const std::span<double> run = take_heading(next, slab);
        reply.insert(reply.end(), run.begin(), run.end());
      }
    }
    replies = world.exchange(std::move(replies));
    for (std::size_t rank = 0; rank < replies.size(); ++rank) {
      auto next = replies[rank].begin();
      for (const Run& run : wanted[rank]) {
        std::copy_n(next, run.count * width, values.begin() + run.local * width);
        next += run.count * width;
      }
    }
  }
}

}  // namespace tercet
