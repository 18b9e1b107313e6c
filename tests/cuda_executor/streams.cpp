#include "tests/cuda_executor/streams.h"

#include <algorithm>
#include <deque>
#include <map>

#include "tests/cuda_executor/environment.h"

namespace tercet::executor {
namespace {

using Queue = std::map<std::uint64_t, Work>;  // by number

// Never destroyed, since a static object's destructor may still wait.
std::deque<Queue>& queues = *new std::deque<Queue>(1);
std::uint64_t last_number = 0;

// Raises each stream's limit to what the mark depends on.
void require(Mark mark, std::vector<std::uint64_t>& limits) {
  const std::uint64_t known = limits[mark.stream];
  if (mark.number <= known) return;
  limits[mark.stream] = mark.number;
  const Queue& queue = queues[mark.stream];
  for (auto work = queue.upper_bound(known); work != queue.upper_bound(mark.number); ++work) {
    require(work->second.after, limits);
  }
}

// Of the work that is free to start, the newest runs first, and so overtakes what it should have
// been told to wait for.
void run_to(const std::vector<std::uint64_t>& limits, std::string_view call) {
  while (true) {
    Queue* newest = nullptr;
    for (std::size_t stream = 0; stream < queues.size(); ++stream) {
      if (is_done({stream, limits[stream]})) continue;
      const auto& [number, work] = *queues[stream].begin();
      if (is_done(work.after) && (newest == nullptr || number > newest->begin()->first)) {
        newest = &queues[stream];
      }
    }
    if (newest == nullptr) break;
    if (const auto& run = newest->begin()->second.run) run();
    newest->erase(newest->begin());
  }
  trace(fmt::format("wait call={} queued={}", call, queued_count()));
}

}  // namespace

std::size_t create_stream() {
  queues.emplace_back();
  return queues.size() - 1;
}

Mark enqueue(std::size_t stream, Work work) {
  queues[stream].emplace(++last_number, std::move(work));
  return end_of(stream);
}

Mark end_of(std::size_t stream) { return {stream, last_number}; }

bool is_done(Mark mark) {
  const Queue& queue = queues[mark.stream];
  return queue.empty() || queue.begin()->first > mark.number;
}

void wait_for(Mark mark, std::string_view call) {
  std::vector<std::uint64_t> limits(queues.size());
  require(mark, limits);
  run_to(limits, call);
}

void wait_for_device(std::string_view call) {
  run_to(std::vector(queues.size(), last_number), call);
}

std::size_t queued_count() {
  std::size_t count = 0;
  for (const Queue& queue : queues) {
    for (const auto& [number, work] : queue) count += work.name.empty() ? 0U : 1U;
  }
  return count;
}

std::optional<std::string> queued_conflict(const Touch& touch) {
  const auto conflicts = [&](const Touch& other) {
    return (touch.may_write || other.may_write) && touch.address < other.address + other.bytes &&
           other.address < touch.address + touch.bytes;
  };
  for (const Queue& queue : queues) {
    for (const auto& [number, work] : queue) {
      if (std::ranges::any_of(work.touches, conflicts)) return work.name;
    }
  }
  return std::nullopt;
}

}  // namespace tercet::executor
