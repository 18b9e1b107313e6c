// Finds races from the order that barriers promise, whatever order the threads happen to run in.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace tercet::executor {

// Of two reads, or two writes, the later in this list conflicts with more.
enum class Use : std::uint8_t {
  relaxed_read,  // also volatile
  read,
  read_only,     // by ld.global.nc
  atomic_write,  // also relaxed and volatile stores
  write,
  agreed_write,  // of one value by several threads, any of which may read it back
};

// Stands for one access, or for several that nothing orders.
struct Access {
  static constexpr std::uint16_t several_lanes = 1 << 10;
  static constexpr std::uint16_t several_warps = 1 << 11;

  std::uint32_t time;    // 0 for never
  std::uint16_t thread;  // the first one, with the flags above
  Use use;
};

struct History {
  Access write;
  Access read;
};

// The histories of some memory: one for each 8 bytes, until a narrower access splits it in two.
class Histories {
 public:
  void cover(std::size_t bytes) {
    if (!lower_.empty()) return;
    lower_.resize(bytes / 8 + 1);
    upper_.resize(lower_.size());
    is_split_.resize(lower_.size());
  }

  void forget() {
    std::ranges::fill(lower_, History{});
    std::ranges::fill(is_split_, Flag{});
  }

  // Visits those of an aligned access.
  template <std::size_t bytes, class Visit>
  [[gnu::always_inline]] void for_each(std::size_t offset, Visit visit) {
    for (std::size_t done = 0; done < bytes; done += 8) {
      const std::size_t k = (offset + done) / 8;
      if constexpr (bytes < 8) {
        if (!std::exchange(is_split_[k].value, true)) upper_[k] = lower_[k];
        visit(offset % 8 < 4 ? lower_[k] : upper_[k]);
      } else {
        visit(lower_[k]);
        if (is_split_[k].value) [[unlikely]]
          visit(upper_[k]);
      }
    }
  }

 private:
  struct Flag {  // a vector of bool would be slower
    bool value;
  };

  std::vector<History> lower_;
  std::vector<History> upper_;
  std::vector<Flag> is_split_;
};

// Follows one launch, whose blocks run one after another.
class RaceFinder {
 public:
  void start_block();
  void pass_barrier() { phase_start_ = tick(); }
  void pass_warp_barrier(unsigned warp) { warp_starts_[warp] = tick(); }

  // A block publishes its accesses by a fence and then an atomic, and a later block takes them over
  // by an atomic of its own. Which threads do so, and on which word, is not checked.
  void pass_fence() { fence_time_ = tick(); }
  void pass_atomic();

  // These record an access, and return the earlier one that it conflicts with, if any.
  [[gnu::always_inline]] const Access* read(History& history, unsigned thread, Use use) const {
    if (use == Use::read_only) {
      history.read = {now_, static_cast<std::uint16_t>(thread), use};
      return history.write.time >= launch_start_ ? &history.write : nullptr;
    }
    if (!is_read_only(history)) record(history.read, thread, use);
    const Access& write = history.write;
    const bool is_safe = precedes(write, thread) || write.use == Use::agreed_write ||
                         (write.use == Use::atomic_write && use == Use::relaxed_read);
    return is_safe ? nullptr : &write;
  }

  [[gnu::always_inline]] const Access* write(History& history, unsigned thread, Use use,
                                             bool changes_value) const {
    if (is_read_only(history)) return &history.read;
    const bool is_atomic = use == Use::atomic_write;
    if (!is_atomic && !changes_value) {
      // Like a read, it conflicts only with a write of another value.
      record(history.read, thread, Use::read);
      if (!precedes(history.write, thread)) history.write.use = Use::agreed_write;
      return nullptr;
    }
    if (!precedes(history.write, thread) && (!is_atomic || history.write.use != use)) {
      return &history.write;
    }
    if (!precedes(history.read, thread) && (!is_atomic || history.read.use != Use::relaxed_read)) {
      return &history.read;
    }
    record(history.write, thread, use);
    return nullptr;
  }

  [[nodiscard]] std::size_t block_of(const Access& access) const;

 private:
  [[nodiscard]] bool is_read_only(const History& history) const {
    return history.read.use == Use::read_only && history.read.time >= launch_start_;
  }

  static bool is_within_warp(const Access& access, unsigned warp) {
    return (access.thread & ~unsigned{Access::several_lanes}) / 32 == warp;
  }

  [[nodiscard, gnu::always_inline]] bool precedes(const Access& access, unsigned thread) const {
    if (access.time < launch_start_) return true;
    if (access.time < block_start_) return has_taken_over_ && is_published(access);
    return access.time < phase_start_ || access.thread == thread ||
           (is_within_warp(access, thread / 32) && access.time < warp_starts_[thread / 32]);
  }

  [[gnu::always_inline]] void record(Access& access, unsigned thread, Use use) const {
    if (precedes(access, thread)) {
      access = {now_, static_cast<std::uint16_t>(thread), use};
    } else {
      access.thread |=
          is_within_warp(access, thread / 32) ? Access::several_lanes : Access::several_warps;
      if (use > access.use) access.use = use;
    }
  }

  [[nodiscard, gnu::pure]] bool is_published(const Access& access) const;
  std::uint32_t tick();

  std::uint32_t now_ = 0;
  std::uint32_t launch_start_ = tick();
  std::uint32_t block_start_ = 0;
  std::uint32_t phase_start_ = 0;
  std::uint32_t fence_time_ = 0;
  std::array<std::uint32_t, 32> warp_starts_{};
  bool has_taken_over_ = false;
  std::vector<std::uint32_t> block_starts_;
  std::vector<std::uint32_t> published_until_;  // by block
};

}  // namespace tercet::executor
