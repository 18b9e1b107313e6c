#include "tests/cuda_executor/races.h"

#include <algorithm>

#include "tests/cuda_executor/environment.h"

namespace tercet::executor {

void RaceFinder::start_block() {
  block_start_ = phase_start_ = tick();
  has_taken_over_ = false;
  block_starts_.push_back(block_start_);
  published_until_.push_back(0);
}

void RaceFinder::pass_atomic() {
  published_until_.back() = fence_time_;
  has_taken_over_ = true;
}

std::size_t RaceFinder::block_of(const Access& access) const {
  const auto next = std::ranges::upper_bound(block_starts_, access.time);
  return static_cast<std::size_t>(next - block_starts_.begin()) - 1;
}

bool RaceFinder::is_published(const Access& access) const {
  return access.time < published_until_[block_of(access)];
}

// One clock serves all launches, so that no history need be cleared between them.
std::uint32_t RaceFinder::tick() {
  static std::uint32_t clock = 0;
  if (++clock == 0) stop("the run has passed 2^32 barriers, which is too long to check");
  return now_ = clock;
}

}  // namespace tercet::executor
